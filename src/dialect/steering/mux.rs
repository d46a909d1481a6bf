use smol_str::format_smolstr;

use super::{INDEX, INS, OUTS, can_index, stateless};
use crate::dialect::numbered;
use crate::ir::Op;
use crate::ir::contract::{Frame, Io, Model, OpDef, Port, Rule, Shape, Unit, ins, outs};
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

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        let chosen = |io: &Io<'_>| {
            Some(io.input(0)?.index().saturating_add(1)).filter(|&operand| operand < io.operands())
        };
        let accept = move |io: &mut Io<'_>| {
            let served = chosen(io).filter(|_| io.ready(0));
            io.accept(0, served.is_some_and(|operand| io.valid(operand)));
            (1..io.operands()).for_each(|operand| io.accept(operand, served == Some(operand)));
        };
        stateless(move |io| io.offer(0, chosen(io).and_then(|operand| io.input(operand).cloned())), accept)
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational(format_smolstr!("mux{}", op.operands().len() - 1)))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/mux.sv", frame, inputs: Vec<String> = numbered("ins", op.operands().len() - 1))
    }
}
