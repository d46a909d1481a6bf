//! The optimiser, as its page describes it.

use serde_json::{Value, json};

use crate::{Desk, assert_has};

/// A desk with `k.c`, whose kernel has this body and whose `main` gives it small numbers.
fn kernel(body: &str) -> Desk {
    let desk = Desk::new();
    let main = "int main(void) { int a[64], b[64]; for (int i = 0; i < 64; i++) a[i] = i % 7, b[i] = i * i % 5; k(a, b); }";
    desk.write("k.c", format!("int k(int a[64], int b[64]) {{\nint s = 0;\n{body}\nreturn s; }}\n{main}"));
    desk
}

fn innermost(desk: &Desk, options: &str) -> Value {
    let verdict = desk.json(&format!("handloom run k.c --profile {options}"));
    assert_eq!(verdict["status"], "pass", "{verdict}");
    verdict["profile"]["loops"].as_array().unwrap().last().unwrap().clone()
}

#[test]
fn loops_run_at_their_predicted_intervals_without_a_queue() {
    let cases = [
        ("for (int i = 0; i < 64; i++) s += a[i] * b[i];", 1.0),
        ("for (int i = 1; i < 64; i++) a[i] += a[i - 1];", 1.0),
        ("for (int i = 0; i < 64; i++) a[b[i]]++;", 1.0),
        ("for (int i = 1; i < 63; i++) b[i] = a[i - 1] + a[i] + a[i + 1];", 1.0),
        ("for (unsigned char i = 0; i < 64; i += 2) if (a[i] > 3) s += b[i] / 10;", 1.0),
        ("for (int i = 0; i < 32; i++) s += a[i] - a[63 - i];", 2.0),
    ];
    for (body, interval) in cases {
        let desk = kernel(body);
        let found = innermost(&desk, "--period 10");
        assert_eq!((&found["name"], &found["interval"]), (&json!("i_loop"), &json!(interval)), "{body}");
        assert_eq!(found["predicted"], json!([interval, interval]), "{body}");
        let ir = desk.ok("handloom opt k.c");
        assert!(!ir.contains("lsq") && !ir.contains("sync.div"), "{ir}");
    }
}

#[test]
fn the_limit_of_a_scheduled_loop_is_named() {
    let shared = kernel("for (int i = 0; i < 32; i++) s += a[i] - a[63 - i];");
    assert_has(
        &shared.ok("handloom sim k.c --profile"),
        &["`i_loop` (k.c:3)", "2 loads share the read port of `a`"],
    );
    let chase = kernel("for (int i = 0; i < 64; i++) s = a[(s * s + i) & 63];");
    assert_has(&chase.ok("handloom timing k.c --period 3"), &["recurrence through", "`i_loop_a_load`"]);
}

#[test]
fn nested_loops_keep_their_names() {
    let desk = kernel("for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) s += a[8 * i + j] * b[j];");
    let loops = desk.json("handloom timing k.c")["loops"].as_array().unwrap().clone();
    let names: Vec<_> =
        loops.iter().map(|own| (own["header"].as_str().unwrap(), own["depth"].as_u64())).collect();
    assert_eq!(names, [("i_loop", Some(1)), ("i_j_loop", Some(2))]);
}

#[test]
fn a_scheduled_loop_that_never_ends_is_named() {
    let desk = kernel("for (int i = 0; i < 2; i++)\nwhile (a[0] != s) s += 2;");
    desk.write("in.json", json!({ "a": vec![1; 64], "b": vec![0; 64] }).to_string());
    for command in ["run", "sim"] {
        let verdict = desk.json(&format!("handloom {command} k.c --inputs in.json --max-cycles 500"));
        assert_eq!((&verdict["status"], &verdict["suspects"]), (&json!("timeout"), &json!(["i_s_loop"])));
    }
}

#[test]
fn a_period_is_met_as_timing_sees_it() {
    let desk = kernel("for (int i = 0; i < 64; i++) { s += a[i] * b[i]; if (s > 50) b[a[i]] = s % 7; }");
    for period in [9, 11, 14, 20] {
        assert_eq!(desk.json(&format!("handloom timing k.c --device ecp5 --period {period}"))["met"], true);
    }
}

#[test]
fn handshake_input_is_scheduled_and_keeps_its_ports_and_names() {
    let desk = kernel("for (int i = 0; i < 64; i++) if (a[i] > 2) s += a[b[i]]++ * b[i];");
    desk.ok("handloom compile k.c --dynamic -o plain && handloom compile plain/k.mlir -O -o fast");
    let [plain, fast] = ["plain", "fast"].map(|folder| desk.read(&format!("{folder}/names.json")));
    let [plain, fast] = [plain, fast].map(|text| serde_json::from_str::<Value>(&text).unwrap());
    assert_eq!(plain["ports"], fast["ports"]);
    for (name, kind) in [("i_loop_s_addi", "sync.addi"), ("i_loop_s_muli", "sync.product")] {
        assert_eq!(
            (&fast["ops"][name]["kind"], &fast["ops"][name]["instance"]),
            (&json!(kind), &plain["ops"][name]["instance"])
        );
    }
    let words = |factor: usize| (0..64).map(|at| at * factor % 5).collect::<Vec<_>>();
    desk.write("in.json", json!({ "a": words(3), "b": words(2) }).to_string());
    let result = |input| desk.ok(&format!("handloom sim {input} --inputs in.json --stall 2 | grep out0"));
    assert_eq!(result("plain/k.mlir"), result("fast/k.mlir"));
}

#[test]
fn a_circuit_with_no_one_thread_of_control_keeps_its_handshakes() {
    let desk = Desk::new();
    desk.ok("handloom compile prefix_sum.mlir -o good");
    let good = desk.read("good/prefix_sum.mlir");
    let mux = good.lines().find(|line| line.contains("= mux")).unwrap();
    let choices = &mux[mux.find('[').unwrap() + 1..mux.find(']').unwrap()];
    let crossed = choices.rsplit(", ").collect::<Vec<_>>().join(", ");
    desk.write("crossed.mlir", good.replace(choices, &crossed));
    assert_eq!(desk.json("handloom compile good/prefix_sum.mlir -O -o out")["scheduled"], true);
    assert_eq!(desk.json("handloom compile crossed.mlir -O -o out")["scheduled"], false);
    assert_eq!(desk.json("handloom run crossed.mlir -O --inputs prefix_sum.inputs")["status"], "deadlock");
    assert_has(&desk.fails("handloom opt crossed.mlir --pass narrow"), &["mux `", "do not come in step"]);
}

#[test]
fn the_schedule_as_built_gives_the_same_rtl_which_every_tool_accepts() {
    let desk = kernel(
        "for (int i = 0; i < 64; i++) { a[b[i]] += i; s = s / (b[i] + 1) + ((int)(i * 0.5f) << b[i]); }",
    );
    desk.ok("handloom compile k.c -o first && handloom compile first/k.mlir -o again && diff -r first/rtl again/rtl");
    assert!(crate::compile::accepted_instances(&desk, "first", "k").contains("i_loop"));
}

#[test]
fn a_read_from_a_table_leaves_time_for_what_follows() {
    let desk = Desk::new();
    for words in [8, 256] {
        desk.write(
            "k.c",
            format!(
                "static const int t[{words}] = {{3, 1, 4, 1, 5}}; int k(int i, int x) {{ return t[i] * x; }}"
            ),
        );
        let (built, timed) = (
            desk.json("handloom compile k.c -o out --period 5"),
            desk.json("handloom timing k.c --period 5"),
        );
        assert_eq!((&built["period_ns"], timed["met"].as_bool()), (&timed["period_ns"], Some(true)));
    }
}

#[test]
fn a_circuit_that_keeps_its_handshakes_says_why() {
    let desk = Desk::new();
    desk.write("k.c", "long k(long a, long b) { return (__int128)a * b >> 64; }");
    assert_has(&desk.ok("handloom compile k.c -o out"), &["with handshakes", "an integer of over 64 bits"]);
    assert_has(&desk.fails("handloom opt k.c --pass schedule"), &["an integer of over 64 bits"]);
}

#[test]
fn a_period_that_can_be_met_is_met() {
    let desk = Desk::new();
    for (kernel, options) in [
        ("unsigned k(unsigned x, unsigned y) { return ((77u << (x & 31)) + y) ^ x; }", "--period 3"),
        (
            "int k(int n) { int s = 1; for (int i = n; i <= 2; i += 2) s ^= i; return s; }",
            "--period 6.5 --device ecp5",
        ),
    ] {
        desk.write("k.c", kernel);
        assert_eq!(desk.json(&format!("handloom compile k.c -o out {options}"))["met"], true, "{kernel}");
    }
}

#[test]
fn a_queue_on_an_array_inside_is_no_obstacle() {
    let desk = Desk::new();
    desk.write(
        "k.c",
        "int k(int a[8]) { static int t[8]; for (int i = 0; i < 8; i++) t[a[i] & 7]++; return t[2]; }",
    );
    desk.write("in.json", r#"{"a": [2, 2, 1, 2, 0, 2, 2, 7], "out0": 5}"#);
    assert_eq!(
        desk.json("handloom compile k.c --dynamic -o d >&2 && handloom compile d/k.mlir -O -o o")["scheduled"],
        true
    );
    assert_has(&desk.ok("handloom run o/k.mlir --inputs in.json --expect in.json"), &["9 of 9 words right"]);
}
