use serde_json::json;

use crate::Project;

#[test]
fn init_join_blocker_noti_and_remui_work() {
    let design = r#"
handshake.func @top(%x: !handshake.channel<i8>, %y: !handshake.channel<i8>, %start: !handshake.control<>, %go: !handshake.control<>)
    -> (!handshake.channel<i8>, !handshake.channel<i8>, !handshake.channel<i8>, !handshake.channel<i8>, !handshake.control<>) {
  %zeros = init %zeros_again : <i8>
  %zeros_again = blocker %x, %zeros : <i8>
  %ones = init %y {hw.parameters = {INIT_TOKEN = true}} : <i8>
  %flipped = noti %x : <i8>
  %rest = remui %flipped, %y : <i8>
  %both = join %start, %go : <>
  end %zeros, %ones, %zeros_again, %rest, %both : <i8>, <i8>, <i8>, <i8>, <>
}"#;
    Project::new(design)
        .data(json!({"x": 5, "y": 7}), json!({"out0": 0, "out1": -1, "out2": 5, "out3": 250 % 7}))
        .passes();
}

#[test]
fn a_ram_holds_words_of_any_type() {
    let rams = [
        ("i1", "[false, true, false]", json!(1)),
        ("i7", "[1, -3, 2]", json!(-3)),
        ("i16", "\"0x010002A00300\"", json!(0xa002)),
        ("i65", "[0, -2, 1]", json!(-2)),
        ("f32", "[1.0, -2.5, 3.0]", json!(-2.5)),
        ("f64", "1.000000e-01", json!(0.1)),
    ];
    let (mut body, mut words, mut types, mut expected) = (String::new(), Vec::new(), Vec::new(), json!({}));
    for (n, (ty, contents, second)) in rams.into_iter().enumerate() {
        body += &format!(
            "%m{n} = \"handshake.ram\"() {{initialValue = dense<{contents}> : tensor<3x{ty}>}} : () -> memref<3x{ty}>
             %d{n}:2 = mem_controller[%m{n} : memref<3x{ty}>] %start (%l{n}#0) %start {{connectedBlocks = [0 : i32]}}
               : (!handshake.channel<i2>) -> !handshake.channel<{ty}>
             %l{n}:2 = load[%i] %d{n}#0 : <i2>, <{ty}>, <i2>, <{ty}>\n"
        );
        words.push(format!("%l{n}#1"));
        types.push(format!("!handshake.channel<{ty}>"));
        expected[format!("out{n}")] = second;
    }
    let (words, types) = (words.join(", "), types.join(", "));
    let design = format!(
        "handshake.func @top(%i: !handshake.channel<i2>, %start: !handshake.control<>) -> ({types}) {{
           {body} end {words} : {types}
         }}"
    );
    let project = Project::new(&design).data(json!({"i": 1}), expected);
    project.passes();
    project.rtl("");
}

/// While `%sum` waits for `%late`, the merge swaps its token. The lazy fork offers `out1` a token only in the cycles
/// in which a stalling `out2` is ready. Both faults pass through a `noti`.
#[test]
fn the_protocol_check_excuses_merges_and_lazy_forks() {
    let design = r#"
handshake.func @top(%x: !handshake.channel<i8>, %y: !handshake.channel<i8>, %z: !handshake.channel<i8>)
    -> (!handshake.channel<i8>, !handshake.channel<i8>, !handshake.channel<i8>) {
  %soon = buffer %x, bufferType = COUNTER_BUFFER, numSlots = 1, dvLatency = 20 : <i8>
  %late = buffer %x, bufferType = COUNTER_BUFFER, numSlots = 1, dvLatency = 40 : <i8>
  %merged = merge %soon, %y : <i8>
  %flipped = noti %merged : <i8>
  %sum = addi %flipped, %late : <i8>
  %lazy:2 = lazy_fork [2] %z : <i8>
  %passed = noti %lazy#0 : <i8>
  %held = blocker %passed, %late : <i8>
  end %sum, %held, %lazy#1 : <i8>, <i8>, <i8>
}"#;
    Project::new(design)
        .data(json!({"x": 5, "y": 7, "z": 9}), json!({"out0": -1, "out1": -10, "out2": 9}))
        .passes();
}
