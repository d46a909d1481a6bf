use smol_str::format_smolstr;

use super::{INS, OUTS, stateless};
use crate::dialect::numbered;
use crate::ir::contract::{Firing, Frame, Io, Lane, Lanes, Model, OpDef, Port, Rule, Shape, Unit, outs};
use crate::ir::{Bits, Op};
use crate::op_handle;

const SYNTAX: &[&str] = &["[{size}] {%0}{attrs} : {type %0 ^..}"];

op_handle!(
    /// `fork`: each output takes its copy as soon as it can, and the input goes when the last has.
    pub ForkOp
);

impl OpDef for ForkOp {
    const NAME: &'static str = "handshake.fork";
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[INS];
    const RESULTS: &'static [Port<'static>] = &[OUTS.at_least(1)];

    fn shape(_: Op<'_>) -> Shape {
        Shape::wire()
    }

    fn lanes(op: Op<'_>) -> Lanes {
        Lane::whole(op, Firing::Copy)
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Copies::new(op.results().len())))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::clocked(format_smolstr!("fork{}", op.results().len())))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/fork.sv", frame, outputs: Vec<String> = numbered("outs", op.results().len()))
    }
}

/// Which results have taken their copy of the token on offer.
pub(super) struct Copies {
    done: Vec<bool>,
}

impl Copies {
    pub fn new(results: usize) -> Self {
        Self { done: vec![false; results] }
    }

    pub fn offer_copy(&self, io: &mut Io<'_>, result: usize, token: Option<Bits>) {
        io.offer(result, token.filter(|_| !self.done[result]));
    }

    /// Whether every copy has left by the end of this cycle.
    pub fn finish(&self, io: &Io<'_>) -> bool {
        self.done.iter().enumerate().all(|(result, &done)| done || io.ready(result))
    }

    pub fn update(&mut self, io: &Io<'_>, consumed: bool) -> bool {
        let mut changed = false;
        for (result, done) in self.done.iter_mut().enumerate() {
            let next = !consumed && (*done || io.sent(result));
            changed |= std::mem::replace(done, next) != next;
        }
        changed
    }
}

impl Model for Copies {
    fn offer(&self, io: &mut Io<'_>) {
        (0..self.done.len()).for_each(|result| self.offer_copy(io, result, io.input(0).cloned()));
    }

    fn accept(&self, io: &mut Io<'_>) {
        io.accept(0, self.finish(io));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        self.update(io, io.taken(0).is_some())
    }
}

op_handle!(
    /// `lazy_fork`: all copies move in one cycle, or none does.
    pub LazyForkOp
);

impl OpDef for LazyForkOp {
    const NAME: &'static str = "handshake.lazy_fork";
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[INS];
    const RESULTS: &'static [Port<'static>] = &[OUTS.at_least(1)];

    fn shape(op: Op<'_>) -> Shape {
        // Each output's valid depends on the others' ready. Splitting by halves keeps that to n log n pins.
        let (mut shape, mut groups) = (Shape::wire(), vec![(0, op.results().len())]);
        while let Some((start, end)) = groups.pop() {
            let middle = usize::midpoint(start, end);
            if middle > start {
                let (low, high) = (outs(start..middle), outs(middle..end));
                shape = shape.path(low.ready(), high.valid()).path(high.ready(), low.valid());
                groups.extend([(start, middle), (middle, end)]);
            }
        }
        shape
    }

    fn lanes(op: Op<'_>) -> Lanes {
        Lane::whole(op, Firing::LazyCopy)
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        let stalled = |io: &Io<'_>| (0..io.results()).filter(|&result| !io.ready(result)).count();
        let offer = move |io: &mut Io<'_>| {
            let stalled = stalled(io);
            for result in 0..io.results() {
                io.offer(result, io.input(0).filter(|_| stalled == usize::from(!io.ready(result))).cloned());
            }
        };
        stateless(offer, move |io| io.accept(0, stalled(io) == 0))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational(format_smolstr!("lazy_fork{}", op.results().len())))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/lazy_fork.sv", frame, outputs: Vec<String> = numbered("outs", op.results().len()))
    }
}
