//! MLIR at the `cf` level.

use handloom::diagnostic::Source;
use handloom::frontend::{Options, Program};

use super::handloom;

const KERNEL: &str = r#"// Not handshake.func
module {
  memref.global "private" constant @weights : memref<3xi8> = dense<[2, -3, 5]>
  func.func private @weigh(%x: i8, %at: index) -> (i8, i1) {
    %table = memref.get_global @weights : memref<3xi8>
    %weight = memref.load %table[%at] : memref<3xi8>
    %product = arith.muli %x, %weight : i8
    %negative = arith.cmpi slt, %product, %x : i8
    return %product, %negative : i8, i1
  }
  func.func @rows(%grid: memref<2x3xi8>, %arg1: i32 {handshake.arg_name = "mode"}) -> i8 {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %three = arith.constant 3 : index
    cf.br ^column(%zero : index)
  ^last:
    cf.switch %arg1 : i32, [default: ^done(%both#0 : i8), -1: ^done(%x : i8)]
  ^column(%j: index):
    %x = memref.load %grid[%zero, %j] : memref<2x3xi8> loc("rows.c":4:2)
    %both:2 = func.call @weigh(%x, %j) : (i8, index) -> (i8, i1)
    %size = math.absi %both#0 : i8
    %kept = arith.select %both#1, %size, %x : i8
    memref.store %kept, %grid[%one, %j] : memref<2x3xi8>
    %next = arith.addi %j, %one : index
    %more = arith.cmpi ult, %next, %three : index
    cf.cond_br %more, ^column(%next : index), ^last
  ^done(%result: i8):
    return %result : i8
  }
}"#;

#[test]
fn calls_switches_tables_and_ranks_are_read() {
    for (mode, result) in [(0, 15), (-1, 3)] {
        let inputs = format!(r#"{{"grid": [[1, 2, 3], [0, 0, 0]], "mode": {mode}}}"#);
        let outputs = format!(r#"{{"grid": [[1, 2, 3], [1, 6, 3]], "out0": {result}}}"#);
        let files = [("k.mlir", KERNEL), ("in.json", &inputs), ("out.json", &outputs)];
        let (succeeded, printed) = handloom(&files, "run k.mlir --inputs in.json --expect out.json");
        assert!(succeeded && printed.contains("7 of 7"), "{printed}");
    }
}

#[test]
fn faults_are_refused_with_their_place() {
    let read =
        |text: &str| Program::Cf(Source::new("k.mlir", text)).kernel(None, &Options::default()).map(drop);
    let cases = [
        ("%j, %one : index", "%j, %two : index", "`%two` is not defined"),
        ("%j, %one : index", "%j, %x : index", "cannot take i64, i8"),
        ("^column(%zero : index)", "^column(%next : index)", "not defined on every path"),
        ("^column(%zero : index)", "^column", "not the parameters"),
        ("math.absi", "math.cos", "`math.cos` is not supported"),
        ("@weigh(%x, %j)", "@rows(%x, %j)", "calls itself"),
    ];
    for (right, wrong, cause) in cases {
        let error = Program::Cf(Source::new("rows.mlir", KERNEL.replace(right, wrong)))
            .kernel(None, &Options::default())
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause) && error.contains("rows.mlir:"), "{error}");
    }
    assert!((0..KERNEL.len()).all(|cut| read(&KERNEL[..cut]).is_err()));
}
