//! Ops that copy, choose, make and drop tokens.

mod branch;
mod constant;
mod fork;
mod join;
mod merge;
mod mux;
mod select;
mod terminal;

pub use branch::{BrOp, CondBrOp};
pub use constant::ConstantOp;
pub use fork::{ForkOp, LazyForkOp};
pub use join::{BlockerOp, JoinOp};
pub use merge::{ControlMergeOp, MergeOp};
pub use mux::MuxOp;
pub use select::SelectOp;
pub use terminal::{SinkOp, SourceOp};

use crate::ir::contract::{Class, Io, Model, Port, Rule, ensure};
use crate::ir::{Type, index_width};

register!(
    ForkOp,
    LazyForkOp,
    MergeOp,
    ControlMergeOp,
    MuxOp,
    CondBrOp,
    BrOp,
    SourceOp,
    SinkOp,
    ConstantOp,
    JoinOp,
    BlockerOp,
    SelectOp
);

pub(super) const INS: Port<'static> = Port::new("ins", Class::Token);
pub(super) const OUTS: Port<'static> = Port::new("outs", Class::Token);
const INDEX: Port<'static> = Port::new("index", Class::Integer).sized("INDEX_W");
const CONDITION: Port<'static> = Port::new("condition", Class::Bit);

fn can_index(index: Type, inputs: usize) -> Rule {
    ensure!(index.width() >= index_width(inputs), "an index of type {index} cannot name {inputs} inputs");
    Ok(())
}

/// The model of an op with no state.
struct Stateless<O, A> {
    offer: O,
    accept: A,
}

pub(super) fn stateless(
    offer: impl Fn(&mut Io<'_>) + 'static,
    accept: impl Fn(&mut Io<'_>) + 'static,
) -> Rule<Box<dyn Model>> {
    Ok(Box::new(Stateless { offer, accept }))
}

impl<O: Fn(&mut Io<'_>), A: Fn(&mut Io<'_>)> Model for Stateless<O, A> {
    fn offer(&self, io: &mut Io<'_>) {
        (self.offer)(io);
    }

    fn accept(&self, io: &mut Io<'_>) {
        (self.accept)(io);
    }

    fn is_clocked(&self) -> bool {
        false
    }
}
