use smol_str::format_smolstr;

use super::{INDEX, INS, OUTS, can_index};
use crate::dialect::numbered;
use crate::ir::Op;
use crate::ir::contract::{
    Awaited, Firing, Frame, Io, Lane, Lanes, Model, OpDef, Port, Rule, Shape, Side, Unit, ins, outs,
};
use crate::op_handle;

op_handle!(
    /// `mux`: joins its index with the input that the index names.
    pub MuxOp
);

impl OpDef for MuxOp {
    const NAME: &'static str = "handshake.mux";
    const SYNTAX: &'static [&'static str] =
        &["{%0} [{%1..}]{attrs} : {type %0}, [{types %1..}] to {type ^0}"];
    const OPERANDS: &'static [Port<'static>] = &[INDEX, INS.at_least(1)];
    const RESULTS: &'static [Port<'static>] = &[OUTS];

    fn verify(op: Op<'_>) -> Rule {
        can_index(op.operand_type(0), op.operands().len() - 1)
    }

    fn shape(_: Op<'_>) -> Shape {
        let index = ins(..1);
        Shape::wire()
            .path(index.data(), outs(..).valid())
            .path(index.token(), ins(..).ready())
            .path(ins(1..).valid(), index.ready())
    }

    fn lanes(op: Op<'_>) -> Lanes {
        Lane::whole(op, Firing::Mux)
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Mux))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational(format_smolstr!("mux{}", op.operands().len() - 1)))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/mux.sv", frame, inputs: Vec<String> = numbered("ins", op.operands().len() - 1))
    }
}

struct Mux;

impl Mux {
    fn chosen(io: &Io<'_>) -> Option<usize> {
        Some(io.input(0)?.index().saturating_add(1)).filter(|&operand| operand < io.operands())
    }
}

impl Model for Mux {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, Self::chosen(io).and_then(|operand| io.input(operand).cloned()));
    }

    fn accept(&self, io: &mut Io<'_>) {
        let served = Self::chosen(io).filter(|_| io.ready(0));
        io.accept(0, served.is_some_and(|operand| io.valid(operand)));
        (1..io.operands()).for_each(|operand| io.accept(operand, served == Some(operand)));
    }

    fn is_clocked(&self) -> bool {
        false
    }

    fn awaited(&self, io: &Io<'_>, _: Side, _: usize) -> Option<Awaited> {
        Some(match (io.input(0).map(|index| index.unsigned()), Self::chosen(io)) {
            (None, _) => Awaited::new([0]),
            (Some(index), Some(operand)) => {
                Awaited::new([0, operand]).because(format!("has index {index}"), [0])
            }
            (Some(index), None) => {
                Awaited::new([]).because(format!("has index {index}, which names no input"), [0])
            }
        })
    }
}
