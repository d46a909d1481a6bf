use super::{Arithmetic, ExtSiOp, ExtUiOp, TruncIOp};
use crate::dialect::buffer::BufferOp;
use crate::dialect::steering::{BrOp, ConstantOp, ForkOp, LazyForkOp};
use crate::dialect::sync::LiteralOp;
use crate::ir::{Bits, Module, Op, ValueId};

/// How far back a constant is looked for, which keeps the search linear and ends it on a cycle.
const MAX_STEPS: u32 = 12;

/// The data of every token on a channel, if it comes from a constant through forks, buffers and integer casts.
pub fn constant_of(module: &Module, value: ValueId) -> Option<Bits> {
    within(module, value, MAX_STEPS)
}

/// Whether every result of an op carries the data of its one operand.
pub(crate) fn passes_data_on(op: Op<'_>) -> bool {
    op.is::<ForkOp>() || op.is::<BufferOp>() || op.is::<BrOp>() || op.is::<LazyForkOp>()
}

fn within(module: &Module, value: ValueId, steps: u32) -> Option<Bits> {
    let op = module.producer(value)?;
    if op.is::<ConstantOp>() || op.is::<LiteralOp>() {
        return ConstantOp::value(op).ok().cloned();
    }
    let operand = || within(module, op.operand(0), steps.checked_sub(1)?);
    if passes_data_on(op) {
        return operand();
    }
    let cast = match op {
        _ if op.is::<ExtSiOp>() => ExtSiOp::function,
        _ if op.is::<ExtUiOp>() => ExtUiOp::function,
        _ if op.is::<TruncIOp>() => TruncIOp::function,
        _ => return None,
    };
    let bits = operand()?;
    Some(cast(op).ok()?(&bits, &bits))
}
