//! The rules of the test bench, which the interpreter and `verilator/harness.cpp` both keep.
//!
//! Rising edges are numbered from 0 after reset. Each argument is offered once, from the edge after its call begins.
//! Each result is taken once. A call ends at the edge at which its last result is taken, and the next begins once
//! every argument has been taken too. With stalls, arguments come late, results wait, and memory is read-first.

use super::{Deadlock, Traffic, Values};
use crate::netlist::Netlist;

/// How to run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The seed from which arguments are delayed and results stalled at random.
    pub stall: Option<u32>,
    /// The cycle at which to give up.
    pub max_cycles: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { stall: None, max_cycles: 100_000_000 }
    }
}

impl Settings {
    /// Whether the bench acts on a port at an edge: always, or one time in three with stalls.
    pub(super) fn acts(self, cycle: u64, port: usize) -> bool {
        self.stall.is_none_or(|seed| {
            let mixed =
                (cycle << 32 ^ (port as u64) << 20 ^ u64::from(seed)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32).is_multiple_of(3)
        })
    }
}

/// How many cycles may pass without a transfer before that is a deadlock: longer than any unit works in silence.
pub(super) fn patience(netlist: &Netlist<'_>) -> u64 {
    let silence = |node| match netlist.op(node) {
        // Nothing is known of a user's RTL.
        Some(op) if op.callee().is_some() => 1 << 16,
        _ => {
            let shape = netlist.shape(node);
            shape.latency + shape.capacity + shape.interval
        }
    };
    256 + 4 * u64::from(netlist.graph().node_indices().map(silence).max().unwrap_or(0))
}

/// Why a run stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// Every call gave all its results.
    Finished,
    /// Nothing moves any more.
    Deadlock(Deadlock),
    /// The limit of cycles was reached.
    Timeout,
}

/// What a simulator saw.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Why it stopped.
    pub ending: Ending,
    /// The number of the last edge; after a deadlock, of the last at which a token moved.
    pub cycles: u64,
    /// The outputs of each call that finished.
    pub outputs: Vec<Values>,
    /// How it was run, so that a deadlock can be replayed.
    pub settings: Settings,
    /// What each channel did in the last cycles before the limit, if the run came so far.
    pub lately: Vec<Traffic>,
}
