use smol_str::format_smolstr;

use super::{SYNTAX, bit, is_high};
use crate::dialect::common::stateless;
use crate::dialect::numbered;
use crate::ir::Op;
use crate::ir::contract::{Frame, Io, Model, OpDef, Port, Rule, Shape, Unit, ensure, ins, outs};
use crate::op_handle;

register!(EnterOp);

op_handle!(
    /// `sync.enter`: the strobe that starts a block, from those of the edges into it.
    ///
    /// At the head of a loop, its attributes describe that loop to reports. They do not change the hardware.
    pub EnterOp
);

impl EnterOp {
    /// The attribute that counts the operands, from the last, that come round the loop.
    pub const REPEATS: &'static str = "repeats";
    /// The attribute that lists the loop's blocks, with those of its inner loops.
    pub const BLOCKS: &'static str = "blocks";
    /// The attribute that holds the cycles of the fastest and of the slowest way round.
    pub const INTERVALS: &'static str = "intervals";
    /// The attribute that names the ops of the recurrence that sets the interval.
    pub const RECURRENCE: &'static str = "recurrence";
    /// The attribute that names the `sync.memory` whose port sets it.
    pub const PORT: &'static str = "port";
    /// The attribute that counts the loads on that port.
    pub const LOADS: &'static str = "loads";
    /// The attribute that counts the stores on it.
    pub const STORES: &'static str = "stores";

    /// How many operands come from outside its loop, if it heads one.
    pub fn entries(op: Op<'_>) -> Option<usize> {
        op.operands().len().checked_sub(op.count(Self::REPEATS).filter(|_| op.is::<Self>())? as usize)
    }
}

impl OpDef for EnterOp {
    const NAME: &'static str = "sync.enter";
    const TIMED_AS: Option<&'static str> = Some("andi");
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[bit("ins").at_least(1)];
    const RESULTS: &'static [Port<'static>] = &[bit("outs")];

    fn verify(op: Op<'_>) -> Rule {
        let is_sound = op.attr(Self::REPEATS).is_none() || Self::entries(op).is_some();
        ensure!(is_sound, "`repeats` must count some of its operands");
        Ok(())
    }

    fn shape(_: Op<'_>) -> Shape {
        Shape::new().path(ins(..).data(), outs(..).data())
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        let offer = |io: &mut Io<'_>| io.offer(0, Some((0..io.operands()).any(|at| is_high(io, at)).into()));
        stateless(offer, |_| {})
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational(format_smolstr!("sync_enter{}", op.operands().len())))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("sync/enter.sv", frame, edges: Vec<String> = numbered("ins", op.operands().len()))
    }
}
