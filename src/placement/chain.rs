//! The buffers on one channel.

use smallvec::SmallVec;

use crate::dialect::buffer::{Buffer, BufferKind};
use crate::ir::contract::Room;

/// How a chain treats ready.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Ready {
    #[default]
    Passes,
    /// Its one register cuts ready too, and so takes a token in every other cycle at most.
    Half,
    /// A skid slot comes after its registers.
    Skid,
    /// A skid slot comes before them.
    SkidFirst,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Chain {
    /// Registers.
    pub latency: u32,
    /// Further slots, which make a FIFO of the first register.
    pub queued: u32,
    /// The slots of a FIFO that is bypassed while empty.
    pub bypassed: u32,
    pub ready: Ready,
}

impl Chain {
    pub fn has_skid(self) -> bool {
        self.ready >= Ready::Skid
    }

    pub fn opaque(self) -> u32 {
        self.latency + self.queued
    }

    pub fn transparent(self) -> u32 {
        self.bypassed + u32::from(self.has_skid())
    }

    pub fn room(self) -> Room {
        Room { slots: self.opaque() + self.transparent(), refill: (self.ready != Ready::Passes).into() }
    }

    /// Whether the fields agree with each other.
    pub fn is_sound(self) -> bool {
        (self.queued == 0 || self.latency > 0)
            && (self.ready != Ready::Half || (self.latency, self.room().slots) == (1, 1))
    }

    /// Its area, roughly: a flip-flop for each bit held, and a multiplexer for each bit that can come two ways.
    pub fn cost(self, width: u32) -> i64 {
        let multiplexed = self.queued + self.transparent();
        i64::from(width + 3) * i64::from(self.room().slots + multiplexed)
    }

    pub fn with(self, ready: Ready) -> Self {
        Self { ready, ..self }
    }

    /// With one more register, made of a spare slot if it has one.
    pub fn delayed(self) -> Self {
        let spare = (self.queued + self.bypassed).saturating_sub(1);
        let ready = if self.ready == Ready::Half { Ready::Skid } else { self.ready };
        Self { latency: self.latency + 1, queued: spare, bypassed: 0, ready }
    }

    /// With one register less.
    pub fn hastened(self) -> Self {
        let ready = if self.has_skid() { Ready::Skid } else { Ready::Passes };
        Self { latency: self.latency.saturating_sub(1), ready, ..self }
    }

    /// With its spare slots on the other side of the register's input.
    pub fn turned(self) -> Self {
        Self { queued: self.bypassed, bypassed: self.queued, ..self }
    }

    /// With more slots, and the same latency.
    pub fn grown(self, slots: u32) -> Self {
        match self.ready {
            Ready::Half if slots > 0 => self.with(Ready::Skid).grown(slots - 1),
            _ if self.latency == 0 || self.bypassed > 0 => Self { bypassed: self.bypassed + slots, ..self },
            _ => Self { queued: self.queued + slots, ..self },
        }
    }

    /// A chain that cuts and holds all that either does.
    pub fn covering(self, other: Self) -> Self {
        let both = Self {
            latency: self.latency.max(other.latency),
            queued: self.queued.max(other.queued),
            bypassed: self.bypassed.max(other.bypassed),
            ready: self.ready.max(other.ready),
        };
        if both.is_sound() { both } else { both.with(Ready::Skid) }
    }

    /// Its buffers from producer to consumer, each with the suffix of its name.
    pub fn buffers(self) -> SmallVec<[(Buffer, &'static str); 4]> {
        let mut buffers = SmallVec::new();
        if self.bypassed > 0 {
            buffers.push((
                Buffer { kind: BufferKind::FifoBreakNone, slots: self.bypassed, latency: 0 },
                "slack",
            ));
        }
        buffers.extend((self.ready == Ready::SkidFirst).then_some((Buffer::SKID, "skid")));
        buffers.extend((0..self.latency).map(|stage| match (self.ready, stage, self.queued) {
            (Ready::Half, ..) => (Buffer { kind: BufferKind::OneSlotBreakDvr, ..Buffer::REGISTER }, "reg"),
            (_, 0, 1..) => {
                (Buffer { kind: BufferKind::FifoBreakDv, slots: self.queued + 1, latency: 1 }, "fifo")
            }
            _ => (Buffer::REGISTER, "reg"),
        }));
        buffers.extend((self.ready == Ready::Skid).then_some((Buffer::SKID, "skid")));
        buffers
    }
}
