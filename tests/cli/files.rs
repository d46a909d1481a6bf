//! No output destroys an input, and no input goes unread.

use crate::{Desk, assert_has};

const KERNEL: &str = "float k(float x, int a[1]) { a[0]++; return x; }";
const FIGURES: &str = r#"{"version": 1, "ops": {"more": {"delays": {"data": 3.0}}}}"#;

#[test]
fn an_output_never_replaces_an_input() {
    let desk = Desk::new();
    desk.write("k.c", "#include \"k.h\"");
    desk.write("k.h", KERNEL);
    desk.write("figures.json", FIGURES);
    desk.ok("mkdir before && cp k.c k.h figures.json euclid.inputs before");
    for call in [
        "opt k.c -o ./k.c",
        "annotate k.c figures.json -o k.c",
        "annotate euclid.mlir figures.json -o figures.json",
        "opt k.c -o k.h",
        "compile k.c -o out --depfile k.c",
        "run euclid.mlir --inputs euclid.inputs --outputs euclid.inputs",
    ] {
        assert_has(&desk.fails(&format!("handloom {call}")), &["is an input"]);
    }
    assert_eq!(desk.run("handloom run euclid.mlir --inputs euclid.inputs --profile figures.json").code, 2);
    desk.ok("for file in $(ls before); do cmp $file before/$file || exit; done");
}

#[test]
fn earlier_output_is_kept_once_it_is_an_input() {
    let desk = Desk::new();
    desk.ok("handloom compile euclid.mlir -o out && sed -i s/@euclid/@gcd/ out/euclid.mlir");
    desk.ok("handloom compile out/euclid.mlir -o out && test -f out/euclid.mlir -a -f out/gcd.f -a ! -f out/euclid.f");
}

#[test]
fn a_rewritten_file_keeps_its_mode_and_a_link_stays_a_link() {
    let desk = Desk::new();
    assert_eq!(
        desk.ok("chmod 600 euclid.mlir && handloom opt euclid.mlir -o euclid.mlir && stat -c %a euclid.mlir"),
        "600\n"
    );
    desk.ok("ln -s later.mlir link && handloom opt euclid.mlir -o link && test -L link && cmp later.mlir euclid.mlir");
}

#[test]
fn a_dash_is_standard_output() {
    let desk = Desk::new();
    desk.write("figures.json", FIGURES);
    assert_has(
        &desk.ok("handloom annotate euclid.mlir figures.json -o - && test ! -e ./-"),
        &["handloom.delays"],
    );
}

#[test]
fn a_value_that_would_go_unused_or_change_is_refused() {
    let desk = Desk::new();
    desk.write("k.c", KERNEL);
    for (inputs, expected, cause) in [
        (r#"{"x": 1, "a": [0]}"#, r#"{"x": 2}"#, "no output `x`"),
        (r#"{"x": 1, "a": [0]}"#, r#"{"a_end": 2}"#, "no output `a_end`"),
        (r#"{"x": 1, "a": [0], "out0": 1}"#, "{}", "no input `out0`"),
        (r#"{"x": 1, "a": [0.5]}"#, "{}", "no value of memref<1xi32>"),
        (r#"{"x": 1e40, "a": [0]}"#, "{}", "no value of <f32>"),
    ] {
        desk.write("in.json", inputs);
        desk.write("out.json", expected);
        assert_has(&desk.fails("handloom run k.c --inputs in.json --expect out.json"), &[cause]);
    }
}

#[test]
fn outputs_can_be_expected() {
    let run = "handloom run prefix_sum.mlir --inputs prefix_sum.inputs";
    assert_has(
        &Desk::new().ok(&format!("{run} --outputs got.json && {run} --expect got.json")),
        &["17 of 17 words right"],
    );
}

#[test]
fn every_file_that_is_named_is_read() {
    for call in [
        "check --device",
        "check --annotations",
        "check --rtl-config",
        "opt --rtl-config",
        "view -o v.svg --expect",
    ] {
        assert_has(
            &Desk::new().fails(&format!("handloom {call} absent.json euclid.mlir")),
            &["cannot read absent.json"],
        );
    }
}

#[test]
fn an_op_may_be_named_like_a_key_of_a_report() {
    let desk = Desk::new();
    desk.write("figures.json", FIGURES.replace("more", "critical_paths"));
    desk.ok("sed -i 's/\"more\"/\"critical_paths\"/' euclid.mlir && handloom timing euclid.mlir --annotations figures.json");
}
