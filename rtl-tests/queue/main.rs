//! The load-store queue against in-order execution, on random programs with many collisions of addresses.

mod order;
mod program;
mod stream;

use std::process::Command;
use std::sync::Arc;

use handloom::diagnostic::{Result, Source};
use handloom::flow::{self, Design};
use handloom::ir::Module;
use handloom::netlist::Netlist;
use handloom::sim::{Call, Ending, Outcome, Settings, interpreter, verilator};
use handloom::verilog::Rtl;
use handloom::{dialect, mlir};
use program::{Program, Queue};

fn parse(text: &str) -> Result<Module> {
    let mut registry = dialect::registry();
    registry.register::<stream::StreamOp>()?;
    mlir::parse(&Source::new("queue.mlir", text), &Arc::new(registry))
}

fn build(text: &str) -> Result<Design> {
    Design::new(parse(text)?, &flow::Options::default())
}

/// A design, and calls to make on it with no reset between them.
fn prepare(queue: &Queue, calls: usize, rng: &mut fastrand::Rng) -> (Design, Vec<Call>) {
    let mut program = Program::new(queue.clone(), rng);
    (build(&program.text()).unwrap(), (0..calls).map(|_| program.call(rng)).collect())
}

/// With stalls, memory is read-first; without, write-first.
fn settings(stall: Option<u32>) -> Settings {
    Settings { stall, max_cycles: 1_000_000 }
}

fn assert_in_order(outcome: &Outcome, calls: &[Call], queue: &Queue) {
    assert!(outcome.ending == Ending::Finished, "{queue:?} did not finish");
    assert_eq!(outcome.outputs.len(), calls.len());
    for (index, (outputs, call)) in outcome.outputs.iter().zip(calls).enumerate() {
        assert!(
            outputs.arguments[0] == call.expected.arguments[0],
            "{queue:?}: wrong memory after call {index}"
        );
        assert!(outputs.arguments[1] == call.expected.arguments[1], "{queue:?}: wrong load in call {index}");
    }
}

fn lint(design: &Design, rtl: &Rtl<'_>) {
    let folder = tempfile::tempdir().unwrap();
    design.write(rtl, folder.path()).unwrap();
    for tool in ["verilator --lint-only -Wall -f", "iverilog -g2012 -tnull -f"] {
        let words: Vec<_> = tool.split(' ').chain(["trial.f"]).collect();
        let output = Command::new(words[0]).args(&words[1..]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{tool}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

/// The RTL is clean, gives the results of in-order execution, and takes the same cycles as the model.
fn check_rtl(queue: Queue) {
    let (design, calls) = prepare(&queue, 100, &mut fastrand::Rng::with_seed(1));
    let netlist = design.netlist().unwrap();
    let rtl = Rtl::new(&netlist).unwrap();
    lint(&design, &rtl);
    for settings in [None, Some(1)].map(settings) {
        let outcome = verilator::run(&rtl, &calls, settings, &Default::default()).unwrap();
        assert_in_order(&outcome, &calls, &queue);
        assert_eq!(outcome.cycles, interpret(&netlist, &calls, settings).cycles);
    }
}

fn interpret(netlist: &Netlist<'_>, calls: &[Call], settings: Settings) -> Outcome {
    interpreter::run(netlist, calls, settings).unwrap()
}

fn master(groups: &str) -> Queue {
    let groups = groups.into();
    Queue { groups, is_slave: false, depths: None, memory_width: 3, address_width: 3, word_width: 32 }
}

#[test]
fn master_with_caches_and_wide_addresses() {
    check_rtl(Queue { memory_width: 5, address_width: 32, ..master("LLS|S|L|SLSL") });
}

#[test]
fn slave_under_back_pressure() {
    check_rtl(Queue { is_slave: true, address_width: 9, word_width: 7, ..master("L|SLL|S") });
}

#[test]
fn group_larger_than_the_depth() {
    check_rtl(Queue { depths: Some([2, 1]), memory_width: 1, address_width: 1, ..master("SLLLLLSSL|LL") });
}

#[test]
fn deeper_than_the_window() {
    check_rtl(Queue { depths: Some([70, 100]), memory_width: 7, address_width: 7, ..master("LSS|S") });
}

#[test]
fn no_loads() {
    check_rtl(Queue { is_slave: true, ..master("SS|S") });
}

#[test]
fn no_stores() {
    check_rtl(Queue { word_width: 1, ..master("LL") });
}

#[test]
fn model_keeps_order_in_random_queues() {
    let mut rng = fastrand::Rng::with_seed(2);
    for seed in 0..150 {
        let longest = if seed % 30 == 0 { 28 } else { 10 };
        let letters: String =
            (0..rng.usize(1..longest)).map(|_| ["L", "S", "L", "S", "|L", "|S"][rng.usize(..6)]).collect();
        let memory_width = rng.u32(1..7);
        let queue = Queue {
            is_slave: rng.bool(),
            depths: rng.bool().then(|| [rng.u32(..20), rng.u32(..20)]),
            memory_width,
            address_width: memory_width + rng.u32(..3),
            ..master(letters.trim_start_matches('|'))
        };
        let (design, calls) = prepare(&queue, 4, &mut rng);
        let outcome = interpret(&design.netlist().unwrap(), &calls, settings(rng.bool().then_some(seed)));
        assert_in_order(&outcome, &calls, &queue);
    }
}

#[test]
fn bad_depths_are_refused() {
    let queue = Queue { depths: Some([8, 4]), ..master("LS") };
    let text = Program::new(queue, &mut fastrand::Rng::with_seed(3)).text();
    for (depths, cause) in [("[8]", "must be of the form"), ("[8, 70000]", "over the limit")] {
        let error = build(&text.replace("[8, 4]", depths)).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_buffer_between_a_slave_and_its_controller_is_refused() {
    let queue = Queue { is_slave: true, ..master("LS") };
    let text = Program::new(queue, &mut fastrand::Rng::with_seed(4)).text().replace("%shared#1", "%late");
    let buffer =
        "%late = buffer %shared#1, bufferType = ONE_SLOT_BREAK_DV, numSlots = 1, dvLatency = 1 : <i32>";
    let design = build(&text.replace("\nend ", &format!("\n{buffer}\nend ")));
    let error = design.and_then(|design| Rtl::new(&design.netlist()?).map(drop)).unwrap_err().to_string();
    assert!(error.contains("must all join the same one directly"), "{error}");
}
