//! Optimised circuits against the meaning of their graphs.

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use handloom::flow::{self, Design, Options, Step};
use handloom::frontend::cfg::{Arith, Cfg, Evaluator, Exit, Input, Kind, Label};
use handloom::ir::{Bits, Registry, Scalar};
use handloom::sim::verilator::{self, Probes};
use handloom::sim::{Call, Settings, Status, Verdict, interpreter};
use handloom::verilog::Rtl;
use handloom::{dialect, mlir};

use crate::random::Generator;
use crate::reference;

/// `HANDLOOM_SEEDS=1000..9000` tries other programs than the usual ones.
fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("HANDLOOM_SEEDS") else { return usual };
    let (first, end) = text.split_once("..").expect("HANDLOOM_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

struct Bench {
    registry: Arc<Registry>,
    evaluator: Evaluator,
}

impl Bench {
    fn new() -> Self {
        Self { registry: Arc::new(dialect::registry()), evaluator: Evaluator::default() }
    }

    fn random_calls(&mut self, cfg: &Cfg, rng: &mut Rng) -> Vec<Call> {
        let mut words = |input: &Input| {
            let (count, ty) = match *input {
                Input::Scalar(value) => (1, cfg[value].ty),
                Input::Array(array) => (cfg[array].words, cfg[array].word),
            };
            let word =
                |_| Bits::wrap(if rng.bool() { rng.i64(..) } else { rng.i64(-2..6) }.into(), ty.width());
            (0..count).map(word).collect()
        };
        let mut call =
            |_| reference::call(cfg, &mut self.evaluator, cfg.inputs.iter().map(&mut words).collect());
        (0..12).filter_map(&mut call).take(5).collect()
    }

    /// Returns false if the optimiser leaves the graph to the plain lowering.
    fn check(
        &self,
        cfg: &Cfg,
        calls: &[Call],
        options: &Options,
        steps: &[Step],
        in_verilator: bool,
    ) -> bool {
        let options = Options { steps: [steps, &[Step::Schedule]].concat(), ..options.clone() };
        let built = flow::lower(cfg.clone(), &self.registry, &options)
            .and_then(|module| Design::new(module, &options));
        let design = match built {
            Err(error) if error.to_string().contains("never returns") => return false,
            built => built.unwrap(),
        };
        let (netlist, settings) =
            (design.netlist().unwrap(), Settings { stall: Some(7), max_cycles: 1_000_000 });
        let outcome = interpreter::run(&netlist, calls, settings).unwrap();
        let verdict = Verdict::new(&netlist, calls, &outcome);
        let period = options.period;
        assert_eq!(
            verdict.status,
            Status::Pass,
            "{steps:?} at {period:?}\n{cfg}\n{}\n{verdict}",
            mlir::print(&design.module)
        );
        if in_verilator {
            let rtl =
                verilator::run(&Rtl::new(&netlist).unwrap(), calls, settings, &Probes::default()).unwrap();
            assert_eq!(
                (rtl.cycles, &rtl.outputs),
                (outcome.cycles, &outcome.outputs),
                "{steps:?} at {period:?}\n{cfg}"
            );
        }
        design.is_scheduled()
    }
}

fn fuzz(seeds: Range<u64>, in_verilator: bool, steps: impl Fn(u64, &mut Rng) -> Vec<Step>) {
    let (mut bench, mut checked) = (Bench::new(), 0);
    for seed in seeds.clone() {
        println!("seed {seed}");
        let (cfg, mut rng) = (Generator::generate(seed), Rng::with_seed(!seed));
        let calls = bench.random_calls(&cfg, &mut rng);
        let options = Options {
            period: rng.choice([None, Some(1.0), Some(4.0), Some(9.0), Some(50.0)]).flatten(),
            ..Options::default()
        };
        checked += u64::from(
            !calls.is_empty() && bench.check(&cfg, &calls, &options, &steps(seed, &mut rng), in_verilator),
        );
    }
    println!("{checked} programs were checked");
    assert!(3 * checked >= seeds.end - seeds.start, "most programs were passed by");
}

#[test]
fn all_steps_keep_results() {
    fuzz(seeds(0..300), false, |_, _| Step::all().to_vec());
}

#[test]
fn each_step_alone_keeps_results() {
    fuzz(seeds(1000..1180), false, |seed, _| vec![Step::all()[seed as usize % Step::all().len()]]);
}

#[test]
fn any_steps_keep_results() {
    fuzz(seeds(2000..2100), false, |_, rng| Step::all().iter().copied().filter(|_| rng.bool()).collect());
}

#[test]
fn the_rtl_agrees_with_the_interpreter_cycle_for_cycle() {
    fuzz(seeds(0..8), true, |_, _| Step::all().to_vec());
}

/// Two inputs of three bits are widened in every way to six, and joined by every op, for every pair of values.
/// The result is cut or widened too, so that both the range of a value and the bits that are read of it narrow the op.
#[test]
fn narrowing_is_exact_for_every_value_of_small_widths() {
    use Arith::*;
    let ops = [
        AddI, SubI, MulI, DivSi, DivUi, RemSi, RemUi, AndI, OrI, XorI, ShlI, ShrSi, ShrUi, MaxSi, MaxUi,
        MinSi, MinUi,
    ];
    let comparisons = dialect::arith::IntPredicate::ALL.map(CmpI);
    let (mut bench, [small, wide]) = (Bench::new(), [3, 6].map(Scalar::Int));
    for op in ops.into_iter().chain(comparisons) {
        let mut cfg = function(small, 2);
        let (inputs, mut results) = (cfg[Cfg::ENTRY].params.clone(), Vec::new());
        let mut add = |kind, ty| cfg.append(Cfg::ENTRY, kind, ty, Label::default());
        for casts in [[ExtSi, ExtSi], [ExtSi, ExtUi], [ExtUi, ExtSi], [ExtUi, ExtUi]] {
            let operands = [0, 1].map(|side| add(Kind::Unary(casts[side], inputs[side]), wide));
            let ty = if matches!(op, CmpI(_)) { Scalar::Int(1) } else { wide };
            let value = add(Kind::Binary(op, operands), ty);
            results.extend([ExtSi, ExtUi].map(|cast| add(Kind::Unary(cast, value), Scalar::Int(8))));
            let swapped = add(Kind::Binary(op, [operands[1], operands[0]]), ty);
            results.push(add(Kind::Unary(TruncI, swapped), Scalar::Int(ty.width().min(2))));
        }
        check_every_value(&mut bench, cfg, results, (0..64).map(|pair| vec![pair / 8, pair % 8]));
    }
}

#[test]
fn constant_factors_and_divisors_are_exact_for_every_value_of_seven_bits() {
    let (mut bench, ty) = (Bench::new(), Scalar::Int(7));
    for op in [Arith::MulI, Arith::DivSi, Arith::DivUi, Arith::RemSi, Arith::RemUi] {
        let mut cfg = function(ty, 1);
        let result = |constant| {
            let operands = [cfg[Cfg::ENTRY].params[0], cfg.int(constant, ty)];
            cfg.append(Cfg::ENTRY, Kind::Binary(op, operands), ty, Label::default())
        };
        let results = (1..128).map(result).collect();
        check_every_value(&mut bench, cfg, results, (0..128).map(|value| vec![value]));
    }
}

fn function(ty: Scalar, inputs: usize) -> Cfg {
    let label = |name: String| Label { name: name.into(), ..Label::default() };
    let mut cfg = Cfg::new(label("kernel".into()));
    cfg.inputs =
        (0..inputs).map(|at| Input::Scalar(cfg.add_param(Cfg::ENTRY, ty, label(format!("x{at}"))))).collect();
    cfg
}

fn check_every_value(
    bench: &mut Bench,
    mut cfg: Cfg,
    results: Vec<handloom::frontend::cfg::Value>,
    inputs: impl Iterator<Item = Vec<u64>>,
) {
    cfg.results = results.iter().map(|&value| cfg[value].ty).collect();
    cfg[Cfg::ENTRY].exit = Exit::Return(results);
    let arguments = inputs.map(|values| values.into_iter().map(|value| vec![value.into()]).collect());
    let calls: Vec<_> =
        arguments.filter_map(|arguments| reference::call(&cfg, &mut bench.evaluator, arguments)).collect();
    assert!(calls.len() >= 49 && bench.check(&cfg, &calls, &Options::default(), Step::all(), false));
}
