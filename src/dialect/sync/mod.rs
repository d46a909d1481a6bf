//! The `sync` dialect: ops on bare wires, for circuits whose timing is fixed when they are compiled.
//!
//! A wire has no valid and no ready. A one-cycle *strobe* says when the other wires hold something of use.
//! Handshakes remain only at the boundary, where the outside can stall.

mod boundary;
mod divide;
mod enter;
mod memory;
mod register;
mod wiring;

pub use boundary::{GiveOp, RunOp, TakeOp};
pub use divide::DivideOp;
pub use enter::EnterOp;
pub use memory::MemoryOp;
pub use register::{RegisterOp, StepOp};
pub use wiring::{ChooseOp, DropOp, FanoutOp, LiteralOp, ProductOp, SliceOp};

use crate::ir::contract::{Class, Io, Port};
use crate::ir::{Bits, Op};

register!(; boundary, divide, enter, memory, register, wiring);

/// The syntax of every op here.
pub(super) const SYNTAX: &[&str] = &["({%..}){attrs} : {signature %.. ^..}"];

/// The attribute of a sum or a comparison whose carry runs just behind that of the sum which feeds it.
pub const OVERLAPS: &str = "overlaps";
/// Such an op adds only the delay of an adder of this width.
pub const OVERLAPPED_BITS: u32 = 4;
/// A product fits one DSP block, and so takes as long as a multiplication of this width.
pub const PRODUCT_BITS: u32 = 16;

/// Whether an op belongs to this dialect.
pub fn owns(op: Op<'_>) -> bool {
    op.kind().name.starts_with("sync.")
}

/// The width at which a device model is asked about an op, where that is not its widest port's.
pub fn timed_width(op: Op<'_>) -> Option<u32> {
    let overlapping = op.attr(OVERLAPS).map(|_| OVERLAPPED_BITS);
    overlapping.or(op.is::<ProductOp>().then_some(PRODUCT_BITS)).filter(|_| owns(op))
}

const fn word(name: &'static str) -> Port<'static> {
    Port::new(name, Class::Data).bare()
}

const fn bit(name: &'static str) -> Port<'static> {
    Port::new(name, Class::Bit).bare()
}

/// The value on a wire. It has none only before the first cycle has settled.
#[inline]
pub(super) fn read(io: &Io<'_>, operand: usize) -> Bits {
    io.input(operand).cloned().unwrap_or_default()
}

#[inline]
fn is_high(io: &Io<'_>, operand: usize) -> bool {
    io.input(operand).is_some_and(|bit| bit.low() == 1)
}

/// What a model drives where the RTL's value is of no use, so that a schedule that reads it gives wrong answers.
fn junk(width: u32) -> Bits {
    Bits::wrap(0x5a5a_a5a5_5a5a_a5a5_u64.into(), width)
}
