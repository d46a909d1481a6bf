use super::{INS, stateless};
use crate::ir::contract::{Class, Frame, Model, OpDef, Port, Rule, Shape, Unit};
use crate::ir::{Bits, Op};
use crate::op_handle;

op_handle!(
    /// `source`: always offers a control token.
    pub SourceOp
);

impl OpDef for SourceOp {
    const NAME: &'static str = "handshake.source";
    const SYNTAX: &'static [&'static str] = &["{attrs} : {type ^0}"];
    const OPERANDS: &'static [Port<'static>] = &[];
    const RESULTS: &'static [Port<'static>] = &[Port::new("outs", Class::Control)];

    fn shape(_: Op<'_>) -> Shape {
        Shape::new()
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        stateless(|io| io.offer(0, Some(Bits::ZERO)), |_| {})
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational("source"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/source.sv", frame)
    }
}

op_handle!(
    /// `sink`: takes and drops every token.
    pub SinkOp
);

impl OpDef for SinkOp {
    const NAME: &'static str = "handshake.sink";
    const SYNTAX: &'static [&'static str] = &["{%0}{attrs} : {type %0}"];
    const OPERANDS: &'static [Port<'static>] = &[INS];
    const RESULTS: &'static [Port<'static>] = &[];

    fn shape(_: Op<'_>) -> Shape {
        Shape::new()
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        stateless(|_| {}, |io| io.accept(0, true))
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational("sink"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/sink.sv", frame)
    }
}
