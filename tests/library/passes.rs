use handloom::ir::Module;
use handloom::mlir;
use handloom::netlist::Netlist;
use handloom::passes::{self, CUT_LOOPS, MATERIALIZE, NAME_ALL, SET_LATENCIES};
use handloom::sim::{Call, Ending, Settings, Values, interpreter};

use crate::{assert_has, function, op_names, parse};

fn buildable(text: &str) -> Module {
    let mut module = parse(text);
    passes::run(&mut module, &[NAME_ALL, MATERIALIZE, SET_LATENCIES, CUT_LOOPS], &Default::default())
        .unwrap();
    module
}

/// `do x += x while (x > 0)`, with these ops between the merge, `%m`, and its user, `%b`.
fn doubling_loop(buffers: &str) -> String {
    function(&format!(
        "%m = merge %x, %again : <i8>\n{buffers}\n%sum = addi %b, %b : <i8>
        %s = source : <>\n%zero = constant %s {{value = 0 : i8}} : <>, <i8>\n%more = cmpi sgt, %sum, %zero : <i8>
        %again, %out = cond_br %more, %sum : <i1>, <i8>\nend %out : <i8>"
    ))
}

fn added_buffers(module: &Module) -> Vec<&str> {
    op_names(module).into_iter().filter(|name| name.ends_with("_reg") || name.ends_with("_skid")).collect()
}

fn result_for(module: &Module, x: u64) -> u64 {
    let top = module.top(None).unwrap();
    let call = Call { arguments: vec![vec![x.into()]], expected: Values::none(module.func(top)) };
    let outcome =
        interpreter::run(&Netlist::checked(module, top).unwrap(), &[call], Settings::default()).unwrap();
    assert_eq!(outcome.ending, Ending::Finished);
    outcome.outputs[0].results[0].as_ref().unwrap()[0].low()
}

#[test]
fn forks_and_sinks_are_named_after_their_producers() {
    let module = buildable(&function(
        "%c = trunci %x : <i8> to <i1>\n%t, %f = cond_br %c, %x : <i1>, <i8>\nend %t : <i8>",
    ));
    assert_eq!(op_names(&module), ["trunci0", "cond_br0", "end0", "f_x_fork", "cond_br0_falseOut_sink"]);
}

#[test]
fn only_a_missing_latency_is_set() {
    let module =
        buildable(&function("%a = muli %x, %x : <i8>\n%b = muli %a, %a {latency = 1} : <i8>\nend %b : <i8>"));
    let latencies = ["muli0", "muli1"].map(|name| module.op_named(name).unwrap().shape().latency);
    assert_eq!(latencies, [4, 1]);
}

#[test]
fn a_loop_gains_only_the_buffers_that_it_lacks() {
    let register = "buffer %m, bufferType = ONE_SLOT_BREAK_DV, numSlots = 1, dvLatency = 1 : <i8>";
    let skid = |from| {
        format!("%b = buffer {from}, bufferType = ONE_SLOT_BREAK_R, numSlots = 1, dvLatency = 0 : <i8>")
    };
    let cases = [
        ("%b = br %m : <i8>".to_owned(), &["merge0_reg", "merge0_reg_skid"][..]),
        (format!("%b = {register}"), &["merge0_skid"]),
        (skid("%m"), &["merge0_reg"]),
        (format!("%r = {register}\n{}", skid("%r")), &[]),
    ];
    for (buffers, expected) in cases {
        let module = buildable(&doubling_loop(&buffers));
        assert_eq!(added_buffers(&module), expected);
        assert_eq!(result_for(&module, 3), 192);
    }
}

#[test]
fn a_loop_from_ready_to_valid_is_cut() {
    let module =
        buildable(&function("%c:2 = lazy_fork [2] %x : <i8>\n%y = addi %c#0, %c#1 : <i8>\nend %y : <i8>"));
    assert_has(&added_buffers(&module).join(" "), &["lazy_fork0_outs_0_skid", "lazy_fork0_outs_1_skid"]);
    assert_eq!(result_for(&module, 21), 42);
}

#[test]
fn buildable_ir_is_left_as_it_is() {
    let once = mlir::print(&buildable(include_str!("../../examples/prefix_sum/prefix_sum.mlir")));
    assert_eq!(mlir::print(&buildable(&once)), once);
}
