//! The order in which groups reach a queue, and what a lone access costs.

use handloom::ir::Bits;
use handloom::sim::{Call, Values};
use handloom::{mlir, passes};

use crate::{build, interpret, parse, settings};

/// Stores 7 and then loads it. The load's group has the lower index, so it would go first if both asked at once.
const STORE_THEN_LOAD: &str = r#"
handshake.func @f(%m: memref<2xi8>, %start: !handshake.control<>) -> (!handshake.channel<i8>, !handshake.control<>) {
  %first:4 = fork [4] %go {handshake.name = "split"} : <>
  %go = br %start : <>
  %second = br %first#1 : <>
  %one = constant %first#2 {value = true} : <>, <i1>
  %seven = constant %first#3 {value = 7 : i8} : <>, <i8>
  %store:2 = store[%one] %seven : <i1>, <i8>, <i1>, <i8>
  %load:2 = load[%one] %queue#0 : <i1>, <i8>, <i1>, <i8>
  %queue:2 = lsq[%m : memref<2xi8>] (%start, %second, %load#0, %first#0, %store#0, %store#1, %second) {groupSizes = [1, 1]}
    : (!handshake.control<>, !handshake.control<>, !handshake.channel<i1>, !handshake.control<>, !handshake.channel<i1>,
       !handshake.channel<i8>, !handshake.control<>) -> (!handshake.channel<i8>, !handshake.control<>)
  end %load#1, %queue#1 : <i8>, <>
}"#;

/// The word loaded, and the cycles.
fn run(text: &str, stall: Option<u32>) -> (u64, u64) {
    let design = build(text).unwrap();
    let expected = Values::none(design.module.func(design.top));
    let call = Call { arguments: vec![vec![Bits::ZERO; 2], vec![]], expected };
    let outcome = interpret(&design.netlist().unwrap(), &[call], settings(stall));
    (outcome.outputs[0].results[0].as_ref().unwrap()[0].low(), outcome.cycles)
}

#[test]
fn control_order_beats_index_order() {
    for stall in [None, Some(1), Some(2)] {
        assert_eq!(run(STORE_THEN_LOAD, stall).0, 7);
    }
}

#[test]
fn a_stored_word_is_forwarded_as_it_is_written() {
    // Allocated in cycle 1, announced in 2, written and forwarded in 3, offered in 4; the memory is handed back in 5.
    assert_eq!(run(STORE_THEN_LOAD, None).1, 5);
}

#[test]
fn the_fork_turns_lazy_once_and_keeps_its_name() {
    let mut module = parse(STORE_THEN_LOAD).unwrap();
    passes::run(&mut module, &[passes::NAME_ALL, passes::ORDER_QUEUES], &Default::default()).unwrap();
    assert_eq!(module.op_named("split").unwrap().kind().mnemonic(), "lazy_fork");
    let mut text = Vec::new();
    mlir::write(&module, &mut text).unwrap();
    let mut again = parse(str::from_utf8(&text).unwrap()).unwrap();
    let before = again.revision();
    passes::run(&mut again, &[passes::ORDER_QUEUES], &Default::default()).unwrap();
    assert_eq!(again.revision(), before);
}

#[test]
fn control_that_parts_before_the_last_fork_is_refused() {
    let error = build(&STORE_THEN_LOAD.replace("br %first#1", "br %go")).err().unwrap().to_string();
    assert!(error.contains("a later group could overtake `ctrl_1`"), "{error}");
}
