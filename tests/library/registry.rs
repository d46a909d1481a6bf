use std::sync::Arc;

use handloom::diagnostic::Source;
use handloom::dialect::steering::ForkOp;
use handloom::ir::contract::{Class, OpDef, Port};
use handloom::ir::{Module, NewOp, Registry};
use handloom::{dialect, mlir, op_handle};

use crate::{assert_has, function, refusal, try_parse};

macro_rules! wire_op {
    ($handle:ident, $name:literal, $syntax:literal) => {
        op_handle!($handle);

        impl OpDef for $handle {
            const NAME: &'static str = $name;
            const SYNTAX: &'static [&'static str] = &[$syntax];
            const OPERANDS: &'static [Port<'static>] = &[Port::new("ins", Class::Token)];
            const RESULTS: &'static [Port<'static>] = &[Port::new("outs", Class::Token)];
        }
    };
}

wire_op!(TapOp, "lab.tap", "on {%0}{attrs} : {type %0 ^0}");
wire_op!(FalseForkOp, "handshake.fork", "{%0}{attrs} : {type %0 ^0}");
wire_op!(MisspeltOp, "lab.misspelt", "{%0}{atrs}");

#[test]
fn registering_a_type_again_does_nothing() {
    let mut registry = dialect::registry();
    let kinds = registry.kinds().len();
    registry.register::<ForkOp>().unwrap();
    registry.register::<TapOp>().unwrap();
    registry.register::<TapOp>().unwrap();
    assert_eq!(registry.kinds().len(), kinds + 1);
}

#[test]
fn another_type_under_a_taken_name_is_an_error_that_names_both() {
    let error = refusal(dialect::registry().register::<FalseForkOp>());
    assert_has(&error, &["FalseForkOp", "fork::ForkOp", "`handshake.fork`"]);
}

#[test]
fn a_faulty_syntax_is_refused_when_it_is_registered() {
    assert_has(&refusal(Registry::default().register::<MisspeltOp>()), &["`{atrs}` is no placeholder"]);
}

#[test]
fn an_op_is_read_and_printed_only_where_it_is_registered() {
    let text = function("%y = lab.tap on %x : <i8>\nend %y : <i8>");
    assert_has(&refusal(try_parse(&text)), &["unknown op `lab.tap`"]);
    let mut registry = dialect::registry();
    registry.register::<TapOp>().unwrap();
    let module = mlir::parse(&Source::new("tap.mlir", text), &Arc::new(registry)).unwrap();
    assert!(module.ops().next().unwrap().cast::<TapOp>().is_some());
    assert_has(&mlir::print(&module), &["= lab.tap on %arg0 : <i8>"]);
}

#[test]
fn an_unregistered_op_cannot_be_added() {
    let mut module = Module::new(Arc::new(dialect::registry()));
    let func = module.add_func("f", Default::default()).unwrap();
    assert_has(module.add::<FalseForkOp>(func, NewOp::default()).unwrap_err().message(), &["not registered"]);
}
