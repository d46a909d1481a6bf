//! One-slot buffers that a circuit needs in order to be right.

use std::collections::BTreeSet;

use super::{Buffer, BufferOp};
use crate::diagnostic::Result;
use crate::ir::{Module, Use};

/// The operands that need a register, and those that need a skid slot.
#[derive(Default)]
pub(crate) struct Cuts {
    pub registers: BTreeSet<Use>,
    pub skids: BTreeSet<Use>,
}

impl Cuts {
    /// Where a channel gets both, the skid slot comes second.
    pub fn insert(self, module: &mut Module) -> Result<()> {
        for (places, buffer, suffix) in
            [(self.registers, Buffer::REGISTER, "reg"), (self.skids, Buffer::SKID, "skid")]
        {
            for at in places {
                module.insert_before::<BufferOp>(at, suffix, buffer.attrs())?;
            }
        }
        Ok(())
    }
}
