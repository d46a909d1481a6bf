use serde_json::{Value, json};

use crate::Project;

const BLEND: &str = include_str!("blend.v");
const SCALE: &str = "module scale #(parameter W = 1, GAIN = 1) (input [W-1:0] x, output [W-1:0] y);
  assign y = x * GAIN;
endmodule
";
const COMPILE: &str = "compile design.mlir -o out --rtl-config ip/config.json";

/// The counter keeps the first result waiting.
const DESIGN: &str = r#"
handshake.func private @__blend(!handshake.channel<i8>, !handshake.channel<i8>) -> !handshake.channel<i8>
  attributes {argNames = ["ins_0", "ins_1"], resNames = ["out"], hw.parameters = {W = !handshake.channel<i8>, MODE = "add"}}
handshake.func @top(%x: !handshake.channel<i8>, %y: !handshake.channel<i8>) -> !handshake.channel<i8> {
  %a = instance @__blend(%x, %y) {handshake.name = "first", hw.parameters = {GAIN = 3 : ui32, IGNORED = 1}}
    : (!handshake.channel<i8>, !handshake.channel<i8>) -> !handshake.channel<i8>
  %late = buffer %y, bufferType = COUNTER_BUFFER, numSlots = 1, dvLatency = 9 : <i8>
  %b = instance @__blend(%a, %late) {handshake.name = "second", hw.parameters = {GAIN = 2 : ui32, MODE = "sub"}}
    : (!handshake.channel<i8>, !handshake.channel<i8>) -> !handshake.channel<i8>
  end %b : <i8>
}"#;

fn component() -> Value {
    json!({
        "name": "__blend", "generic": "rtl/blend.v", "module-name": "blend_core", "hdl": "verilog",
        "parameters": [
            {"name": "W", "type": "dataflow", "data-lb": 1, "extra-eq": 0},
            {"name": "GAIN", "type": "unsigned", "range": [1, 8]},
            {"name": "MODE", "type": "string", "ne": "mul"},
        ],
        "io-map": [{"rst": "reset"}, {"*": "p_*"}],
        "io-signals": {"data": "_d", "ready": "_rdy"},
        "dependencies": ["scale"],
    })
}

/// The design, with these keys of its component changed. A component that does not fit comes first.
fn project(design: &str, changes: Value) -> Project {
    let mut component = component();
    component.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let unfit = json!({"name": "__blend", "generator": "false", "parameters": [{"name": "GAIN", "type": "unsigned", "eq": 0}]});
    let config = json!([unfit, component, {"generic": "rtl/scale.v", "dependencies": ["scale"]}]);
    let project = Project::new(design).with("ip/config.json", &config.to_string());
    project
        .with("ip/rtl/blend.v", BLEND)
        .with("ip/rtl/scale.v", SCALE)
        .data(json!({"x": 5, "y": 4}), json!({"out0": 34}))
}

#[test]
fn users_verilog_is_simulated_with_the_rest() {
    let project = project(DESIGN, json!({}));
    for stalls in ["", "--stall 3"] {
        assert!(project.cycles(&format!("sim --rtl-config ip/config.json --check-protocol {stalls}")) > 9);
    }
    project.refuses(
        "run design.mlir --rtl-config ip/config.json --inputs in.json",
        &["`first`", "handloom sim"],
    );
}

#[test]
fn the_files_are_copied_and_the_built_ir_needs_no_configuration() {
    let project = project(DESIGN, json!({}))
        .with("ip/rtl/scale.v", &format!("\u{feff}{}", SCALE.replace('\n', "\r\n")));
    let rtl = project.rtl("--rtl-config ip/config.json");
    assert_eq!([&rtl["blend.sv"], &rtl["scale.sv"]], [BLEND, SCALE]);
    assert!(rtl["top.sv"].contains(r#"blend_core #(.GAIN(2), .MODE("sub"), .W(8)) second ("#));
}

#[test]
fn ports_may_stay_flat_and_parameters_may_name_files() {
    let parameters = json!([{"name": "GAIN", "type": "unsigned", "generic": false}]);
    let changes = json!({"io-kind": "flat", "generic": "rtl/by$GAIN.sv", "module-name": null, "parameters": parameters});
    let project =
        project(DESIGN, changes).with("ip/rtl/by2.sv", "// two\n").with("ip/rtl/by3.sv", "// three\n");
    let rtl = project.rtl("--rtl-config ip/config.json");
    assert!(rtl["top.sv"].contains("by3 first (") && rtl["top.sv"].contains(".p_ins_1_rdy("));
    assert_eq!(rtl["by2.sv"], "// two\n");
}

#[test]
fn a_string_parameter_stays_a_string() {
    let rtl =
        project(&DESIGN.replace("\"sub\"", r#""a\22)\0A`""#), json!({})).rtl("--rtl-config ip/config.json");
    assert!(rtl["top.sv"].contains(r#".MODE("a\042\051\012\140")"#));
}

#[test]
fn what_cannot_be_bound_is_refused() {
    for (changes, cause) in [
        (json!({"generic": null, "generator": "true"}), "`generator`, which is never run"),
        (json!({"hdl": "vhdl"}), "VHDL"),
        (json!({"generic": "rtl/blend.vhd", "hdl": null}), "VHDL"),
        (json!({"generic": "$DYNAMATIC/blend.v"}), "names none of the component's parameters"),
        (json!({"parameters": [{"name": "DEPTH", "type": "unsigned"}]}), "no fitting `DEPTH`"),
        (json!({"parameters": [{"name": "GAIN", "type": "unsigned", "below": 2}]}), "constraint `below`"),
        (json!({"dependencies": ["absent"]}), "dependency `absent`"),
        (json!({"module-name": "a b"}), "`a b` is no Verilog identifier"),
        (json!({"module-name": "top__fork2"}), "kept for the design's own modules"),
        (json!({"io-map": [{"*": "same"}]}), "the port `same"),
    ] {
        project(DESIGN, changes).refuses(COMPILE, &["instance `first`", cause]);
    }
    project(DESIGN, json!({"generic": "rtl/absent.v"})).refuses(COMPILE, &["cannot read ip/rtl/absent.v"]);
    project(DESIGN, json!({"generic": "Top.v"}))
        .with("ip/Top.v", "")
        .refuses(COMPILE, &["cannot be called `Top`"]);
    project(DESIGN, json!({"generic": "scale.v"}))
        .with("ip/scale.v", "")
        .refuses(COMPILE, &["two different files"]);
    project(DESIGN, json!({})).with("ip/config.json", "[{").refuses(COMPILE, &["config.json", "line 1"]);
    Project::new(DESIGN).refuses("compile design.mlir -o out", &["`__blend` has no RTL", "--rtl-config"]);
}

#[test]
fn built_ir_that_was_edited_is_checked_again() {
    let project = project(DESIGN, json!({}));
    project.says(COMPILE);
    let built = project.says("opt out/top.mlir");
    for (from, to, cause) in [
        ("{blend = ", "{\"../blend\" = ", "cannot be called `../blend`"),
        ("p_clk = [\"clk\"], ", "", "leaves ports unconnected"),
        ("[\"clk\"]", "[\"rst\"]", "is malformed"),
    ] {
        Project::new(&built.replace(from, to)).refuses("compile design.mlir -o out", &[cause]);
    }
}

#[test]
fn a_broken_protocol_is_reported_by_op_name() {
    for (from, to, deed) in [
        (" || p_out_valid && !p_out_rdy", "", "withdrew"),
        ("    if (p_ins_rdy[0])", "    if (!p_ins_rdy[0]) p_out_d <= p_out_d + 1; else", "changed"),
    ] {
        project(DESIGN, json!({})).with("ip/rtl/blend.v", &BLEND.replace(from, to)).refuses(
            "sim design.mlir --rtl-config ip/config.json --inputs in.json --check-protocol --max-cycles 99",
            &[&format!("instance `first` {deed} a token in cycle 3, before instance `second` took it")],
        );
    }
}
