//! The handshakes and latencies of the float ops. Their values have a far larger test of their own.

use crate::bench::*;

fn single(word: u128) -> f32 {
    f32::from_bits(word as u32)
}

fn double(word: u128) -> f64 {
    f64::from_bits(word as u64)
}

/// -0 is below +0, and a NaN wins.
fn extreme(a: f32, b: f32, wants_least: bool) -> f32 {
    if a.is_nan() || b.is_nan() {
        f32::NAN
    } else {
        [a, b][usize::from(a.total_cmp(&b).is_gt() == wants_least)]
    }
}

type Binary = fn(f32, f32) -> f32;
type Unary = fn(u128) -> u128;

const BINARY: [(&str, Binary); 6] = [
    ("addf", |a, b| a + b),
    ("subf", |a, b| a - b),
    ("mulf", |a, b| a * b),
    ("divf", |a, b| a / b),
    ("minimumf", |a, b| extreme(a, b, true)),
    ("maximumf", |a, b| extreme(a, b, false)),
];

fn one_of_each() -> Vec<Case> {
    let (short, long) = (float(32), float(64));
    let unary: [(_, _, _, Unary); 10] = [
        ("negf", short, short, |a| (-single(a)).to_bits().into()),
        ("absf", long, long, |a| double(a).abs().to_bits().into()),
        ("sqrtf", short, short, |a| single(a).sqrt().to_bits().into()),
        ("extf", short, long, |a| f64::from(single(a)).to_bits().into()),
        ("truncf", long, short, |a| (double(a) as f32).to_bits().into()),
        ("sitofp", int(32), short, |a| (a as i32 as f32).to_bits().into()),
        ("uitofp", int(7), long, |a| (a as f64).to_bits().into()),
        ("fptosi", short, int(32), |a| single(a) as i32 as u128),
        ("fptoui", long, int(8), |a| (double(a) as u8).into()),
        ("bitcast", short, int(32), |a| a),
    ];
    let mut cases = Vec::from(
        unary.map(|(op, from, to, exact)| Case::new(op, &[from], &[to]).computes(move |a, _| exact(a))),
    );
    cases.extend(BINARY.map(|(op, exact)| {
        Case::new(op, &[short; 2], &[short])
            .computes(move |a, b| exact(single(a), single(b)).to_bits().into())
    }));
    let less = Case::new("cmpf", &[long; 2], &[int(1)]).attr("predicate", 4);
    cases.push(less.computes(|a, b| (double(a) < double(b)).into()));
    cases
}

cases!(|cases| {
    cases.extend(one_of_each());
    cases.extend(
        [0, 3]
            .into_iter()
            .flat_map(|latency| one_of_each().into_iter().map(move |case| case.attr("latency", latency))),
    );
    let scale = Case::new("mulf", &[float(64); 2], &[float(64)]).constant(1, 0.1f64.to_bits().into());
    cases.push(scale.computes(|a, b| (double(a) * double(b)).to_bits().into()));
});
