//! Build systems, shells, and an outside world that fails.

use std::time::{Duration, Instant};

use crate::{Desk, assert_has};

const SIM: &str = "handloom sim euclid.mlir --inputs euclid.inputs --expect euclid.expect";

fn program(desk: &Desk, name: &str, script: &str) {
    desk.write(name, format!("#!/bin/sh\n{script}\n"));
    desk.ok(&format!("chmod +x {name}"));
}

fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn no_process_and_no_scratch_file_outlives_a_killed_run() {
    for signal in ["KILL", "TERM"] {
        let desk = Desk::new();
        desk.write("k.c", "int k(int x) { return x; }");
        // A tool that ignores requests to stop, with a child of its own.
        program(&desk, "tool", "trap '' TERM; sleep 600 & echo $! >> children; wait");
        desk.ok("mkdir scratch && touch children");
        desk.ok("TMPDIR=\"$PWD/scratch\" HANDLOOM_CLANG=./tool handloom check k.c >/dev/null 2>&1 & echo $! > ours");
        eventually(|| desk.read("children").lines().count() == 2);
        desk.ok(&format!("kill -{signal} $(cat ours)"));
        let is_gone = |child: &str| {
            std::fs::read_to_string(format!("/proc/{child}/stat")).map_or(true, |state| state.contains(") Z"))
        };
        eventually(|| desk.read("children").lines().all(is_gone) && desk.ok("ls scratch").is_empty());
    }
}

#[test]
fn a_tool_that_is_missing_or_old_or_crashes_is_named() {
    let desk = Desk::new();
    desk.write("k.c", "int k(int x) { return x; }");
    program(&desk, "old", r#"[ "$1" = --version ] && echo "clang version 9.0.1""#);
    program(&desk, "crashing", r#"[ "$1" = --version ] && echo "Yosys 0.40" || kill -SEGV $$"#);
    assert_has(
        &desk.fails("HANDLOOM_CLANG=absent handloom check k.c"),
        &["`absent` was not found", "apt install"],
    );
    assert_has(&desk.fails("HANDLOOM_CLANG=./old handloom check k.c"), &["9.0.1 is too old", "clang 14"]);
    assert_has(&desk.fails("HANDLOOM_YOSYS=./crashing handloom synth euclid.mlir"), &["crashing", "SIGSEGV"]);

    let tools = &desk.json("HANDLOOM_CLANG=./old HANDLOOM_YOSYS=absent handloom doctor")["tools"];
    let found = ["clang", "yosys", "verilator"].map(|tool| tools[tool]["found"].as_bool().unwrap());
    assert_eq!((found, tools["verilator"]["enables"].as_str()), ([false, false, true], Some("sim")));
}

#[test]
fn runs_share_a_cache_and_mend_it() {
    let desk = Desk::new();
    let sim = format!("HANDLOOM_CACHE=cache {SIM}");
    desk.ok(&format!("{sim} & first=$!; {sim} && wait $first"));
    assert_eq!(desk.ok("ls cache/models | wc -l").trim(), "1");
    desk.ok("printf damaged | dd of=$(echo cache/models/*/model) conv=notrunc status=none");
    desk.ok(&sim);
    assert_has(&desk.fails(&format!("HANDLOOM_CACHE=euclid.mlir/cache {SIM}")), &["set HANDLOOM_CACHE"]);
}

#[test]
fn a_full_disk_or_a_folder_that_cannot_be_written_loses_nothing() {
    let desk = Desk::new();
    desk.ok("handloom compile euclid.mlir -o out && cp -r out before");
    let full = desk.fails("trap '' XFSZ; ulimit -f 4; handloom compile prefix_sum.mlir -o out");
    assert_has(&full, &["cannot write"]);
    desk.ok("diff -r out before");
    assert_has(&desk.fails("handloom opt euclid.mlir -o /dev/full"), &["No space left"]);
    assert_has(&desk.fails("handloom compile euclid.mlir -o /proc/out"), &["cannot create /proc/out"]);
}

#[test]
fn make_builds_again_when_a_header_changes_and_only_then() {
    let desk = Desk::new();
    desk.write("k.c", "#include <stdint.h>\n#include \"my $gain.h\"\nint32_t k(int x) { return x * GAIN; }");
    desk.write("my $gain.h", "#define GAIN 3\n");
    desk.write("Makefile", "out/k.f:\n\thandloom compile k.c -o out --depfile k.d\n-include k.d\n");
    desk.ok("touch -d '1 hour ago' k.c *.h && make && make --question");
    assert_eq!(desk.read("k.d"), "out/k.f: k.c \\\n  ./my\\ $$gain.h\n\n./my\\ $$gain.h:\n");
    desk.fails("touch -d '1 hour' *.h && make --question");
}

#[test]
fn bash_completes_commands_and_options() {
    let complete = |words: &str, last: &str| {
        let ask = format!("COMP_WORDS=({words} {last}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))");
        let answer = format!("_handloom handloom {last} x; echo ${{COMPREPLY[@]}}");
        Desk::new().ok(&format!("bash -c 'source <(handloom completions bash); {ask}; {answer}'"))
    };
    assert_eq!(complete("handloom", "doc"), "doctor\n");
    assert_eq!(complete("handloom compile", "--dep"), "--depfile\n");
}
