use serde_json::json;

use crate::Project;

const NESTED: &str = r#"
handshake.func @top(%x: !handshake.channel<i8>, %y: !handshake.channel<i8>) -> (!handshake.channel<i8>, !handshake.channel<i8>) {
  %a = instance @fourth(%x) {handshake.name = "left"} : (!handshake.channel<i8>) -> !handshake.channel<i8>
  %b = instance @fourth(%y) {handshake.name = "right"} : (!handshake.channel<i8>) -> !handshake.channel<i8>
  end %a, %b : <i8>, <i8>
}
handshake.func @fourth(%clk: !handshake.channel<i8>) -> !handshake.channel<i8> {
  %a = instance @Square(%clk) {handshake.name = "inner.0"} : (!handshake.channel<i8>) -> !handshake.channel<i8>
  %b = instance @Square(%a) : (!handshake.channel<i8>) -> !handshake.channel<i8>
  end %b : <i8>
}
handshake.func @Square(%wire: !handshake.channel<i8>) -> !handshake.channel<i8> {
  %y = muli %wire, %wire {handshake.name = "product"} : <i8>
  end %y : <i8>
}
handshake.func @unused(%x: !handshake.control<>) -> !handshake.control<> {
  %y = ndwire %x : <>
  end %y : <>
}"#;

#[test]
fn functions_nest_and_each_instance_has_its_own_state() {
    let project = Project::new(NESTED.split("handshake.func @unused").next().unwrap());
    project.data(json!({"x": 2, "y": 3}), json!({"out0": 16, "out1": 81})).passes();
}

#[test]
fn each_function_that_the_top_needs_is_one_module() {
    let project = Project::new(NESTED);
    project.refuses("compile design.mlir -o out", &["--top"]);
    let rtl = project.rtl("--top top");
    assert_eq!(rtl.keys().filter(|file| file.starts_with("top__func_")).count(), 2);
    assert!(
        rtl["top.sv"].contains("top__func_fourth left (")
            && rtl["top.sv"].contains("top__func_fourth right (")
    );
}

/// `bump` adds 1 to one word. It gets an argument of the top, one that comes through `outer`, and an on-chip memory.
const MEMORIES: &str = r#"
handshake.func @top(%a: memref<4xi8>, %b: memref<4xi8>, %idle: memref<2xi8>, %i: !handshake.channel<i2>, %start: !handshake.control<>)
    -> (!handshake.channel<i8>, !handshake.channel<i8>, !handshake.channel<i8>, !handshake.control<>) {
  %own = "handshake.ram"() {initialValue = dense<[50, 60, 70, 80]> : tensor<4xi8>} : () -> memref<4xi8>
  %p:2 = instance @outer(%a, %idle, %i, %start) : (memref<4xi8>, memref<2xi8>, !handshake.channel<i2>, !handshake.control<>) -> (!handshake.channel<i8>, !handshake.control<>)
  %q:2 = instance @bump(%b, %i, %p#1) : (memref<4xi8>, !handshake.channel<i2>, !handshake.control<>) -> (!handshake.channel<i8>, !handshake.control<>)
  %r:2 = instance @bump(%own, %i, %q#1) : (memref<4xi8>, !handshake.channel<i2>, !handshake.control<>) -> (!handshake.channel<i8>, !handshake.control<>)
  end %p#0, %q#0, %r#0, %r#1 : <i8>, <i8>, <i8>, <>
}
handshake.func @outer(%m: memref<4xi8>, %spare: memref<2xi8>, %i: !handshake.channel<i2>, %start: !handshake.control<>) -> (!handshake.channel<i8>, !handshake.control<>) {
  %r:2 = instance @bump(%m, %i, %start) : (memref<4xi8>, !handshake.channel<i2>, !handshake.control<>) -> (!handshake.channel<i8>, !handshake.control<>)
  end %r#0, %r#1 : <i8>, <>
}
handshake.func @bump(%m: memref<4xi8>, %i: !handshake.channel<i2>, %start: !handshake.control<>) -> (!handshake.channel<i8>, !handshake.control<>) {
  %word, %done = mem_controller[%m : memref<4xi8>] %start (%count, %from, %to, %new) %start {connectedBlocks = [0 : i32]}
      : (!handshake.channel<i32>, !handshake.channel<i2>, !handshake.channel<i2>, !handshake.channel<i8>) -> !handshake.channel<i8>
  %count = constant %start {value = 1 : i32} : <>, <i32>
  %one = constant %start {value = 1 : i8} : <>, <i8>
  %from, %old = load[%i] %word : <i2>, <i8>, <i2>, <i8>
  %sum = addi %old, %one : <i8>
  %to, %new = store[%i] %sum : <i2>, <i8>, <i2>, <i8>
  end %old, %done : <i8>, <>
}"#;

#[test]
fn memories_are_passed_into_instances() {
    let inputs = json!({"a": [1, 2, 3, 4], "b": [10, 20, 30, 40], "idle": [5, 6], "i": 2});
    let expected =
        json!({"a": [1, 2, 4, 4], "b": [10, 20, 31, 40], "idle": [5, 6], "out0": 3, "out1": 30, "out2": 70});
    let project = Project::new(MEMORIES).data(inputs, expected);
    project.passes();
    project.rtl("");
}

#[test]
fn one_memory_cannot_go_to_two_instances() {
    let project = Project::new(&MEMORIES.replace("@bump(%b,", "@bump(%a,"));
    project.refuses("compile design.mlir -o out", &["instance", "a memory that another op already uses"]);
}

/// Doubles until 100 is passed. The loop has no buffer, and neither function has a loop of its own.
const LOOP: &str = r#"
handshake.func @top(%x: !handshake.channel<i16>) -> !handshake.channel<i16> {
  %n = instance @head(%x, %r#0) : (!handshake.channel<i16>, !handshake.channel<i16>) -> !handshake.channel<i16>
  %r:2 = instance @tail(%n) : (!handshake.channel<i16>) -> (!handshake.channel<i16>, !handshake.channel<i16>)
  end %r#1 : <i16>
}
handshake.func @head(%first: !handshake.channel<i16>, %again: !handshake.channel<i16>) -> !handshake.channel<i16> {
  %n = merge %first, %again : <i16>
  end %n : <i16>
}
handshake.func @tail(%n: !handshake.channel<i16>) -> (!handshake.channel<i16>, !handshake.channel<i16>) {
  %always = source : <>
  %limit = constant %always {value = 100 : i16} : <>, <i16>
  %twice = addi %n, %n : <i16>
  %small = cmpi ult, %twice, %limit : <i16>
  %again, %done = cond_br %small, %twice : <i1>, <i16>
  end %again, %done : <i16>, <i16>
}"#;

#[test]
fn a_loop_through_two_functions_is_cut() {
    let project = Project::new(LOOP).data(json!({"x": 3}), json!({"out0": 192}));
    project.passes();
    project.rtl("");
}

fn calling(name: &str, callee: &str) -> String {
    format!(
        "handshake.func @{name}(%x: !handshake.control<>) -> !handshake.control<> {{
           %y = instance @{callee}(%x) {{handshake.name = \"in_{name}\"}} : (!handshake.control<>) -> !handshake.control<>
           end %y : <>
         }}\n"
    )
}

#[test]
fn recursion_is_refused() {
    let mutual = calling("f", "g") + &calling("g", "f");
    for design in [calling("top", "top"), calling("top", "f") + &mutual, mutual] {
        for command in ["check", "compile -o out", "run", "sim"] {
            Project::new(&design)
                .refuses(&format!("{command} design.mlir"), &["instance `in_", "would contain itself"]);
        }
    }
}

#[test]
fn a_hierarchy_that_is_too_deep_is_refused() {
    let chain: String =
        (0..100).map(|level| calling(&format!("f{level}"), &format!("f{}", level + 1))).collect();
    let leaf = "handshake.func @f100(%x: !handshake.control<>) -> !handshake.control<> { end %x : <> }";
    Project::new(&(chain + leaf)).refuses("compile design.mlir -o out", &["over the limit of 64 levels"]);
}

#[test]
fn an_instance_must_fit_its_function() {
    Project::new(&calling("top", "absent"))
        .refuses("check design.mlir", &["`in_top`", "no function `absent`"]);
    let other = "handshake.func private @f(!handshake.channel<i8>) -> !handshake.control<>";
    Project::new(&(calling("top", "f") + other))
        .refuses("check design.mlir", &["`in_top`", "not the arguments of `f`"]);
}
