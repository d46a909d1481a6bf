//! An op's timing shape: how long tokens take, how many it holds, and which signals pass straight through.

use std::ops::{Bound, Range, RangeBounds};

use smallvec::SmallVec;

/// A side of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Where tokens come in.
    Operand,
    /// Where tokens go out.
    Result,
}

/// A wire of a channel. On a memory, `Data` is the word read and `Ready` stands for all the request pins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Signal {
    /// Runs forwards.
    Data,
    /// Runs forwards.
    Valid,
    /// Runs backwards.
    Ready,
}

impl Signal {
    /// The three signals, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Data, Self::Valid, Self::Ready];
}

/// Some signals of some ports of an op, as in `ins(1..).valid()`.
#[derive(Clone, Copy, Debug)]
pub struct Pins {
    /// The side of the ports.
    pub side: Side,
    start: u32,
    end: u32,
    signals: u8,
}

/// These operands, with no signal chosen yet.
pub fn ins(positions: impl RangeBounds<usize>) -> Pins {
    Pins::new(Side::Operand, positions)
}

/// These results, with no signal chosen yet.
pub fn outs(positions: impl RangeBounds<usize>) -> Pins {
    Pins::new(Side::Result, positions)
}

impl Pins {
    fn new(side: Side, positions: impl RangeBounds<usize>) -> Self {
        let start = if let Bound::Included(&start) = positions.start_bound() { start as u32 } else { 0 };
        let end = match positions.end_bound() {
            Bound::Included(&last) => last as u32 + 1,
            Bound::Excluded(&end) => end as u32,
            Bound::Unbounded => u32::MAX,
        };
        Self { side, start, end, signals: 0 }
    }

    fn with(self, signal: Signal) -> Self {
        Self { signals: self.signals | 1 << signal as u8, ..self }
    }

    /// Adds their data.
    pub fn data(self) -> Self {
        self.with(Signal::Data)
    }

    /// Adds their valid.
    pub fn valid(self) -> Self {
        self.with(Signal::Valid)
    }

    /// Adds their ready.
    pub fn ready(self) -> Self {
        self.with(Signal::Ready)
    }

    /// Adds their data and valid.
    pub fn token(self) -> Self {
        self.data().valid()
    }

    /// The positions covered, on a side with `count` ports.
    pub fn positions(self, count: usize) -> Range<usize> {
        count.min(self.start as usize)..count.min(self.end.max(self.start) as usize)
    }

    /// The signals chosen.
    pub fn signals(self) -> impl Iterator<Item = Signal> + Clone {
        Signal::ALL.into_iter().filter(move |&signal| self.signals >> signal as u8 & 1 == 1)
    }
}

/// Every pin of `to` depends on every pin of `from` within one cycle.
#[derive(Clone, Debug)]
pub struct Path {
    /// Pins that the op reads.
    pub from: SmallVec<[Pins; 1]>,
    /// Pins that the op drives, all on one side.
    pub to: SmallVec<[Pins; 1]>,
}

/// How an op behaves in time. It may claim a path that the RTL lacks, but must not leave one out.
#[derive(Clone, Debug)]
pub struct Shape {
    /// Cycles from taking operands to offering results.
    pub latency: u32,
    /// Tokens held when the results are stalled.
    pub capacity: u32,
    /// Cycles from one token to the next, at best.
    pub interval: u32,
    /// The combinational paths.
    pub paths: Vec<Path>,
}

impl Shape {
    /// No latency, no storage and no paths.
    pub fn new() -> Self {
        Self { latency: 0, capacity: 0, interval: 1, paths: Vec::with_capacity(8) }
    }

    /// Data and valid pass forwards, and ready backwards.
    pub fn wire() -> Self {
        Self::new().passing_tokens().passing_ready()
    }

    /// Every path that a well-behaved unit could have: all but ready to valid.
    pub fn opaque() -> Self {
        Self::new()
            .path(ins(..).token(), outs(..).token())
            .path(ins(..).token(), ins(..).ready())
            .passing_ready()
    }

    /// Adds a path.
    #[inline]
    pub fn path(mut self, from: Pins, to: Pins) -> Self {
        self.paths.push(Path { from: [from].into(), to: [to].into() });
        self
    }

    /// Adds a path between ports that are not next to each other.
    pub fn paths(mut self, from: impl IntoIterator<Item = Pins>, to: impl IntoIterator<Item = Pins>) -> Self {
        self.paths.push(Path { from: from.into_iter().collect(), to: to.into_iter().collect() });
        self
    }

    /// Adds the paths from data to data and from valid to valid.
    pub fn passing_tokens(self) -> Self {
        self.path(ins(..).data(), outs(..).data()).path(ins(..).valid(), outs(..).valid())
    }

    /// Adds the path from ready to ready.
    pub fn passing_ready(self) -> Self {
        self.path(outs(..).ready(), ins(..).ready())
    }

    /// Adds the paths of a join, in which each operand is ready only when the others are valid.
    pub fn joining(self, operands: usize) -> Self {
        match operands {
            0 | 1 => self,
            2 => self.path(ins(..1).valid(), ins(1..).ready()).path(ins(1..).valid(), ins(..1).ready()),
            _ => self.path(ins(..).valid(), ins(..).ready()),
        }
    }

    /// Sets the latency and the capacity.
    pub fn holding(self, latency: u32, capacity: u32) -> Self {
        Self { latency, capacity, ..self }
    }

    /// Sets the interval.
    pub fn every(self, interval: u32) -> Self {
        Self { interval, ..self }
    }
}

impl Default for Shape {
    fn default() -> Self {
        Self::new()
    }
}
