use crate::bench::*;

/// An op's answer for operands of some width.
pub type Exact = fn(u128, u128, u32) -> u128;

pub fn binary(op: &'static str, width: u32, exact: Exact) -> Case {
    Case::new(op, &[int(width); 2], &[int(width)]).computes(move |a, b| exact(a, b, width))
}

const BINARY: [(&str, Exact); 9] = [
    ("addi", |a, b, _| a + b),
    ("subi", |a, b, _| a.wrapping_sub(b)),
    ("andi", |a, b, _| a & b),
    ("ori", |a, b, _| a | b),
    ("xori", |a, b, _| a ^ b),
    ("maxui", |a, b, _| a.max(b)),
    ("minui", |a, b, _| a.min(b)),
    ("maxsi", |a, b, width| signed(a, width).max(signed(b, width)) as u128),
    ("minsi", |a, b, width| signed(a, width).min(signed(b, width)) as u128),
];

cases!(|cases| {
    for (op, exact) in BINARY {
        cases.extend(WIDTHS.map(|width| binary(op, width, exact)));
        cases.extend([1, 3].map(|latency| binary(op, 7, exact).attr("latency", latency)));
        cases.extend(
            [(0, 0), (1, 0), (1, mask(65))].map(|(side, value)| binary(op, 65, exact).constant(side, value)),
        );
    }
    cases.push(binary("subi", 7, BINARY[1].1).constant(0, 3).constant(1, 5).attr("latency", 2));
    for (width, latency) in WIDTHS.into_iter().zip([0, 2, 0, 1]) {
        let unary = |op| Case::new(op, &[int(width)], &[int(width)]).attr("latency", latency);
        cases.push(unary("noti").computes(|a, _| !a));
        cases.push(unary("absi").computes(move |a, _| signed(a, width).unsigned_abs()));
    }
});
