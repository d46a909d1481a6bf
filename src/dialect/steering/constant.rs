use super::stateless;
use crate::ir::contract::{Class, Frame, Model, OpDef, Port, Rule, Shape, Unit, ensure};
use crate::ir::{Attr, Bits, Op};
use crate::op_handle;

op_handle!(
    /// `constant`: one token of a fixed value for each control token.
    pub ConstantOp
);

impl ConstantOp {
    /// The attribute that holds the value.
    pub const VALUE: &'static str = "value";

    /// The value of a constant.
    pub fn value(op: Op<'_>) -> Rule<&Bits> {
        match op.attr(Self::VALUE) {
            Some(Attr::Number(bits, _)) => Ok(bits),
            _ => Err("it needs a `value` that is an integer, an f32, an f64 or a bit pattern".into()),
        }
    }
}

impl OpDef for ConstantOp {
    const NAME: &'static str = "handshake.constant";
    const SYNTAX: &'static [&'static str] = &["{%0}{attrs} : {type %0}, {type ^0}"];
    const OPERANDS: &'static [Port<'static>] = &[Port::new("ctrl", Class::Control)];
    const RESULTS: &'static [Port<'static>] = &[Port::new("outs", Class::Data)];

    fn verify(op: Op<'_>) -> Rule {
        if let Some(Attr::Number(_, scalar)) = op.attr(Self::VALUE) {
            let ty = op.result_type(0);
            ensure!(ty.scalar() == Some(*scalar), "its value is {scalar}, but its result is {ty}");
        }
        Self::value(op).map(drop)
    }

    fn shape(_: Op<'_>) -> Shape {
        Shape::wire()
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        let value = Self::value(op)?.clone();
        stateless(move |io| io.offer(0, io.valid(0).then(|| value.clone())), |io| io.accept(0, io.ready(0)))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational("constant").bits("VALUE", Self::value(op)?.clone(), op.result_type(0).width()))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/constant.sv", frame)
    }
}
