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

use super::common::{INS, OUTS, stateless};
use crate::ir::contract::{Class, Port, Rule, ensure};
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

const INDEX: Port<'static> = Port::new("index", Class::Integer).sized("INDEX_W");
const CONDITION: Port<'static> = Port::new("condition", Class::Bit);

fn can_index(index: Type, inputs: usize) -> Rule {
    ensure!(index.width() >= index_width(inputs), "an index of type {index} cannot name {inputs} inputs");
    Ok(())
}
