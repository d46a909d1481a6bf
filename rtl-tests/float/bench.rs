//! Compiles many ops as one design, and streams operands through them all in Verilator.

use std::io::{BufReader, BufWriter, Read, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;

use askama::Template;
use handloom::diagnostic::Source;
use handloom::flow::{Design, Options};
use handloom::ir::{Bits, IBig, Op, Scalar};
use handloom::sim::verilator::Verilated;
use handloom::verilog::Rtl;
use handloom::{dialect, mlir};

use crate::cases::Case;
use crate::vectors::{Pair, mask, pairs};

/// The name and the text of each RTL file.
pub type Files = Vec<(String, Vec<u8>)>;

/// No stall comes before this step, so that every pipeline is full by then and all stall alike.
const FILLED: usize = 128;

/// A case's place in the bench.
struct Lane<'a> {
    case: &'a Case,
    /// Which operands it reads. Cases of one type share theirs.
    feed: usize,
    /// The word of `sense` that has its valid. Its result follows.
    word: usize,
}

#[derive(Template)]
#[template(path = "../rtl-tests/float/bench.sv")]
struct Bench<'a> {
    lanes: Vec<Lane<'a>>,
    types: usize,
    sensed_words: usize,
}

pub fn design(text: &str) -> Design {
    let module = mlir::parse(&Source::new("floats.mlir", text), &Arc::new(dialect::registry())).unwrap();
    Design::new(module, &Options::default()).unwrap()
}

/// A function in which op N takes the arguments `xN_0` and `xN_1` and gives the result `yN`.
fn function(cases: &[Case]) -> String {
    let [mut arguments, mut argument_names, mut results, mut result_names, mut types] =
        [const { Vec::new() }; 5];
    let mut body = String::new();
    for (number, Case { name, operands, from, to, attrs, .. }) in cases.iter().enumerate() {
        let (from, to) = (format!("!handshake.channel<{from}>"), format!("!handshake.channel<{to}>"));
        let names: Vec<_> = (0..*operands).map(|operand| format!("x{number}_{operand}")).collect();
        arguments.extend(names.iter().map(|name| format!("%{name}: {from}")));
        argument_names.extend(names.iter().map(|name| format!("{name:?}")));
        let attrs = [attrs.as_slice(), &[format!("handshake.name = \"op{number}\"")]].concat().join(", ");
        let (names, from) = (names.join(", %"), vec![from; *operands].join(", "));
        body += &format!("%y{number} = {name:?}(%{names}) {{{attrs}}} : ({from}) -> {to}\n");
        results.push(format!("%y{number}"));
        result_names.push(format!("\"y{number}\""));
        types.push(to);
    }
    let [arguments, argument_names, results, result_names, types] =
        [arguments, argument_names, results, result_names, types].map(|list| list.join(", "));
    format!(
        "handshake.func @floats({arguments}) -> ({types}) \
         attributes {{argNames = [{argument_names}], resNames = [{result_names}]}} {{\n\
         {body}end {results} : {types}\n}}"
    )
}

/// For each cycle, its step, or nothing if it is a stall.
fn schedule(steps: usize) -> Vec<Option<usize>> {
    let mut rng = fastrand::Rng::with_seed(0);
    let stalls = move |step| if step > FILLED && rng.u8(..16) == 0 { rng.usize(1..4) } else { 0 };
    (0..steps)
        .zip((0..steps).map(stalls))
        .flat_map(|(step, stalls)| std::iter::repeat_n(None, stalls).chain([Some(step)]))
        .collect()
}

/// In a stall the operands are noise, and so are they in the steps that drain the pipelines.
fn drive(pipe: impl Write, schedule: &[Option<usize>], feeds: &[Vec<Pair>]) -> std::io::Result<()> {
    let (mut pipe, mut rng) = (BufWriter::new(pipe), fastrand::Rng::with_seed(1));
    for step in schedule {
        pipe.write_all(&u32::from(step.is_some()).to_le_bytes())?;
        for feed in feeds {
            let pair = step.and_then(|step| feed.get(step).copied()).unwrap_or_else(|| [rng.u128(..); 2]);
            pipe.write_all(pair.map(u128::to_le_bytes).as_flattened())?;
        }
    }
    pipe.flush()
}

/// Holds the RTL and the interpreter to the host, on the corner cases and `count` random vectors, and the RTL to
/// its latency. `rewrite` may change the RTL first. Returns the first wrong answer.
pub fn check(cases: &[Case], count: usize, rewrite: fn(Files) -> Files) -> Result<(), String> {
    let design = design(&function(cases));
    let netlist = design.netlist().unwrap();
    let rtl = Rtl::new(&netlist).unwrap();
    let render = |(name, write): (String, handloom::verilog::Contents<'_>)| {
        let mut text = Vec::new();
        write(&mut text).unwrap();
        (name, text)
    };
    let mut sources = rewrite(rtl.files().into_iter().map(render).collect());

    let (mut types, mut words) = (indexmap::IndexSet::<Scalar>::new(), 0);
    let lanes = cases.iter().map(|case| {
        let lane = Lane { case, feed: types.insert_full(case.from).0, word: words };
        words += 1 + case.to.width().div_ceil(32) as usize;
        lane
    });
    let lanes = lanes.collect();
    let bench = Bench { lanes, types: types.len(), sensed_words: words.max(3) };
    sources.push(("bench.sv".into(), bench.render().unwrap().into()));
    let main = include_str!("../bench/driver.cpp");
    let model = Verilated { sources, top: "bench", main, trace: false }.build().unwrap();

    let feeds: Vec<_> = types.iter().map(|&scalar| pairs(scalar, count)).collect();
    let schedule = schedule(feeds[0].len() + FILLED);
    let mut command = Command::new(model);
    command.args([1, 1 + 8 * bench.types, bench.sensed_words].map(|number| number.to_string()));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let verdict = std::thread::scope(|scope| {
        // A wrong answer closes the pipes early, which is no fault of the writer's.
        scope.spawn(|| drive(input, &schedule, &feeds).ok());
        judge(output, &design, &bench, &schedule, &feeds)
    });
    child.wait().unwrap();
    verdict
}

fn judge(
    pipe: impl Read,
    design: &Design,
    bench: &Bench<'_>,
    schedule: &[Option<usize>],
    feeds: &[Vec<Pair>],
) -> Result<(), String> {
    let bits = |word: u128, scalar: Scalar| Bits::wrap(IBig::from(word), scalar.width());
    let lanes = bench.lanes.iter().enumerate().map(|(number, lane)| {
        let op = design.module.op_named(&format!("op{number}")).unwrap();
        (lane, op, op.count(Op::LATENCY).unwrap_or(0) as usize, (lane.case.meaning)(op).unwrap())
    });
    let lanes: Vec<_> = lanes.collect();
    // The padding lets any result be read as 128 bits.
    let (mut pipe, mut sense) = (BufReader::new(pipe), vec![0; 4 * bench.sensed_words + 16]);
    for step in schedule {
        pipe.read_exact(&mut sense[..4 * bench.sensed_words]).unwrap();
        let Some(step) = *step else { continue };
        for (Lane { case, feed, word }, op, latency, meaning) in &lanes {
            if (sense[4 * word] & 1 == 1) != (step >= *latency) {
                return Err(format!("{}: valid is wrong at step {step}", mlir::print_op(*op)));
            }
            let Some(&[a, b]) = step.checked_sub(*latency).and_then(|at| feeds[*feed].get(at)) else {
                continue;
            };
            let built =
                u128::from_le_bytes(*sense[4 * word + 4..].first_chunk().unwrap()) & mask(case.to.width());
            let (right, meant) = ((case.host)(a, b), meaning(&bits(a, case.from), &bits(b, case.from)));
            if built != right || meant != bits(right, case.to) {
                let answers =
                    format!("the host gives {right:x}, the RTL {built:x}, the interpreter {meant:x}");
                return Err(format!("{}: for {a:x} and {b:x} {answers}", mlir::print_op(*op)));
            }
        }
    }
    Ok(())
}
