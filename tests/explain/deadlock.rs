use serde_json::{Value, json};

use crate::Circuit;

/// `above_mean`, with room enough.
fn two_loops() -> Circuit {
    Circuit::new("above_mean").edit("numSlots = 4", "numSlots = 16")
}

fn lines(verdict: &Value) -> Vec<&str> {
    verdict["explanation"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect()
}

/// A branch called `leak`, which passes `%from` on as `%kept` while `%drop` is false.
fn leak(from: &str, ty: &str, drop: &str) -> String {
    let branch = format!(r#"%lost, %kept = cond_br %drop, {from} {{handshake.name = "leak"}} : <i1>, {ty}"#);
    format!("%tick = source : <>\n{drop}\n{branch}\n  end ")
}

const ALWAYS: &str = "%drop = constant %tick {value = true} : <>, <i1>";
const ONCE: &str = "%keep = constant %tick {value = false} : <>, <i1>
    %drop = init %keep {hw.parameters = {INIT_TOKEN = true}} : <i1>";

#[test]
fn the_cause_names_the_broken_op() {
    let (dot, sum, euclid) =
        (|| Circuit::new("dot_product"), || Circuit::new("prefix_sum"), || Circuit::new("euclid"));
    let inverted = "%less = noti %more : <i1>\n%i_again, %spent = cond_br %less";
    let cases = [
        // Slots removed.
        ("backlog", Circuit::new("above_mean")),
        ("backlog", two_loops().edit("FIFO_BREAK_DV, numSlots = 16", "ONE_SLOT_BREAK_DV, numSlots = 1")),
        ("above", two_loops().edit("sgt, %kept", "sgt, %term")),
        // Tokens dropped.
        ("leak", dot().edit("muli %x", "muli %kept").edit("\n  end ", &leak("%x", "<i32>", ALWAYS))),
        ("leak", dot().edit("muli %x", "muli %kept").edit("\n  end ", &leak("%x", "<i32>", ONCE))),
        (
            "leak",
            dot().edit("[%start, %again]", "[%start, %kept]").edit("\n  end ", &leak("%again", "<>", ALWAYS)),
        ),
        ("leak", dot().edit("(%b_at) %over", "(%b_at) %kept").edit("\n  end ", &leak("%over", "<>", ALWAYS))),
        (
            "leak",
            sum().edit("store [%i] %sum", "store [%i] %kept").edit("\n  end ", &leak("%sum", "<i32>", ONCE)),
        ),
        (
            "leak",
            euclid().edit("[%b, %rest]", "[%b, %kept]").edit("\n  end ", &leak("%rest", "<i16>", ALWAYS)),
        ),
        // Branches crossed.
        ("steer_total", dot().edit("%total_again, %answer =", "%answer, %total_again =")),
        ("steer_turn", dot().edit("%again, %over =", "%over, %again =")),
        ("steer_limit", two_loops().edit("%limit_again, %limit_spent =", "%limit_spent, %limit_again =")),
        ("steer_y", euclid().edit("%y_again, %spent =", "%spent, %y_again =")),
        ("steer_i", sum().edit("%i_again, %spent = cond_br %more", inverted)),
        // Selects crossed.
        ("total", dot().edit("[%nothing, %total_again]", "[%total_again, %nothing]")),
        ("count", two_loops().edit("[%none, %count_again]", "[%count_again, %none]")),
        (
            "limit",
            two_loops().edit("%limit = mux %j_from", "%flipped = noti %j_from : <i1>\n%limit = mux %flipped"),
        ),
        ("head", sum().edit("[%start, %again]", "[%again, %start]")),
        // A wrong count, and a ring with no token.
        ("one_store", sum().edit(r#""one_store", value = 1"#, r#""one_store", value = 2"#)),
        ("sum", dot().edit("buffer %total,", "buffer %sum,")),
    ];
    for (number, (broken, circuit)) in cases.into_iter().enumerate() {
        let verdict = circuit.verdict("run", "--max-cycles 100000");
        assert_eq!(verdict["status"], "deadlock", "case {number}: {verdict}");
        let lines = lines(&verdict);
        let mut cause = lines.iter().take_while(|line| !line.ends_with("each op waits for the next:"));
        assert!(cause.any(|line| line.contains(&format!("`{broken}`"))), "case {number}: {lines:#?}");
        assert_eq!(
            verdict["cause"],
            if number < 3 { "full-buffer" } else { "missing-token" },
            "case {number}: {lines:#?}"
        );
    }
}

#[test]
fn the_slots_that_it_names_are_enough_and_no_more() {
    let circuit = Circuit::new("above_mean");
    let verdict = circuit.verdict("run", "");
    assert_eq!(verdict, circuit.verdict("sim", ""));
    assert_eq!(verdict["slots"], json!([{ "channel": "term_dataOut_fork_outs_1_ins_backlog", "slots": 11 }]));
    assert!(lines(&verdict)[1].contains("buffer `backlog` (circuit.mlir:34)"), "{verdict}");
    for (slots, status) in [(4 + 10, "deadlock"), (4 + 11, "pass")] {
        let mended = Circuit::new("above_mean").edit("numSlots = 4", &format!("numSlots = {slots}"));
        assert_eq!(mended.verdict("run", "")["status"], status);
    }
}

#[test]
fn a_loop_that_never_ends_is_no_deadlock() {
    let circuit = Circuit::new("dot_product")
        .edit(r#""step", value = 1"#, r#""step", value = 0"#)
        .edit("cmpi ugt", "cmpi uge");
    let verdict = circuit.verdict("run", "--max-cycles 5000");
    assert_eq!((&verdict["status"], &verdict["cause"]), (&json!("timeout"), &json!("endless-loop")));
    assert_eq!((&verdict["blocked"], verdict["suspects"].as_array().unwrap().len()), (&json!([]), 1));
    assert!(lines(&verdict).iter().any(|line| line.contains("comes from cmpi `more`")), "{verdict}");
    assert_eq!(verdict, circuit.verdict("sim", "--max-cycles 5000"));
}

#[test]
fn a_long_chain_fits_forty_lines_and_keeps_its_cause() {
    let sums = (0..300)
        .map(|at| format!("%sum{} = addi %sum{at}, %x {{handshake.name = \"add{at}\"}} : <i8>\n", at + 1));
    let text = format!(
        r#"handshake.func @chain(%x: !handshake.channel<i8>, %go: !handshake.channel<i1>) -> !handshake.channel<i8> {{
        %sum0, %lost = cond_br %go, %x {{handshake.name = "steer"}} : <i1>, <i8>
        {}end %sum300 : <i8> }}"#,
        sums.collect::<String>()
    );
    let circuit = Circuit::of(&text, r#"{"x": 1, "go": 0}"#);
    let (status, said) = circuit.handloom("run", "--inputs inputs.json");
    assert!(status == 1 && said.lines().count() <= 40, "{said}");
    assert_eq!(circuit.verdict("run", "")["suspects"], json!(["steer", "add0"]), "{said}");
}
