use super::CONDITION;
use crate::ir::contract::{
    Awaited, Class, Frame, Io, Model, OpDef, Port, Rule, Shape, Side, Unit, ins, outs,
};
use crate::ir::{Bits, Op};
use crate::op_handle;

op_handle!(
    /// `select`: fires once the condition and the chosen value are there, and drops the other when it comes.
    pub SelectOp
);

impl OpDef for SelectOp {
    const NAME: &'static str = "handshake.select";
    const SYNTAX: &'static [&'static str] = &["{%0}[{%1}, {%2}]{attrs} : {type %0}, {type %1 %2 ^0}"];
    const OPERANDS: &'static [Port<'static>] =
        &[CONDITION, Port::new("trueValue", Class::Data), Port::new("falseValue", Class::Data)];
    const RESULTS: &'static [Port<'static>] = &[Port::new("result", Class::Data)];

    fn shape(_: Op<'_>) -> Shape {
        let condition = ins(..1).data();
        Shape::wire().joining(3).path(condition, outs(..).valid()).path(condition, ins(..).ready())
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Select { owed: None }))
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::clocked("select"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/select.sv", frame)
    }
}

struct Select {
    /// The operand whose next token is to be dropped.
    owed: Option<usize>,
}

impl Select {
    fn chosen<'a>(&self, io: &'a Io<'_>) -> Option<&'a Bits> {
        let condition = io.input(0).filter(|_| self.owed.is_none())?;
        io.input(if condition.low() == 1 { 1 } else { 2 })
    }
}

impl Model for Select {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, self.chosen(io).cloned());
    }

    fn accept(&self, io: &mut Io<'_>) {
        let fires = io.ready(0) && self.chosen(io).is_some();
        (0..3).for_each(|operand| io.accept(operand, fires || self.owed == Some(operand)));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        let owed = (1..3).find(|&operand| (io.sent(0) || self.owed == Some(operand)) && !io.valid(operand));
        std::mem::replace(&mut self.owed, owed) != owed
    }

    fn awaited(&self, io: &Io<'_>, _: Side, _: usize) -> Option<Awaited> {
        Some(match (self.owed, io.input(0)) {
            (Some(owed), _) => {
                Awaited::new([owed]).because("has yet to drop a value that it did not choose".into(), [0])
            }
            (None, Some(condition)) => Awaited::new([0, if condition.low() == 1 { 1 } else { 2 }]),
            (None, None) => Awaited::new([0]),
        })
    }
}
