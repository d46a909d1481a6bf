//! How tokens move through an op, which is all that the analysis of throughput knows of it.

use smallvec::SmallVec;

use super::{Pins, Side, Signal};
use crate::ir::{Op, ValueId};

/// Which tokens a lane takes and gives when it fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Firing {
    /// Takes every operand, and gives every result.
    #[default]
    Join,
    /// Gives its operand, unchanged, to every result.
    Copy,
    /// The same, but offers nothing until every result is ready.
    LazyCopy,
    /// Takes a condition and a token, and gives the first result on 1 and the second on 0.
    Branch,
    /// Takes an index, and the one of its other operands that the index names.
    Mux,
    /// Takes whichever operand comes. A second result says which that was.
    Merge,
}

/// What a lane does for a memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Duty {
    /// Uses this memory's one read port.
    Read(ValueId),
    /// Uses its one write port.
    Write(ValueId),
    /// Takes a count of stores, which must not fall behind the control token that it was made from.
    Count,
}

/// Room for tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Room {
    /// How many it holds.
    pub slots: u32,
    /// Cycles from a token leaving until its slot can be filled again: one for each cut of ready.
    pub refill: u32,
}

impl Room {
    /// The room of a skid slot.
    pub const SKID: Self = Self { slots: 1, refill: 1 };
}

/// Ports of an op that fire together. A port that is in no lane fires by itself.
#[derive(Clone, Debug, Default)]
pub struct Lane {
    /// The positions of its operands.
    pub operands: SmallVec<[u32; 4]>,
    /// The positions of its results.
    pub results: SmallVec<[u32; 4]>,
    /// Which of them take part in one firing.
    pub firing: Firing,
    /// Where each operand may wait for it to fire.
    pub before: Room,
    /// Cycles from firing to offering results.
    pub latency: u32,
    /// Where results wait meanwhile, and until they are taken.
    pub after: Room,
    /// Whether it fires only while its result is ready, even if it has room.
    pub needs_ready: bool,
    /// Whether a token waits before it after reset.
    pub is_primed: bool,
    /// An earlier lane of the op, which fires once before each firing of this one.
    pub follows: Option<usize>,
    /// What it does for a memory.
    pub duty: Option<Duty>,
}

/// All the lanes of one op.
pub type Lanes = SmallVec<[Lane; 1]>;

impl Lane {
    /// A join of these ports, with no latency or room.
    pub fn new(operands: impl IntoIterator<Item = usize>, results: impl IntoIterator<Item = usize>) -> Self {
        Self {
            operands: operands.into_iter().map(|position| position as u32).collect(),
            results: results.into_iter().map(|position| position as u32).collect(),
            ..Self::default()
        }
    }

    /// One lane through all of an op's ports, with the latency and capacity of its shape.
    pub fn whole(op: Op<'_>, firing: Firing) -> Lanes {
        let shape = op.shape();
        let reads_ready =
            |pins: &Pins| pins.side == Side::Result && pins.signals().any(|signal| signal == Signal::Ready);
        let passes_ready = shape.paths.iter().any(|path| path.from.iter().any(reads_ready));
        let room = Room { slots: shape.capacity, refill: (shape.capacity > 0 && !passes_ready).into() };
        let lane = Self { firing, ..Self::new(0..op.operands().len(), 0..op.results().len()) };
        match shape.latency {
            0 => [Self { before: room, ..lane }].into(),
            latency => [Self { latency, after: room, ..lane }].into(),
        }
    }

    /// The operands among which it chooses; none unless it is a multiplexer or a merge.
    pub fn choices(&self) -> &[u32] {
        match self.firing {
            Firing::Mux => &self.operands[1..],
            Firing::Merge => &self.operands,
            _ => &[],
        }
    }
}
