//! Where channels meet wires: arguments are taken together, and each result is held until it is taken.

use smol_str::format_smolstr;

use super::{SYNTAX, bit, is_high, read, word};
use crate::dialect::common::stateless;
use crate::ir::contract::{Class, Frame, Io, Model, OpDef, Port, Rule, Shape, Unit, ensure, ins, outs};
use crate::ir::{Bits, Op, Type};
use crate::op_handle;

register!(TakeOp, GiveOp, RunOp);

/// A channel with data has one wire for it, and a control has none.
fn matches(channel: Type, wires: impl Iterator<Item = Type>) -> Rule {
    ensure!(wires.eq(channel.scalar().map(Type::Raw)), "its data wire must match its channel, {channel}");
    Ok(())
}

op_handle!(
    /// `sync.take`: shows whether a token is on offer, and its data, and takes it at a strobe.
    pub TakeOp
);

impl OpDef for TakeOp {
    const NAME: &'static str = "sync.take";
    const TIMED_AS: Option<&'static str> = Some("andi");
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[Port::new("ins", Class::Token), bit("strobe")];
    const RESULTS: &'static [Port<'static>] = &[bit("offered"), word("data").at_least(0)];

    fn verify(op: Op<'_>) -> Rule {
        matches(op.operand_type(0), op.result_types().skip(1))
    }

    fn shape(_: Op<'_>) -> Shape {
        Shape::new()
            .path(ins(..1).valid(), outs(..1).data())
            .path(ins(..1).data(), outs(1..).data())
            .path(ins(1..).data(), ins(..1).ready())
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        let offer = |io: &mut Io<'_>| {
            io.offer(0, Some(io.valid(0).into()));
            (1..io.results()).for_each(|data| io.offer(data, Some(read(io, 0))));
        };
        stateless(offer, |io| io.accept(0, is_high(io, 1)))
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational("sync_take"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("sync/take.sv", frame)
    }
}

op_handle!(
    /// `sync.give`: offers a token from the cycle after a strobe until it is taken. Its data must stay the same.
    pub GiveOp
);

impl OpDef for GiveOp {
    const NAME: &'static str = "sync.give";
    const TIMED_AS: Option<&'static str> = Some("andi");
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[bit("strobe"), word("data").at_least(0)];
    const RESULTS: &'static [Port<'static>] = &[Port::new("outs", Class::Token), bit("waiting")];

    fn verify(op: Op<'_>) -> Rule {
        matches(op.result_type(0), op.operand_types().skip(1))
    }

    fn shape(_: Op<'_>) -> Shape {
        Shape::new().holding(1, 1).path(ins(1..).data(), outs(..1).data())
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Give { is_waiting: false }))
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::clocked("sync_give"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("sync/give.sv", frame)
    }
}

struct Give {
    is_waiting: bool,
}

impl Model for Give {
    fn offer(&self, io: &mut Io<'_>) {
        let data = if io.operands() > 1 { read(io, 1) } else { Bits::ZERO };
        io.offer(0, self.is_waiting.then_some(data));
        io.offer(1, Some(self.is_waiting.into()));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        let next = is_high(io, 0) || self.is_waiting && !io.ready(0);
        std::mem::replace(&mut self.is_waiting, next) != next
    }
}

op_handle!(
    /// `sync.run`: starts a call once every argument is offered and the last call's results are gone.
    ///
    /// Its operands are the strobe that ends the call, and then as many `offered` wires as its `arguments`
    /// attribute says, and then the `waiting` wires. `busy` is valid during a call, which shows simulators progress.
    pub RunOp
);

impl RunOp {
    /// The attribute that counts its `offered` wires.
    pub const ARGUMENTS: &'static str = "arguments";

    fn counts(op: Op<'_>) -> [usize; 2] {
        let arguments = op.count(Self::ARGUMENTS).unwrap_or(0) as usize;
        [arguments, op.operands().len().saturating_sub(arguments + 1)]
    }
}

impl OpDef for RunOp {
    const NAME: &'static str = "sync.run";
    const TIMED_AS: Option<&'static str> = Some("andi");
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[bit("done"), bit("ins").at_least(2)];
    const RESULTS: &'static [Port<'static>] = &[bit("go"), Port::new("busy", Class::Control)];

    fn verify(op: Op<'_>) -> Rule {
        ensure!(!Self::counts(op).contains(&0), "`arguments` must count some of its `ins`, but not all");
        Ok(())
    }

    fn shape(_: Op<'_>) -> Shape {
        Shape::new().path(ins(1..).data(), outs(..1).data())
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Run { arguments: Self::counts(op)[0], is_running: false }))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        let [arguments, results] = Self::counts(op);
        Ok(Unit::clocked(format_smolstr!("sync_run{arguments}_{results}")))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        let [arguments, results] = Self::counts(op);
        render!("sync/run.sv", frame, arguments: usize = arguments, results: usize = results)
    }
}

struct Run {
    arguments: usize,
    is_running: bool,
}

impl Run {
    fn goes(&self, io: &Io<'_>) -> bool {
        !self.is_running && (1..io.operands()).all(|wire| is_high(io, wire) == (wire <= self.arguments))
    }
}

impl Model for Run {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, Some(self.goes(io).into()));
        io.offer(1, self.is_running.then_some(Bits::ZERO));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        let next = (self.is_running || self.goes(io)) && !is_high(io, 0);
        std::mem::replace(&mut self.is_running, next) != next
    }
}
