use std::path::Path;
use std::sync::Arc;

use handloom::diagnostic::Result;
use handloom::dialect::buffer::BufferOp;
use handloom::ir::{Module, Op};
use handloom::mlir;
use handloom::netlist::Netlist;
use handloom::passes::{self, BUILDABLE, CUT_LOOPS, Context, MATERIALIZE, NAME_ALL, SET_LATENCIES};
use handloom::sim::{Call, Ending, Settings, Values, interpreter};
use handloom::throughput::{Limit, predict};
use handloom::timing::{Device, Timing};

use crate::random_loops::program;
use crate::{assert_has, function, parse, refusal};

const PREFIX_SUM: &str = include_str!("../../examples/prefix_sum/prefix_sum.mlir");

/// A device of round figures, so that the tests do not change when the built-in ones are measured again.
fn context(period: Option<f64>) -> Context {
    let text = r#"{"version": 1, "name": "round", "origin": "made up", "clock_to_output": 0.2, "setup": 0.2,
        "default": {"delays": {"data": 0.3, "valid": 0.2, "ready": 0.2, "valid_to_ready": 0.2, "data_to_valid": 0.2,
            "data_to_ready": 0.2}},
        "units": {"register": {"delays": {"ready": 0.2}}, "constant source sink br": {},
            "addi subi cmpi": {"delays": {"data": 2, "valid": 0.2, "ready": 0.2, "valid_to_ready": 0.2}},
            "muli": {"delays": {"data": 7}, "pipelines": {"16": {"0": [0, 0, 0], "2": [0, 4, 0], "4": [0, 2, 0]}}}}}"#;
    let device = Device::parse(&handloom::diagnostic::Source::new("round.json", text)).unwrap();
    Context { device: Arc::new(device), period, ..Context::default() }
}

fn try_build(text: &str, context: &Context) -> Result<Module> {
    let mut module = parse(text);
    passes::run(&mut module, BUILDABLE, context).map(|()| module)
}

fn build(text: &str, period: f64) -> Module {
    try_build(text, &context(Some(period))).unwrap()
}

/// With a register and a skid slot after each merge of a loop, and nothing more.
fn unplaced(text: &str) -> Module {
    let mut module = parse(text);
    passes::run(&mut module, &[NAME_ALL, MATERIALIZE, SET_LATENCIES, CUT_LOOPS], &Context::default())
        .unwrap();
    module
}

fn netlist(module: &Module) -> Netlist<'_> {
    Netlist::checked(module, module.top(None).unwrap()).unwrap()
}

fn period(module: &Module) -> f64 {
    Timing::new(&netlist(module), &context(None).device).unwrap().period()
}

/// The cycles and outputs of these calls of a random program.
fn run(module: &Module, trips: &[u64], stall: Option<u32>) -> (u64, Vec<Values>) {
    let expected = Values::none(module.func(module.top(None).unwrap()));
    let call = |&trips: &u64| Call {
        arguments: vec![vec![trips.into()], vec![77.into()], vec![]],
        expected: expected.clone(),
    };
    let calls: Vec<_> = trips.iter().map(call).collect();
    let outcome =
        interpreter::run(&netlist(module), &calls, Settings { stall, ..Settings::default() }).unwrap();
    assert_eq!(outcome.ending, Ending::Finished, "{}", mlir::print(module));
    (outcome.cycles, outcome.outputs)
}

/// The buffers directly before an operand, the nearest first.
fn buffers_before<'m>(module: &'m Module, op: &str, operand: usize) -> Vec<Op<'m>> {
    let buffer = |value| module.producer(value).filter(|op| op.is::<BufferOp>());
    std::iter::successors(buffer(module.op_named(op).unwrap().operand(operand)), |op| buffer(op.operand(0)))
        .collect()
}

fn slots(buffers: &[Op<'_>]) -> u32 {
    buffers.iter().map(|buffer| buffer.shape().capacity).sum()
}

#[test]
fn any_period_is_met_and_changes_no_result() {
    for seed in 0..24 {
        let text = program(seed, 2);
        let expected = run(&build(&text, 1000.0), &[3, 1, 4], None).1;
        for target in [Some(3.5), Some(6.0), Some(500.0), None] {
            let module = try_build(&text, &context(target)).unwrap();
            let promised = passes::placed_period(module.func(module.top(None).unwrap())).unwrap();
            assert!(period(&module) <= promised + 1e-9, "seed {seed}: {} for {target:?}", period(&module));
            assert_eq!(run(&module, &[3, 1, 4], Some(seed as u32)).1, expected, "seed {seed}, {target:?}");
        }
    }
}

#[test]
fn a_period_that_cannot_be_met_still_gives_a_working_circuit() {
    let text = program(1, 1);
    let module = build(&text, 0.01);
    assert!(period(&module) < 3.5);
    assert_eq!(run(&module, &[3], Some(1)).1, run(&unplaced(&text), &[3], None).1);
}

#[test]
fn predicted_intervals_are_the_simulated_ones() {
    for seed in 0..40 {
        let text = program(seed, 0);
        for module in [unplaced(&text), build(&text, 3.5), build(&text, 6.0), build(&text, 50.0)] {
            let loops = predict(&netlist(&module));
            let Some(predicted) = loops[0].slowest.interval.map(|interval| interval.value()) else {
                assert!(
                    passes::placed_period(module.func(module.top(None).unwrap())).is_none(),
                    "seed {seed}"
                );
                continue;
            };
            let [short, long] = [120, 240].map(|trips| run(&module, &[trips], None).0);
            let seen = (1, long - short);
            assert_eq!((loops.len(), (120.0 * predicted).round() as u64), seen, "{}", mlir::print(&module));
        }
    }
}

#[test]
fn no_placed_loop_lacks_slots() {
    for (seed, target) in (0..40).zip([3.5, 6.0, 50.0].into_iter().cycle()) {
        let limit = predict(&netlist(&build(&program(seed, 0), target))).remove(0).slowest.limit;
        assert!(matches!(limit, Limit::FullRate | Limit::Recurrence(_)), "seed {seed}: {limit:?}");
    }
}

#[test]
fn a_recurrence_gets_the_fewest_registers_that_the_period_allows() {
    let adders: String = (0..6).map(|at| format!("%a{} = addi %a{at}, %a{at} : <i8>\n", at + 1)).collect();
    let text = function(&format!(
        "%a0 = merge %x, %again : <i8>\n{adders}%more = trunci %a6 : <i8> to <i1>
        %again, %out = cond_br %more, %a6 : <i1>, <i8>\nend %out : <i8>"
    ));
    let interval = |target| predict(&netlist(&build(&text, target)))[0].slowest.interval.unwrap().value();
    assert_eq!([20.0, 10.0, 7.0].map(interval), [1.0, 2.0, 3.0]);
}

#[test]
fn loads_that_share_a_port_are_named_as_the_limit() {
    let text = PREFIX_SUM
        .replace("%word, %terms_end", "%word, %word2, %terms_end")
        .replace("(%read_at)", "(%read_at, %read_at2)")
        .replace("(!handshake.channel<i3>) -> !handshake.channel<i32>", "(<i3>, <i3>) -> (<i32>, <i32>)")
        .replace(
            "%sum = addi %total, %term",
            "%read_at2, %term2 = load [%next] %word2 : <i3>, <i32>, <i3>, <i32>
            %both = xori %term, %term2 : <i32>\n%sum = addi %total, %both",
        );
    let module = build(&text, 30.0);
    let netlist = netlist(&module);
    let pace = predict(&netlist).remove(0).slowest;
    assert_eq!(pace.interval.unwrap().value(), 2.0);
    assert!(matches!(pace.limit, Limit::ReadPort(node, 2) if netlist.name(node) == "terms_memory"));
}

#[test]
fn the_least_latency_that_meets_the_period_is_chosen() {
    let text = function("%a = muli %x, %x : <i8>\n%b = muli %a, %a {latency = 3} : <i8>\nend %b : <i8>");
    let latencies =
        |target| ["muli0", "muli1"].map(|name| build(&text, target).op_named(name).unwrap().shape().latency);
    assert_eq!([10.0, 5.0, 3.0, 1.0].map(latencies), [[0, 3], [2, 3], [4, 3], [4, 3]]);
}

#[test]
fn slack_goes_on_the_narrow_side_of_an_extension() {
    let module = build(
        &function(
            "%p = muli %x, %x {latency = 6} : <i8>\n%bit = trunci %x : <i8> to <i1>
            %wide = extui %bit : <i1> to <i8>\n%y = xori %p, %wide : <i8>\nend %y : <i8>",
        ),
        10.0,
    );
    assert_eq!([("extui0", 0), ("xori0", 1)].map(|(op, at)| slots(&buffers_before(&module, op, at))), [6, 0]);
}

#[test]
fn nothing_comes_between_control_and_its_count() {
    for target in [0.01, 3.0, 30.0] {
        let module = build(PREFIX_SUM, target);
        assert_eq!(slots(&buffers_before(&module, "one_store", 0)), 0);
        assert_eq!(slots(&buffers_before(&module, "sums_memory", 2)), 0);
    }
}

#[test]
fn the_arms_of_a_merge_of_data_stay_in_step() {
    let text = function(
        "%c = trunci %x : <i8> to <i1>\n%t, %f = cond_br %c, %x : <i1>, <i8>
        %a = addi %t, %t : <i8>\n%b = addi %a, %a : <i8>\n%y = merge %b, %f : <i8>\nend %y : <i8>",
    );
    let module = build(&text, 3.0);
    for (op, operand) in [("addi0", 0), ("addi0_fork", 0), ("addi1", 0), ("merge0", 0), ("merge0", 1)] {
        assert_eq!(slots(&buffers_before(&module, op, operand)), 0, "{op}");
    }
}

fn constrained(properties: &str) -> String {
    function(&format!(
        "%a = addi %x, %x : <i8>\n%b = noti %a {{handshake.bufProps = #handshake<bufProps{{{properties}}}>}} : <i8>
        end %b : <i8>"
    ))
}

#[test]
fn buffering_properties_are_respected() {
    // The transparent slots and the opaque ones.
    let found = |properties: &str, target| {
        let module = build(&constrained(properties), target);
        let buffers = buffers_before(&module, "noti0", 0).into_iter();
        let (transparent, opaque): (Vec<_>, Vec<_>) = buffers.partition(|buffer| buffer.shape().latency == 0);
        [slots(&transparent), slots(&opaque)]
    };
    assert_eq!(found(r#""0": [2,inf], [3,inf], 0, 0.0, 0.0, 0.0"#, 50.0), [2, 3]);
    assert_eq!(found(r#""0": [0,1], [0,inf], 4, 0.0, 0.0, 0.0"#, 50.0), [1, 3]);
    assert_eq!(found(r#""0": [0,0], [0,0], 0, 0.0, 0.0, 0.0"#, 0.01), [0, 0]);
    assert_eq!(found(r#""0": [0,0], [0,inf], 0, 0.0, 0.0, 0.0"#, 50.0), [0, 0]);
    assert_eq!(found(r#""0": [0,0], [0,inf], 0, 0.0, 0.0, 6.0e+01"#, 50.0), [0, 1]);
}

#[test]
fn impossible_buffering_properties_are_refused() {
    for (properties, cause) in [
        (r#""0": [2,1], [0,inf], 0, 0.0, 0.0, 0.0"#, "minimum above its maximum"),
        (r#""0": [0,inf], [99999,inf], 0, 0.0, 0.0, 0.0"#, "limit of 1024"),
        (r#""1": [0,1], [0,inf], 0, 0.0, 0.0, 0.0"#, "names no operand"),
        (r#""0": [0,1]"#, "is not of the form"),
    ] {
        assert_has(&refusal(try_build(&constrained(properties), &context(None))), &["noti0", cause]);
    }
}

#[test]
fn what_was_placed_builds_again_unchanged_even_without_buffers() {
    let bare = function("%a = addi %x, %x : <i8>\n%b = muli %a, %a : <i8>\nend %b : <i8>");
    assert!(!build(&bare, 50.0).ops().any(Op::is::<BufferOp>));
    for text in [bare, program(3, 2)] {
        let placed = mlir::print(&build(&text, 50.0));
        assert_eq!(mlir::print(&build(&text, 50.0)), placed);
        let other_device =
            Context { device: Arc::new(Device::load(Path::new("ice40")).unwrap()), ..Context::default() };
        assert_eq!(mlir::print(&try_build(&placed, &other_device).unwrap()), placed);
    }
}

#[test]
fn buffers_are_placed_anew_only_when_asked() {
    let text = program(5, 1);
    let buffered = mlir::print(&unplaced(&text));
    assert_eq!(mlir::print(&build(&buffered, 3.5)), buffered);
    let anew = try_build(&buffered, &Context { rebuffer: true, ..context(Some(3.5)) }).unwrap();
    assert!(period(&anew) <= 3.5);
    assert_eq!(run(&anew, &[4], Some(1)).1, run(&parse(&buffered), &[4], None).1);
}

#[test]
fn placing_anew_keeps_a_fifo_that_unequal_rates_may_need() {
    let mut text = function(
        "%c = trunci %x : <i8> to <i1>\n%some, %rest = cond_br %c, %x : <i1>, <i8>
        %old = buffer %x, bufferType = FIFO_BREAK_DV, numSlots = 9, dvLatency = 1 {handshake.name = \"history\"} : <i8>
        %y = addi %some, %old : <i8>\nend %y : <i8>",
    );
    for _ in 0..2 {
        let module = try_build(&text, &Context { rebuffer: true, ..context(Some(5.0)) }).unwrap();
        assert_eq!(module.op_named("history").unwrap().shape().capacity, 9);
        text = mlir::print(&module);
    }
}

#[test]
fn the_copies_of_a_function_share_buffers_that_suit_them_all() {
    let text = "handshake.func @twice(%x: !handshake.channel<i8>) -> !handshake.channel<i8> {
            %y = addi %x, %x : <i8>\nend %y : <i8>\n}\n"
        .to_owned()
        + &function(
            "%a = instance @twice(%x) : (<i8>) -> <i8>\n%b = instance @twice(%a) : (<i8>) -> <i8>
            %c = instance @twice(%b) : (<i8>) -> <i8>\nend %c : <i8>",
        );
    assert!(period(&build(&text, 3.5)) <= 3.5);
}
