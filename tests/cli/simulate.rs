use serde_json::{Value, json};

use crate::{Desk, assert_has};

const PREFIX_SUM: &str = "prefix_sum.mlir --inputs prefix_sum.inputs";

/// The verdict, which the interpreter and Verilator must agree on in every detail.
#[track_caller]
fn verdict(desk: &Desk, arguments: &str) -> Value {
    let interpreted = desk.json(&format!("handloom run {arguments}"));
    assert_eq!(desk.json(&format!("handloom sim {arguments}")), interpreted);
    interpreted
}

fn dat(words: &str) -> String {
    format!(
        "[[[runtime]]]\n[[transaction]] 0\n{}\n[[/transaction]]\n[[[/runtime]]]\n",
        words.replace(' ', "\n")
    )
}

#[test]
fn the_examples_pass_with_and_without_stalls() {
    let desk = Desk::new();
    for (top, words) in [("euclid", 1), ("prefix_sum", 17)] {
        let run = |more: &str| {
            verdict(&desk, &format!("{top}.mlir --inputs {top}.inputs --expect {top}.expect {more}"))
        };
        let verdicts = ["", "--stall 1", "--stall 2", "--stall 3"].map(run);
        assert!(verdicts.iter().all(|verdict| verdict["status"] == "pass" && verdict["compared"] == words));
        assert!(verdicts.iter().any(|stalled| stalled["cycles"].as_u64() > verdicts[0]["cycles"].as_u64()));
    }
}

#[test]
fn a_combinational_function_takes_one_cycle_at_any_width() {
    let desk = Desk::new();
    desk.write(
        "wide.mlir",
        "handshake.func @wide(%x: <i100>) -> <i100> { %y = addi %x, %x : <i100> end %y : <i100> }",
    );
    desk.write("x.json", r#"{"x": "-300000000000000000000000000001"}"#);
    desk.write("y.json", r#"{"out0": "-600000000000000000000000000002"}"#);
    let verdict = verdict(&desk, "wide.mlir --inputs x.json --expect y.json");
    assert_eq!((&verdict["status"], &verdict["cycles"]), (&json!("pass"), &json!(1)));
}

#[test]
fn differences_are_shown_by_name_and_index() {
    let desk = Desk::new();
    desk.write(
        "wrong.json",
        r#"{"out0": 20, "sums": [[3, 2, 6, 7], [2, -11, 13, 19]], "terms": [3, -1, 4, 1, -5, 9, 2, 6]}"#,
    );
    assert_eq!(verdict(&desk, &format!("{PREFIX_SUM} --expect wrong.json"))["status"], "mismatch");
    let said = desk.fails(&format!("handloom run {PREFIX_SUM} --expect wrong.json"));
    assert_has(
        &said,
        &["2 of 17 words wrong", "out0 is 19 (0x13), not 20", "sums[5] is 11 (0xb), not -11 (0xfffffff5)"],
    );
}

#[test]
fn without_expected_values_the_rtl_is_held_to_the_interpreter() {
    let verdict = Desk::new().json(&format!("handloom sim {PREFIX_SUM}"));
    assert_eq!((&verdict["compared"], &verdict["results"]), (&json!(17), &json!({"out0": 19})));
}

#[test]
fn vector_files_are_read_as_people_save_them() {
    let desk = Desk::new();
    desk.write(
        "v/INPUT_VECTORS/input_a.dat",
        format!("\u{feff}\r\n{}", dat("0X042F").replace('\n', "\r\n\r\n")),
    );
    desk.write("v/INPUT_VECTORS/input_b.dat", dat("0x000001ce"));
    desk.write("v/C_OUT/output_out0.dat", dat("0x15"));
    assert_has(&desk.ok("handloom run euclid.mlir --vectors v"), &["1 of 1 words right", "out0 = 21"]);
    for (words, cause) in
        [("0x1 0x2", "has 2 values"), ("0x12345", "fits 16 bits"), ("462", "input_b.dat:3:1")]
    {
        desk.write("v/INPUT_VECTORS/input_b.dat", dat(words));
        assert_has(&desk.fails("handloom run euclid.mlir --vectors v"), &[cause]);
    }
    desk.write("v/C_OUT/output_out1.dat", dat("0x1"));
    assert_has(&desk.fails("handloom run euclid.mlir --vectors v"), &["output_out1.dat", "no port"]);
}

#[test]
fn faulty_json_is_refused_with_the_name() {
    let desk = Desk::new();
    let cases = [
        (r#"{"a": 1}"#, "`b` needs a value"),
        (r#"{"a": 1, "b": 70000}"#, "`b` has 70000"),
        (r#"{"c": 1}"#, "no input `c`"),
        ("{", "line 1"),
    ];
    for (text, cause) in cases {
        desk.write("in.json", text);
        assert_has(&desk.fails("handloom run euclid.mlir --inputs in.json"), &[cause]);
    }
}

#[test]
fn a_deadlock_is_reported_at_once_by_name() {
    let desk = Desk::new();
    // The source runs for ever into its sink, which is no progress.
    let body = r#"%odd = trunci %x : <i8> to <i1>  %kept, %lost = cond_br %odd, %x : <i1>, <i8>  %idle = source : <>
        %y = addi %kept, %x {handshake.name = "hungry"} : <i8>  end %y : <i8>"#;
    desk.write("starve.mlir", format!("handshake.func @starve(%x: <i8>) -> <i8> {{ {body} }}"));
    desk.write("x.json", r#"{"x": 2}"#);
    let verdict = verdict(&desk, "starve.mlir --inputs x.json --max-cycles 1000");
    assert_eq!(verdict["status"], "deadlock");
    assert!(verdict["blocked"].as_array().unwrap().contains(&json!("hungry")));
}

#[test]
fn a_run_stops_at_the_limit_of_cycles() {
    let verdict = verdict(&Desk::new(), &format!("{PREFIX_SUM} --max-cycles 5"));
    assert_eq!((&verdict["status"], &verdict["cycles"]), (&json!("timeout"), &json!(5)));
}

#[test]
fn the_waveform_has_the_ops_names() {
    let desk = Desk::new();
    desk.ok(&format!("handloom sim {PREFIX_SUM} --trace"));
    assert_has(&desk.read("trace.vcd"), &["$scope module steer_total $end", "sum__result_valid"]);
}

#[test]
fn new_data_needs_no_new_build() {
    let desk = Desk::new();
    desk.ok("handloom sim euclid.mlir --inputs euclid.inputs");
    desk.write("other.json", r#"{"a": 48, "b": 18}"#);
    desk.write("lazy", "#!/bin/sh\n[ \"$1\" = --version ] && exec verilator --version\n");
    let said = desk
        .ok("chmod +x lazy && HANDLOOM_VERILATOR=\"$PWD/lazy\" handloom sim euclid.mlir --inputs other.json");
    assert_has(&said, &["out0 = 6"]);
}

#[test]
fn a_missing_or_old_verilator_gets_advice() {
    let desk = Desk::new();
    desk.write("old", "#!/bin/sh\necho Verilator 4.038 2020-07-11\n");
    for (program, cause) in [("absent", "`absent` was not found"), ("./old", "4.038 2020-07-11 is too old")] {
        let said =
            desk.fails(&format!("chmod +x old && HANDLOOM_VERILATOR={program} handloom sim {PREFIX_SUM}"));
        assert_has(&said, &[cause, "apt install verilator"]);
    }
}
