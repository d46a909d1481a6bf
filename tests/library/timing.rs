use std::sync::Arc;

use handloom::diagnostic::{Result, Source};
use handloom::flow::{Design, Options};
use handloom::ir::Module;
use handloom::mlir;
use handloom::timing::{AnnotationFile, Annotations, Applied, Device, Leg, Timing};

use crate::{assert_has, function, parse, refusal};

/// Round figures, so that a path can be added up by eye.
pub const DEVICE: &str = r#"{
  "version": 1, "name": "round", "clock_to_output": 0.5, "setup": 0.25,
  "default": {"delays": {"data": 7}},
  "units": {
    "register end source constant": {},
    "fork": {"delays": {"ready": 0.5}, "per_doubling": {"ready": 0.25}},
    "addi noti xori": {"delays": {"data": {"4": 1, "12": 3}, "valid": 0.25, "ready": 0.25}},
    "addi_k": {"delays": {"data": 0.5}},
    "muli": {"delays": {"data": 6}, "pipelines": {"16": {"0": [0, 0, 0], "2": [1, 4, 0.5]}}},
    "divui": {"steps": {"count": {"1": 3, "2": 4}, "delay": 2, "ends_in_register": true}}
  }
}"#;

pub fn device(text: &str) -> Result<Device> {
    Device::parse(&Source::new("device.json", text))
}

pub fn register(result: &str, operand: &str) -> String {
    format!(
        "%{result} = buffer %{operand}, bufferType = ONE_SLOT_BREAK_DV, numSlots = 1, dvLatency = 1 \
         {{handshake.name = \"{result}\"}} : <i8>\n"
    )
}

/// first -> flip -> sum -> last, where `sum` also reads `first`.
pub fn circuit(sum: &str) -> Module {
    let middle = format!(
        "%flip = noti %first {{handshake.name = \"flip\"}} : <i8>\n\
         %sum = addi %flip, %first {{handshake.name = \"{sum}\"}} : <i8>\n"
    );
    parse(&function(
        &[register("first", "x"), middle, register("last", "sum"), "end %last : <i8>".into()].concat(),
    ))
}

pub fn built(module: Module, model: &str) -> Design {
    let mut design = Design::new(module, &Options::default()).unwrap();
    design.context.device = Arc::new(device(model).unwrap());
    design
}

/// The period, and the steps of the worst path that take time.
pub fn worst(design: &Design) -> (f64, Vec<String>) {
    let netlist = design.netlist().unwrap();
    let timing = Timing::new(&netlist, &design.context.device).unwrap();
    let steps = timing.worst_paths(1).remove(0).steps.into_iter().filter(|step| step.delay > 0.0);
    (timing.period(), steps.map(|step| format!("{} {}", netlist.name(step.node), step.leg)).collect())
}

fn apply(text: &str, module: &mut Module) -> Result<Applied> {
    match AnnotationFile::parse(&Source::new("notes.json", text))? {
        AnnotationFile::Figures(figures) => figures.apply(module),
        AnnotationFile::Rules(rules) => rules.apply(module),
        AnnotationFile::Report(_) => panic!("it is no report"),
    }
}

#[test]
fn the_worst_path_is_the_sum_of_its_legs() {
    let (period, steps) = worst(&built(circuit("sum"), DEVICE));
    assert_eq!(period, 0.5 + 2.0 + 2.0 + 0.25);
    assert_eq!(steps, ["first register_to_data", "flip data", "sum data", "last data_to_register"]);
}

#[test]
fn ready_paths_count() {
    let (period, steps) =
        worst(&built(circuit("sum"), &DEVICE.replace(r#"0.25, "ready": 0.25"#, r#"0.25, "ready": 3"#)));
    assert_eq!(period, 0.5 + 3.0 + 3.0 + 0.5 + 0.25);
    assert_eq!(steps[1..4], ["sum ready", "flip ready", "first_fork ready"]);
}

#[test]
fn memory_ports_count() {
    let slow = DEVICE.replace(r#""addi_k""#, r#""mem_controller": {"delays": {"data": 500}}, "addi_k""#);
    let (_, steps) = worst(&built(parse(include_str!("../../examples/prefix_sum/prefix_sum.mlir")), &slow));
    assert_eq!(steps[..2], ["terms register_to_data", "terms_memory data"]);
}

#[test]
fn a_pipeline_has_variants_and_an_unlisted_op_has_the_default() {
    let module = parse(&function(
        "%a = muli %x, %x : <i8>\n%b = divui %a, %x : <i8>\n%c = ori %b, %x : <i8>\nend %c : <i8>",
    ));
    let (device, ops) = (device(DEVICE).unwrap(), module.ops().collect::<Vec<_>>());
    let variants = |op| device.variants(op).iter().map(|it| (it.latency, it.period)).collect::<Vec<_>>();
    assert_eq!(variants(ops[0]), [(0, 6.75), (2, 4.75)]);
    assert_eq!(variants(ops[1]), [(1, 20.75), (2, 10.75), (3, 8.75), (4, 6.75), (5, 4.75), (10, 2.75)]);
    assert_eq!((variants(ops[2]), device.delays(ops[2])[Leg::DATA]), (vec![], 7.0));
}

#[test]
fn the_built_in_devices_are_slower_for_wider_adders() {
    let module = parse(
        "handshake.func @f(%a: <i8>, %b: <i64>) -> (<i8>, <i64>) {
        %c = addi %a, %a : <i8>
        %d = addi %b, %b : <i64>
        end %c, %d : <i8>, <i64> }",
    );
    for name in ["xc7", "ecp5", "ice40"] {
        let device = Device::load(name.as_ref()).unwrap();
        let delays: Vec<_> = module.ops().map(|op| device.delays(op)[Leg::DATA]).collect();
        assert!(0.0 < delays[0] && delays[0] < delays[1] && device.origin().contains("estimated"), "{name}");
    }
}

#[test]
fn dynamatics_model_is_read_by_steps_of_width() {
    let port = r#"{"delay": {"data": {"64": 0}, "valid": {"1": 0}, "ready": {"1": 0}}}"#;
    let entry = |latency| {
        let delay = r#"{"data": {"4": 1, "16": 1.5}, "valid": {"1": 0.1}, "ready": {"1": 0.2}, "VR": 0.3}"#;
        format!(
            r#"{{"latency": {{"0": {{"64": {latency}}}}}, "delay": {delay}, "inport": {port}, "outport": {port}}}"#
        )
    };
    let (add, multiply) = (entry(r#"{"0.0": 0}"#), entry(r#"{"2.0": 3.0, "5.5": 1.0}"#));
    let text = format!(r#"{{"handshake.addi": {add}, "handshake.muli": {multiply}}}"#);
    // `end` is not listed, and counts as an adder.
    assert_eq!(worst(&built(circuit("sum"), &text)).0, 1.5 + 1.5);
    let module = parse(&function("%a = muli %x, %x : <i8>\nend %a : <i8>"));
    let variants = device(&text).unwrap().variants(module.ops().next().unwrap());
    assert_eq!(variants.iter().map(|it| (it.latency, it.period)).collect::<Vec<_>>(), [(1, 5.5), (3, 2.0)]);
}

#[test]
fn a_faulty_device_is_refused_with_its_place() {
    for (from, to, cause) in [
        (r#""version": 1"#, r#""version": 2"#, "format version 2"),
        (r#""data": 7"#, r#""data": -7"#, "device.json:3:"),
        (r#""data": 7"#, r#""dada": 7"#, "is none of data, valid"),
        (r#""data": 7"#, r#""data": {}"#, "an object from widths"),
    ] {
        assert_has(&refusal(device(&DEVICE.replace(from, to))), &[cause]);
    }
}

#[test]
fn annotations_survive_printing_and_passes_and_override_the_model() {
    let mut module = circuit("sum");
    apply(
        r#"{"version": 1, "ops": {"sum": {"delays": {"data": 9}, "profile": {"stalls": 3}}}}"#,
        &mut module,
    )
    .unwrap();
    let design = built(parse(&mlir::print(&module)), DEVICE);
    assert_eq!(worst(&design).0, 0.5 + 2.0 + 9.0 + 0.25);
    assert!(design.module.op_named("sum").unwrap().attr(Annotations::PROFILE).is_some());
}

#[test]
fn delays_hold_only_at_the_latency_that_was_measured() {
    let mut module = parse(&function("%a = muli %x, %x {handshake.name = \"m\"} : <i8>\nend %a : <i8>"));
    apply(
        r#"{"version": 1, "ops": {"m": {"latency": 0, "delays": {"data": 1, "internal": 99}}}}"#,
        &mut module,
    )
    .unwrap();
    let variants = device(DEVICE).unwrap().variants(module.op_named("m").unwrap());
    assert_eq!((variants[0].period, variants[1].period), (1.75, 4.75));
}

#[test]
fn after_an_edit_the_entries_that_fit_apply_and_the_rest_are_listed() {
    let text = r#"{"version": 1, "design": "f", "ops": {
        "flip": {"kind": "noti", "width": 8, "delays": {"data": 1}}, "gone": {"delays": {"data": 50}},
        "last": {"kind": "buffer", "width": 9, "delays": {"data": 50}}, "sum": {"kind": "subi", "delays": {"data": 50}}}}"#;
    let mut module = circuit("sum");
    let applied = apply(text, &mut module).unwrap();
    let stale: Vec<_> = applied.stale.iter().map(|entry| entry.0.as_str()).collect();
    assert_eq!((applied.entries, stale), (1, vec!["gone", "last", "sum"]));
    assert_has(&refusal(apply(&text.replace("\"f\"", "\"g\""), &mut module)), &["another design, `g`"]);
    assert_eq!(worst(&built(module, DEVICE)).0, 0.5 + 1.0 + 2.0 + 0.25);
}

#[test]
fn a_delay_attribute_that_would_be_passed_over_is_refused() {
    for delays in ["3", "{data = 3}", "{date = 3.0}", "{data = -3.0}"] {
        let module =
            parse(&function(&format!("%a = noti %x {{handloom.delays = {delays}}} : <i8>\nend %a : <i8>")));
        assert_has(&refusal(Design::new(module, &Options::default())), &["noti", "`handloom.delays`"]);
    }
}

#[test]
fn dynamatics_rules_replace_one_operands_entry_and_offer_near_names() {
    let rule = |op: &str, operand: u32, data: &str| {
        format!(
            r#"{{"operations": [], "operands": [{{"operation-name": "{op}", "operand-idx": {operand},
                "attribute-type": "buffering-properties", "attribute-data": {{{data}}}}}]}}"#
        )
    };
    let mut module = circuit("sum");
    for (operand, data) in
        [(0, r#""minimum-slots": 5"#), (1, r#""maximum-trans": 0"#), (0, r#""minimum-opaque": 2"#)]
    {
        apply(&rule("sum", operand, data), &mut module).unwrap();
    }
    let printed = mlir::print(&parse(&mlir::print(&module)));
    assert_has(&printed, &[r#"bufProps{"0": [0,inf], [2,inf], 0, "#, r#", "1": [0,0], [0,inf], 0, "#]);
    assert_has(
        &refusal(apply(&rule("smu", 0, ""), &mut module)),
        &["`smu`: there is no such op", "names are `sum`"],
    );
    assert_has(&refusal(apply(&rule("sum", 2, ""), &mut module)), &["none numbered 2"]);
    assert_has(
        &refusal(apply(&rule("sum", 0, r#""minimum": 1"#), &mut module)),
        &["unknown field `minimum`"],
    );
}
