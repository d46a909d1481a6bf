use super::{CONDITION, INS, OUTS, stateless};
use crate::ir::Op;
use crate::ir::contract::{
    Class, Firing, Frame, Io, Lane, Lanes, Model, OpDef, Port, Rule, Shape, Unit, ins, outs,
};
use crate::op_handle;

op_handle!(
    /// `cond_br`: sends its data to the first result on 1, and to the second on 0.
    pub CondBrOp
);

impl OpDef for CondBrOp {
    const NAME: &'static str = "handshake.cond_br";
    const SYNTAX: &'static [&'static str] = &["{%0}, {%1}{attrs} : {type %0}, {type %1 ^..}"];
    const OPERANDS: &'static [Port<'static>] = &[CONDITION, Port::new("data", Class::Token)];
    const RESULTS: &'static [Port<'static>] =
        &[Port::new("trueOut", Class::Token), Port::new("falseOut", Class::Token)];

    fn shape(_: Op<'_>) -> Shape {
        let mut shape = Shape::new().passing_ready().path(ins(1..).data(), outs(..).data());
        for steering in [ins(..1).token(), ins(1..).valid()] {
            shape = shape.path(steering, outs(..).valid()).path(steering, ins(..).ready());
        }
        shape
    }

    fn lanes(op: Op<'_>) -> Lanes {
        Lane::whole(op, Firing::Branch)
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        let chosen = |io: &Io<'_>| {
            io.input(0).filter(|_| io.valid(1)).map(|condition| usize::from(condition.low() == 0))
        };
        let offer = move |io: &mut Io<'_>| {
            let chosen = chosen(io);
            (0..2)
                .for_each(|result| io.offer(result, io.input(1).filter(|_| chosen == Some(result)).cloned()));
        };
        let accept = move |io: &mut Io<'_>| {
            let fires = chosen(io).is_some_and(|result| io.ready(result));
            (0..2).for_each(|operand| io.accept(operand, fires));
        };
        stateless(offer, accept)
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational("cond_br"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/cond_br.sv", frame)
    }
}

op_handle!(
    /// `br`: a wire.
    pub BrOp
);

impl OpDef for BrOp {
    const NAME: &'static str = "handshake.br";
    const SYNTAX: &'static [&'static str] = &["{%0}{attrs} : {type %0 ^0}"];
    const OPERANDS: &'static [Port<'static>] = &[INS];
    const RESULTS: &'static [Port<'static>] = &[OUTS];

    fn shape(_: Op<'_>) -> Shape {
        Shape::wire()
    }

    fn lanes(op: Op<'_>) -> Lanes {
        Lane::whole(op, Firing::Copy)
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        stateless(|io| io.pass(0, 0), |io| io.accept(0, io.ready(0)))
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational("br"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/br.sv", frame)
    }
}
