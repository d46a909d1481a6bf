//! Ops that store tokens.

mod cuts;
mod init;
mod kind;
mod properties;
mod store;

pub(crate) use cuts::Cuts;
pub use init::InitOp;
pub use kind::BufferKind;
pub(crate) use properties::Properties;
pub(super) use store::Fifo;
use store::Timer;

use super::common::{INS, OUTS};
use super::parts;
use super::pipeline::{MAX_LATENCY, Pipeline};
use crate::ir::contract::{Firing, Frame, Io, Lane, Lanes, Model, OpDef, Port, Rule, Shape, Unit, ensure};
use crate::ir::{Attr, Attrs, Module, Op, OpHandle};
use crate::op_handle;

register!(BufferOp, InitOp);

const KIND: &str = "bufferType";
const SLOTS: &str = "numSlots";
const LATENCY: &str = "dvLatency";
/// The deepest FIFO accepted.
const MAX_SLOTS: u32 = 1 << 16;

/// The three attributes of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// What it cuts, and how it stalls.
    pub kind: BufferKind,
    /// How many tokens it holds.
    pub slots: u32,
    /// Cycles from taking a token to offering it.
    pub latency: u32,
}

impl Buffer {
    /// One slot that cuts data and valid.
    pub const REGISTER: Self = Self { kind: BufferKind::OneSlotBreakDv, slots: 1, latency: 1 };
    /// One slot that cuts ready.
    pub const SKID: Self = Self { kind: BufferKind::OneSlotBreakR, slots: 1, latency: 0 };

    /// The attributes of a `buffer` op like this.
    pub fn attrs(self) -> Attrs {
        let mut attrs = Attrs::default();
        for (key, value) in [(KIND, self.kind as u32), (SLOTS, self.slots), (LATENCY, self.latency)] {
            attrs.set(key, Attr::int(value.into()));
        }
        attrs
    }

    /// Its timing shape.
    pub fn shape(self) -> Shape {
        let mut shape = Shape::new().holding(self.latency, self.slots);
        if !self.kind.cuts_tokens() {
            shape = shape.passing_tokens();
        }
        match self.kind {
            BufferKind::OneSlotBreakR => shape,
            BufferKind::OneSlotBreakDvr => shape.every(2),
            BufferKind::Counter => shape.passing_ready().every(self.latency),
            _ => shape.passing_ready(),
        }
    }

    fn of(op: Op<'_>) -> Rule<Self> {
        let count = |key| op.count(key).ok_or_else(|| format!("it needs `{key}`, a whole number"));
        let kind = *BufferKind::ALL.get(count(KIND)? as usize).ok_or("its `bufferType` is unknown")?;
        Ok(Self { kind, slots: count(SLOTS)?, latency: count(LATENCY)? })
    }

    /// Whether a FIFO is cheaper in LUT RAM than as a shift register with a multiplexer. Costs are in LUT4s.
    fn prefers_ram(self, width: u32) -> bool {
        let ram = 6 * width.div_ceil(4) * self.slots.div_ceil(16) + width + 3 * self.slots.ilog2();
        width > 0 && 3 * self.slots * width / 4 > ram
    }
}

op_handle!(
    /// `buffer`: slots that hold tokens and may cut combinational paths.
    pub BufferOp
);

impl BufferOp {
    /// Its type, slots and latency.
    pub fn buffer(self, module: &Module) -> Rule<Buffer> {
        Buffer::of(module.op(self.id()))
    }
}

impl OpDef for BufferOp {
    const NAME: &'static str = "handshake.buffer";
    const SYNTAX: &'static [&'static str] = &[
        "{%0}, bufferType = {keyword bufferType}, numSlots = {int numSlots}, dvLatency = {int dvLatency}{attrs} : {type %0 ^0}",
    ];
    const KEYWORDS: &'static [&'static str] = &BufferKind::KEYWORDS;
    const OPERANDS: &'static [Port<'static>] = &[INS];
    const RESULTS: &'static [Port<'static>] = &[OUTS];

    fn verify(op: Op<'_>) -> Rule {
        let Buffer { kind, slots, latency } = Buffer::of(op)?;
        let name = Self::KEYWORDS[kind as usize];
        ensure!((1..=MAX_SLOTS).contains(&slots), "`numSlots` must be from 1 to {MAX_SLOTS}");
        ensure!(latency <= MAX_LATENCY, "`dvLatency` is over the limit of {MAX_LATENCY}");
        ensure!(slots == 1 || kind.has_many_slots(), "a {name} has one slot, not {slots}");
        let expected = match kind {
            BufferKind::ShiftRegister => slots,
            BufferKind::Counter => latency.max(1),
            _ => kind.cuts_tokens().into(),
        };
        ensure!(latency == expected, "this {name} needs `dvLatency` = {expected}, not {latency}");
        Ok(())
    }

    fn shape(op: Op<'_>) -> Shape {
        Buffer::of(op).map_or_else(|_| Shape::opaque(), Buffer::shape)
    }

    fn lanes(op: Op<'_>) -> Lanes {
        Lane::whole(op, Firing::Copy)
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        let buffer = Buffer::of(op)?;
        Ok(match buffer.kind {
            BufferKind::ShiftRegister => {
                Box::new(Pipeline::new(buffer.latency, |io: &Io<'_>| io.input(0).cloned()))
            }
            BufferKind::Counter => Box::new(Timer::new(buffer.latency)),
            _ => Box::new(Fifo::new(buffer, 0, 0)),
        })
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        let buffer = Buffer::of(op)?;
        let fifo = |stem: &str| {
            let storage = if buffer.prefers_ram(op.result_type(0).width()) { "_ram" } else { "" };
            Unit::clocked(smol_str::format_smolstr!("{stem}{storage}")).int("SLOTS", buffer.slots)
        };
        Ok(match (buffer.kind, buffer.slots) {
            (BufferKind::ShiftRegister, _) => Unit::clocked("shift_register").int("LATENCY", buffer.latency),
            (BufferKind::Counter, _) => Unit::clocked("counter_buffer").int("LATENCY", buffer.latency),
            (BufferKind::OneSlotBreakR, _) => Unit::clocked("skid"),
            (BufferKind::OneSlotBreakDvr, _) => Unit::clocked("half_register"),
            (BufferKind::FifoBreakNone, 1) => Unit::clocked("bypass_slot"),
            (BufferKind::FifoBreakNone, _) => fifo("bypass_fifo"),
            (BufferKind::OneSlotBreakDv, _) | (BufferKind::FifoBreakDv, 1) => Unit::clocked("register"),
            (BufferKind::FifoBreakDv, _) => fifo("fifo"),
        })
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        let buffer = Buffer::of(op).map_err(askama::Error::custom)?;
        let (bypass, cuts_ready) = (!buffer.kind.cuts_tokens(), buffer.kind.cuts_ready());
        match (buffer.kind, buffer.slots) {
            (BufferKind::ShiftRegister, _) => render!("buffer/shift_register.sv", frame),
            (BufferKind::Counter, _) => render!("buffer/counter.sv", frame),
            (_, 1) => render!("buffer/slot.sv", frame, bypass: bool = bypass, cuts_ready: bool = cuts_ready),
            _ => {
                let in_ram = buffer.prefers_ram(op.result_type(0).width());
                render!("buffer/fifo.sv", frame, bypass: bool = bypass, in_ram: bool = in_ram)
            }
        }
    }
}
