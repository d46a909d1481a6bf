use serde_json::{Value, json};

use crate::{Circuit, named};

fn bottleneck(circuit: &Circuit, options: &str) -> String {
    let verdict = circuit.verdict("run", &format!("{options} --profile"));
    verdict["profile"]["bottleneck"].as_str().unwrap_or_else(|| panic!("{verdict}")).into()
}

#[test]
fn the_rtl_and_the_interpreter_measure_the_same_and_the_run_is_unchanged() {
    let circuit = Circuit::new("prefix_sum");
    for stalls in ["", "--stall 3"] {
        let mut verdict = circuit.verdict("sim", &format!("{stalls} --profile rtl.json"));
        assert_eq!(verdict, circuit.verdict("run", &format!("{stalls} --profile interpreter.json")));
        assert_eq!(circuit.read("rtl.json"), circuit.read("interpreter.json"));
        let profile = verdict.as_object_mut().unwrap().shift_remove("profile").unwrap();
        assert_eq!(verdict, circuit.verdict("sim", stalls));
        let memories = json!([{ "name": "terms", "reads": 8, "writes": 0 }, { "name": "sums", "reads": 0, "writes": 8 }]);
        assert_eq!(profile["memories"], memories);
    }
}

#[test]
fn it_counts_tokens_stalls_occupancy_and_intervals() {
    let profile = &Circuit::new("dot_product").verdict("run", "--profile")["profile"];
    let [only] = &profile["loops"].as_array().unwrap()[..] else { panic!("{profile}") };
    assert_eq!(
        (&only["iterations"], &only["interval"], &only["predicted"]),
        (&json!(64), &json!(6.0), &json!([6.0, 6.0]))
    );
    // The product takes a load and four stages to come, and the running total waits for it.
    let (early, late) = (
        named(&profile["channels"], "earlier_outs_lhs_sum"),
        named(&profile["channels"], "product_result_rhs_sum"),
    );
    assert_eq!(
        (&early["transfers"], &late["transfers"], &late["stalled"]),
        (&json!(64), &json!(64), &json!(0))
    );
    assert!(
        early["stalled"].as_u64() >= Some(4 * 64) && late["starved"] == early["stalled"],
        "{early} {late}"
    );

    let roomy = Circuit::new("above_mean").edit("numSlots = 4", "numSlots = 40").verdict("run", "--profile");
    assert_eq!(
        named(&roomy["profile"]["buffers"], "backlog"),
        &json!({ "name": "backlog", "slots": 40, "peak": 16 })
    );
}

#[test]
fn the_bottleneck_tells_slots_from_a_recurrence_from_a_port() {
    let dot = Circuit::new("dot_product");
    let slow = bottleneck(&dot, "");
    assert!(
        slow.contains("for lack of slots") && slow.contains("`sum`") && slow.contains("from `product`"),
        "{slow}"
    );
    assert!(
        bottleneck(&dot, "--rebuffer --period 10")
            .contains("at 1.00 cycles an iteration, so only fewer iterations")
    );
    let recurrence = bottleneck(&Circuit::new("euclid"), "");
    assert!(recurrence.contains("a value that goes round") && recurrence.contains("`rest`"), "{recurrence}");
    let one_memory = Circuit::new("dot_product")
        .edit("%a_word, %a_end =", "%a_word, %b_word, %a_end =")
        .edit("(%a_at)", "(%a_at, %b_at)")
        .edit("(!handshake.channel<i6>) -> !handshake.channel<i32>", "(!handshake.channel<i6>, !handshake.channel<i6>) -> (!handshake.channel<i32>, !handshake.channel<i32>)")
        .edit("%b_word, %b_end = mem_controller [%b : memref<64xi32>] %b_start (%b_at) %over\n     ", "%b_end = br %b_start : <>\n//");
    let port = bottleneck(&one_memory, "--rebuffer --period 10");
    assert!(port.contains("2 loads share the read port of `a`"), "{port}");
}

#[test]
fn the_file_is_annotations_and_leaves_the_rtl_alone() {
    let circuit = Circuit::new("dot_product");
    let (_, said) = circuit.handloom("run", "--inputs inputs.json --profile profile.json");
    assert!(said.lines().last().unwrap().starts_with("bottleneck: "), "{said}");
    let file: Value = serde_json::from_str(&circuit.read("profile.json")).unwrap();
    assert_eq!(file["ops"]["steer_total"]["profile"]["trueOut.transfers"], 63);
    assert_eq!(circuit.handloom("annotate", "profile.json -o annotated.mlir").0, 0);
    assert!(circuit.read("annotated.mlir").contains("handloom.profile"));
    assert_eq!(circuit.handloom("compile", "-o plain").0, 0);
    assert_eq!(circuit.handloom("compile", "-o profiled --annotations profile.json").0, 0);
    assert_eq!(circuit.read("plain/rtl/dot_product.sv"), circuit.read("profiled/rtl/dot_product.sv"));
}

#[test]
fn it_writes_over_no_input() {
    let circuit = Circuit::new("euclid");
    let inputs = circuit.read("inputs.json");
    assert_eq!(circuit.handloom("run", "--inputs inputs.json --profile inputs.json").0, 2);
    assert_eq!(circuit.read("inputs.json"), inputs);
}
