use smol_str::format_smolstr;

use super::fork::Copies;
use super::{INDEX, INS, OUTS, can_index, stateless};
use crate::dialect::numbered;
use crate::ir::contract::{Firing, Frame, Io, Lane, Lanes, Model, OpDef, Port, Rule, Shape, Unit, ins, outs};
use crate::ir::{Bits, Op, index_width};
use crate::op_handle;

/// The lowest valid operand and its token.
fn winner(io: &Io<'_>) -> Option<(usize, Bits)> {
    (0..io.operands()).find_map(|operand| Some((operand, io.input(operand)?.clone())))
}

/// An operand is ready when `ready` holds and no lower one is valid.
fn accept_lowest(io: &mut Io<'_>, mut ready: bool) {
    for operand in 0..io.operands() {
        io.accept(operand, ready);
        ready &= !io.valid(operand);
    }
}

fn arbitrating(op: Op<'_>, shape: Shape) -> Shape {
    shape.path(ins(..op.operands().len() - 1).valid(), ins(1..).ready())
}

op_handle!(
    /// `merge`: passes the token of its lowest valid input.
    pub MergeOp
);

impl OpDef for MergeOp {
    const NAME: &'static str = "handshake.merge";
    const SYNTAX: &'static [&'static str] = &["{%..}{attrs} : {type %.. ^0}"];
    const OPERANDS: &'static [Port<'static>] = &[INS.at_least(1)];
    const RESULTS: &'static [Port<'static>] = &[OUTS];

    fn shape(op: Op<'_>) -> Shape {
        arbitrating(op, Shape::wire().path(ins(..op.operands().len() - 1).valid(), outs(..).data()))
    }

    fn lanes(op: Op<'_>) -> Lanes {
        Lane::whole(op, Firing::Merge)
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        stateless(|io| io.offer(0, winner(io).map(|(_, token)| token)), |io| accept_lowest(io, io.ready(0)))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational(format_smolstr!("merge{}", op.operands().len())))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/merge.sv", frame, inputs: Vec<String> = numbered("ins", op.operands().len()))
    }
}

op_handle!(
    /// `control_merge`: a merge that also says which input won, and keeps to its choice while stalled.
    pub ControlMergeOp
);

impl OpDef for ControlMergeOp {
    const NAME: &'static str = "handshake.control_merge";
    const SYNTAX: &'static [&'static str] = &["[{%..}]{attrs} : [{types %..}] to {type ^0}, {type ^1}"];
    const OPERANDS: &'static [Port<'static>] = &[INS.at_least(1)];
    const RESULTS: &'static [Port<'static>] = &[OUTS, INDEX];

    fn verify(op: Op<'_>) -> Rule {
        can_index(op.result_type(1), op.operands().len())
    }

    fn shape(op: Op<'_>) -> Shape {
        let shape = Shape::new().holding(0, 1).path(ins(..).data(), outs(..1).data());
        arbitrating(op, shape.path(ins(..).valid(), outs(..).token()))
    }

    fn lanes(op: Op<'_>) -> Lanes {
        Lane::whole(op, Firing::Merge)
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(ControlMerge { held: None, copies: Copies::new(2) }))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::clocked(format_smolstr!("control_merge{}", op.operands().len())))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!(
            "steering/control_merge.sv",
            frame,
            inputs: Vec<String> = numbered("ins", op.operands().len()),
            choice_width: u32 = index_width(op.operands().len()),
        )
    }
}

struct ControlMerge {
    held: Option<(usize, Bits)>,
    copies: Copies,
}

impl Model for ControlMerge {
    fn offer(&self, io: &mut Io<'_>) {
        let (index, token) = self.held.clone().or_else(|| winner(io)).unzip();
        self.copies.offer_copy(io, 0, token);
        self.copies.offer_copy(io, 1, index.map(|index| (index as u64).into()));
    }

    fn accept(&self, io: &mut Io<'_>) {
        accept_lowest(io, self.held.is_none());
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        let was_held = self.held.is_some();
        let Some(choice) = self.held.take().or_else(|| winner(io)) else { return false };
        let consumed = self.copies.finish(io);
        self.held = (!consumed).then_some(choice);
        self.copies.update(io, consumed) || was_held == consumed
    }
}
