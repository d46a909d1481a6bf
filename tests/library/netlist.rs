use handloom::dialect::steering::BrOp;
use handloom::flow::Design;
use handloom::ir::{Module, NewOp, OpHandle, Type, Use};
use handloom::netlist::Netlist;

use crate::{assert_has, function, parse, refusal};

fn named(body: &str) -> Module {
    let mut module = parse(&function(body));
    module.name_all();
    module
}

fn refused(module: &Module) -> String {
    refusal(Netlist::checked(module, module.top(None).unwrap()))
}

#[test]
fn units_and_ports_are_nodes_and_channels_are_edges() {
    let module = named("%c:2 = fork [2] %x : <i8>\n%y = addi %c#0, %c#1 : <i8>\nend %y : <i8>");
    let netlist = Netlist::checked(&module, module.top(None).unwrap()).unwrap();
    let ends = |channel| <[_; 2]>::from(netlist.ends(channel)).map(|node| netlist.name(node)).join(">");
    let channels: Vec<_> = netlist.graph().edge_indices().map(ends).collect();
    assert_eq!(channels, ["x>fork0", "fork0>addi0", "fork0>addi0", "addi0>out0"]);
}

#[test]
fn a_port_has_one_driver_and_one_reader() {
    let error =
        refused(&named("%y = addi %x, %x : <i8>\n%z = noti %y : <i8>\n%s = source : <>\nend %z : <i8>"));
    assert_has(
        &error,
        &[
            "addi `addi0`: operand `rhs` has another consumer",
            "source `source0`: result `outs` has no consumer",
        ],
    );
}

#[test]
fn widths_must_match() {
    let mut module = named("end %x : <i8>");
    let end = module.op_named("end0").unwrap();
    let (at, func, x) = (Use { op: end.id(), operand: 0 }, end.func(), end.operand(0));
    let wider: BrOp = module.add(func, NewOp::new([x], [Type::int(9)])).unwrap();
    module.set_operand(at, module.op(wider.id()).result(0));
    assert_has(&refused(&module), &["end `end0`", "does not have the width"]);
}

#[test]
fn a_combinational_loop_is_refused_with_its_ops() {
    let error = refused(&named("%m = merge %x, %c#0 : <i8>\n%c:2 = fork [2] %m : <i8>\nend %c#1 : <i8>"));
    assert_has(&error, &["combinational loop", "merge `merge0`", "fork `fork0`"]);
}

#[test]
fn a_bare_wire_is_no_result() {
    let text = "handshake.func @f() -> i8 { %c = sync.literal () {value = 3 : i8} : () -> i8 end %c : i8 }";
    assert_has(&refused(&parse(text)), &["is no channel, and so cannot be a result"]);
}

#[test]
fn a_hierarchy_without_ports_has_a_limit_too() {
    let level = |at| {
        format!(
            "handshake.func @f{at}() {{\n{}end }}\n",
            format!("instance @f{}() : () -> ()\n", at + 1).repeat(2)
        )
    };
    let text = (0..40).map(level).collect::<String>() + "handshake.func @f40() { end }";
    assert_has(&refused(&parse(&text)), &["over the limit"]);
}

#[test]
fn a_design_whose_module_is_replaced_is_lowered_anew() {
    let design = |operands: &str| {
        let body = format!("%c:2 = fork [2] %x : <i8>\n%y = subi {operands} : <i8>\nend %y : <i8>");
        Design::new(named(&body), &Default::default()).unwrap()
    };
    let values = |design: &Design| {
        design.netlist().unwrap().graph().edge_weights().map(|channel| channel.value).collect::<Vec<_>>()
    };
    let (mut first, second) = (design("%c#0, %c#1"), design("%c#1, %c#0"));
    first.module = second.module.clone();
    assert_eq!(values(&first), values(&second));
}
