use crate::{Desk, assert_has};

#[test]
fn a_wrong_call_exits_with_2() {
    let desk = Desk::new();
    for line in [
        "",
        "compile euclid.mlir",
        "opt euclid.mlir --pass nothing",
        "run euclid.mlir --vectors a --inputs b",
    ] {
        assert_eq!(desk.run(&format!("handloom {line}")).code, 2, "{line}");
    }
}

#[test]
fn check_accepts_or_says_why_not() {
    let desk = Desk::new();
    assert_eq!(desk.json("handloom check euclid.mlir")["ops"], 10);
    desk.write("bad.mlir", desk.read("euclid.mlir").replace("%y, %zero", "%y, %none"));
    assert_has(
        &desk.fails("handloom check bad.mlir"),
        &["cmpi `more`: `%none` is not defined", "bad.mlir:10:"],
    );
    assert_eq!(desk.json("handloom check bad.mlir")["status"], "error");
    assert_has(&desk.fails("handloom check absent.mlir"), &["cannot read absent.mlir"]);
}

#[test]
fn opt_runs_the_passes_named_and_no_others() {
    let desk = Desk::new();
    let plain = desk.ok("handloom opt euclid.mlir");
    desk.ok("handloom opt euclid.mlir --pass materialize,set-latencies -o euclid.mlir");
    assert!(!plain.contains("fork") && !desk.read("euclid.mlir").contains("buffer"));
    assert_has(&desk.read("euclid.mlir"), &["%more_fork:3 = fork [3] %more", "latency = 18"]);
}

#[test]
fn the_top_function_is_chosen_by_name_where_there_is_a_choice() {
    let desk = Desk::new();
    desk.write(
        "both.mlir",
        desk.read("euclid.mlir") + "handshake.func @other(%go: <>) -> <> { end %go : <> }",
    );
    assert_has(&desk.fails("handloom compile both.mlir -o out"), &["--top", "`euclid`, `other`"]);
    assert_has(&desk.fails("handloom compile both.mlir -o out --top third"), &["no function `third`"]);
    assert_eq!(desk.json("handloom compile both.mlir -o out --top other")["ops"], 1);
}
