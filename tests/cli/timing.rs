use serde_json::Value;

use crate::{Desk, assert_has};

fn period(answer: &Value) -> f64 {
    answer["period_ns"].as_f64().unwrap()
}

#[test]
fn timing_gives_paths_slack_and_intervals_by_name() {
    let desk = Desk::new();
    let answer = desk.json("handloom timing euclid.mlir --device ecp5 --period 20");
    let slacks = answer["ops"].as_object().unwrap().values().map(|op| op["slack_ns"].as_f64().unwrap());
    assert!((slacks.fold(f64::MAX, f64::min) - (20.0 - period(&answer))).abs() < 0.002);
    assert_eq!((&answer["paths"][0]["delay_ns"], &answer["met"]), (&answer["period_ns"], &true.into()));
    assert_has(
        &desk.ok("handloom timing euclid.mlir"),
        &["euclid on xc7", "set by the recurrence through", "`rest`"],
    );
    assert_has(&desk.fails("handloom timing euclid.mlir --device ecp6"), &["xc7, ecp5, ice40 or a file"]);
}

#[test]
fn annotating_first_builds_the_same_as_giving_annotations() {
    let desk = Desk::new();
    desk.write("slow.json", r#"{"version": 1, "ops": {"sum": {"delays": {"data": 30}}, "gone": {}}}"#);
    assert_has(
        &desk.ok("handloom annotate prefix_sum.mlir slow.json -o slow.mlir"),
        &["1 of 2", "stale: `gone`"],
    );
    desk.ok(
        "handloom compile slow.mlir -o a && handloom compile prefix_sum.mlir --annotations slow.json -o b",
    );
    desk.ok("diff -r a/rtl b/rtl");
    assert!(period(&desk.json("handloom timing b/prefix_sum.mlir")) > 30.0);
    assert_has(
        &desk.fails("handloom annotate euclid.mlir slow.json -o slow.mlir"),
        &["none of the annotations fits"],
    );
    assert_has(&desk.read("slow.mlir"), &["handloom.delays"]);
}

#[test]
fn what_synth_routes_comes_back_by_op_name() {
    let desk = Desk::new();
    for (device, option) in [("ecp5", ""), ("ice40", "--no-luts-by-op")] {
        let routed = desk.json(&format!("handloom synth prefix_sum.mlir --device {device} -o out {option}"));
        let total = |key: &str| {
            routed["ops"].as_object().unwrap().values().map(|op| op[key].as_u64().unwrap()).sum::<u64>()
        };
        assert!(
            routed["ffs"] == total("ffs") && (routed["luts"] == total("luts")) == option.is_empty(),
            "{routed}"
        );
        desk.ok("gzip -kf out/routed.sdf");
        for report in ["routed.sdf.gz", "annotations.json"] {
            desk.ok(&format!(
                "handloom annotate out/prefix_sum.mlir out/{report} --device {device} -o timed.mlir"
            ));
            let timed = desk.json(&format!("handloom timing timed.mlir --device {device}"));
            assert!((period(&timed) / period(&routed) - 1.0).abs() < 0.05, "{timed}\n{routed}");
        }
        assert_has(
            &desk.fails("handloom annotate euclid.mlir out/routed.sdf -o wrong.mlir"),
            &["another design"],
        );
    }
}

#[test]
fn reports_of_the_users_own_yosys_are_read_unless_it_flattened() {
    let desk = Desk::new();
    desk.ok("handloom compile prefix_sum.mlir --device ice40 -o out");
    let route = |option: &str| {
        desk.ok(&format!(
            "cd out && yosys -q -p 'read_verilog -sv rtl/*.sv; synth_ice40 {option} -top prefix_sum -json n.json' && \
             nextpnr-ice40 -q --hx8k --package ct256 --json n.json --sdf n.sdf --report r.json"
        ))
    };
    route("-noflatten");
    let report: Value = serde_json::from_str(&desk.read("out/r.json")).unwrap();
    let rate = report["fmax"].as_object().unwrap().values().next().unwrap()["achieved"].as_f64().unwrap();
    let timed = desk.json("handloom timing out/prefix_sum.mlir --device ice40 --annotations out/n.sdf");
    assert!((period(&timed) * rate / 1000.0 - 1.0).abs() < 0.05, "{timed}\n{rate}");
    desk.ok("handloom annotate out/prefix_sum.mlir out/r.json -o figures.json");
    route("");
    assert_has(
        &desk.fails("handloom annotate out/prefix_sum.mlir out/n.sdf -o flat.mlir"),
        &["is of a flattened"],
    );
}

#[test]
fn closure_keeps_its_best_attempt_and_that_circuit_is_right() {
    let desk = Desk::new();
    // A model that thinks everything free places no cuts, so the first attempt has much to improve on.
    let free = r#"{"version": 1, "name": "free", "family": "ice40", "clock_to_output": 0, "setup": 0, "default": {}, "units": {}}"#;
    let op = |n: usize| {
        format!("%v{} = addi %v{n}, %w{n} : <i8>\n%w{} = xori %v{}, %v{n} : <i8>\n", n + 1, n + 1, n + 1)
    };
    let ops: String = (0..8).map(op).collect();
    desk.write("free.json", free);
    desk.write(
        "chain.mlir",
        format!("handshake.func @chain(%v0: <i8>, %w0: <i8>) -> <i8> {{\n{ops}end %w8 : <i8>\n}}"),
    );
    let closed =
        desk.json("handloom synth chain.mlir --close --device free.json --period 12 --no-luts-by-op -o out");
    assert!(closed["attempts_ns"][0].as_f64().unwrap() > 12.0 && period(&closed) <= 12.0, "{closed}");
    desk.write("in.json", r#"{"v0": 3, "w0": 5}"#);
    let (_, last) = (0..8).fold((3_u8, 5_u8), |(v, w), _| (v.wrapping_add(w), v.wrapping_add(w) ^ v));
    desk.write("out.json", format!(r#"{{"out0": {last}}}"#));
    desk.ok("handloom run out/chain.mlir --inputs in.json --expect out.json");
}

#[test]
fn on_xc7_the_clock_is_the_models_and_vivado_gets_a_script() {
    let desk = Desk::new();
    let text = desk.ok("handloom synth prefix_sum.mlir --period 6 --no-luts-by-op");
    assert_has(&text, &["clock from the model", "vivado.tcl"]);
    assert_has(&desk.read("prefix_sum.synth/vivado.tcl"), &["rtl/prefix_sum.sv", "-flatten_hierarchy none"]);
    assert_has(&desk.read("prefix_sum.synth/clock.xdc"), &["-period 6.000"]);
    assert_has(&desk.fails("handloom synth prefix_sum.mlir --close"), &["ecp5 or ice40"]);
    assert_has(
        &desk.fails("HANDLOOM_YOSYS=absent handloom synth prefix_sum.mlir"),
        &["`absent` was not found"],
    );
    assert_has(&desk.read("prefix_sum.synth/clock.xdc"), &["-period 6.000"]);
}
