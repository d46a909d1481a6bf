//! When everything happens.
//!
//! One strobe walks the blocks. Each op runs a fixed number of cycles after its block starts, and each edge passes
//! the strobe on after a fixed *delay*, without waiting for the block to finish. So a loop is pipelined, with the
//! delays around it as its interval; a branch that skips slow work is quicker; and a loop drains under the next.

mod constraints;
mod distances;
mod pace;
mod solve;
mod speeds;

use constraints::Constraints;
use cranelift_entity::SecondaryMap;
pub use distances::Distances;
pub use pace::{Limit, Pace};
pub use speeds::Speeds;

use super::analysis::Flow;
use super::program::{Id, Kind, Program};
use crate::frontend::cfg::BlockId;

/// The budgets that are tried, as percentages of the least that any schedule could meet. One below that keeps other
/// paths clear of the slowest op, so that none becomes the worst by bad luck in routing.
const BUDGETS: [u32; 11] = [65, 100, 112, 125, 140, 160, 180, 205, 235, 270, 320];
/// Above this many nodes, only two budgets are tried.
const LARGE: usize = 2000;

/// Where and when a node is computed.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub block: BlockId,
    /// The cycle, counted from its block's start, in which it reads its operands.
    pub start: i32,
    pub latency: i32,
    /// The first cycle in which a register can hold its value.
    pub held: i32,
    /// Whether it starts on the low bits of a sum before the high ones are there.
    pub overlaps: bool,
}

pub struct Schedule {
    /// None for wiring and constants.
    pub slots: SecondaryMap<Id, Option<Slot>>,
    pub distances: Distances,
    /// The cycle of the exit block from which the results are offered.
    pub finish: i32,
    /// The cycles that a call is expected to take.
    pub cycles: f64,
    /// The expected period, in nanoseconds.
    pub period: f64,
    /// The picoseconds of logic that one cycle may hold.
    budget: u32,
}

impl Schedule {
    /// The schedule for this period in nanoseconds or, without one, that which is expected to run soonest.
    pub fn new(program: &Program, flow: &Flow, speeds: &Speeds, period: Option<f64>) -> Self {
        let constraints = Constraints::new(program, flow, speeds);
        let least = constraints.least_budget();
        let budgets: Vec<_> = match period {
            Some(period) => vec![speeds::picoseconds(period).saturating_sub(speeds.overhead).max(1)],
            None if flow.nodes.len() > LARGE => vec![least, least * 3 / 2],
            None => BUDGETS.iter().map(|percent| least * percent / 100).collect(),
        };
        // A slower clock must gain something, since long paths are the less certain.
        let better = |best: Self, next: Self| if next.time() < 0.98 * best.time() { next } else { best };
        budgets
            .into_iter()
            .map(|budget| solve::solve(&constraints, budget))
            .reduce(better)
            .expect("a budget is listed")
    }

    /// The expected run time.
    pub fn time(&self) -> f64 {
        self.cycles * self.period
    }

    /// Whether a division is seldom enough to be done one at a time.
    pub fn is_serial(&self, program: &Program, id: Id) -> bool {
        self.slots[id].is_some_and(|slot| {
            matches!(program.kind(id), Kind::Divide { .. })
                && self.distances.interval(slot.block).is_none_or(|interval| interval >= slot.latency)
        })
    }
}
