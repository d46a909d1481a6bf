//! State: the steps that a strobe walks through, and the registers that strobes write.

use smol_str::format_smolstr;

use super::{SYNTAX, bit, is_high, junk, read, word};
use crate::ir::contract::{Class, Frame, Io, Model, OpDef, Port, Ports, Rule, Shape, Unit, ensure};
use crate::ir::{Bits, Op, Type};
use crate::op_handle;

register!(StepOp, RegisterOp);

/// Holds a word, and at an edge takes the one that `next` gives, if any.
struct Held<F> {
    value: Bits,
    next: F,
}

impl<F: Fn(&Io<'_>) -> Option<Bits>> Model for Held<F> {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, Some(self.value.clone()));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        (self.next)(io).filter(|next| *next != self.value).map(|next| self.value = next).is_some()
    }
}

op_handle!(
    /// `sync.step`: a strobe, one cycle later. Reset clears it.
    pub StepOp
);

impl OpDef for StepOp {
    const NAME: &'static str = "sync.step";
    const TIMED_AS: Option<&'static str> = Some("trunci");
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[bit("ins")];
    const RESULTS: &'static [Port<'static>] = &[bit("outs")];

    fn shape(_: Op<'_>) -> Shape {
        Shape::new()
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Held { value: Bits::ZERO, next: |io: &Io<'_>| Some(read(io, 0)) }))
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::clocked("sync_step"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("sync/step.sv", frame)
    }
}

op_handle!(
    /// `sync.register`: some strobes, and then as many values. It takes the value of the first strobe that is high.
    pub RegisterOp
);

fn writers(op: Op<'_>) -> usize {
    op.operands().len() / 2
}

impl OpDef for RegisterOp {
    const NAME: &'static str = "sync.register";
    const TIMED_AS: Option<&'static str> = Some("trunci");
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[Port::new("ins", Class::Any).at_least(2)];
    const RESULTS: &'static [Port<'static>] = &[word("outs")];

    fn verify(op: Op<'_>) -> Rule {
        let each = |ty| std::iter::repeat_n(ty, writers(op));
        let (wanted, ty) = (each(Type::BIT).chain(each(op.result_type(0))), op.result_type(0));
        ensure!(op.operand_types().eq(wanted), "it needs strobes of i1, and then as many values of {ty}");
        Ok(())
    }

    fn ports(op: Op<'_>) -> Ports<'_> {
        let mut ports = Ports::default();
        ports.operands.push_numbered(bit("strobe"), 0..writers(op));
        ports.operands.push_numbered(word("ins"), 0..writers(op));
        ports.results.push(Self::RESULTS[0]);
        ports
    }

    fn shape(_: Op<'_>) -> Shape {
        Shape::new()
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        let count = writers(op);
        let next = move |io: &Io<'_>| (0..count).find(|&at| is_high(io, at)).map(|at| read(io, count + at));
        Ok(Box::new(Held { value: junk(op.result_type(0).width()), next }))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::clocked(format_smolstr!("sync_register{}", writers(op))))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("sync/register.sv", frame, writers: usize = writers(op))
    }
}
