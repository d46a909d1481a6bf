//! The channel protocol: a token on offer stays on offer, unchanged, until it is taken.
//!
//! Two units are excused. A `lazy_fork` may withdraw a token, and a `merge` may swap it for another. Whatever
//! passes such a token on within the cycle is excused too, as far as the next unit with a slot to catch it in.

use crate::ir::contract::{Shape, Side, Signal};
use crate::netlist::{ChannelId, Netlist};

/// The text of `handloom__protocol`, the one checker of the unit benches, the proofs and `sim --check-protocol`.
pub const CHECKER: &str = include_str!("../../templates/sim/protocol.sv");

/// What a channel's producer holds to while its token waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Promise {
    /// Valid stays high.
    pub valid: bool,
    /// The data stays the same.
    pub data: bool,
}

impl Promise {
    /// The whole protocol.
    pub const STEADY: Self = Self { valid: true, data: true };

    /// The promise on each result of a unit of this shape, given those on its operands.
    pub fn of_results(shape: &Shape, operands: &[Self], results: usize) -> Vec<Self> {
        let mut promises = vec![Self::STEADY; results];
        for path in shape.paths.iter().filter(|_| shape.capacity == 0) {
            // A valid that keeps its promise may still rise, which can bring other data to the front.
            let mut kept = Self::STEADY;
            for pins in &path.from {
                let read = || operands[pins.positions(operands.len())].iter();
                for signal in pins.signals() {
                    let (valid, data) = match signal {
                        Signal::Ready => (false, false),
                        Signal::Valid => (read().all(|promise| promise.valid), read().len() == 0),
                        Signal::Data => [read().all(|promise| promise.data); 2].into(),
                    };
                    kept = Self { valid: kept.valid && valid, data: kept.data && data };
                }
            }
            for pins in path.to.iter().filter(|pins| pins.side == Side::Result) {
                for promise in &mut promises[pins.positions(results)] {
                    promise.valid &= kept.valid || pins.signals().all(|signal| signal != Signal::Valid);
                    promise.data &= kept.data || pins.signals().all(|signal| signal != Signal::Data);
                }
            }
        }
        promises
    }

    /// The promise on each channel of a design.
    pub fn of_channels(netlist: &Netlist<'_>) -> Vec<Self> {
        let mut promises = vec![Self::STEADY; netlist.graph().edge_count()];
        let mut waiting: indexmap::IndexSet<_> = netlist.graph().node_indices().collect();
        while let Some(node) = waiting.pop() {
            let operands = netlist.pins(node, Side::Operand).iter().map(|channel| promises[channel.index()]);
            let (operands, results) = (operands.collect::<Vec<_>>(), netlist.pins(node, Side::Result));
            // Nothing is known of a user's RTL, so it is held to the protocol if all that it is given keeps it.
            let is_external = netlist.op(node).is_some_and(|op| op.callee().is_some());
            if is_external && operands.iter().all(|&promise| promise == Self::STEADY) {
                continue;
            }
            let made = Self::of_results(&netlist.shape(node), &operands, results.len());
            for (&channel, made) in results.iter().zip(made).filter(|(to, _)| **to != ChannelId::end()) {
                let made = Self { data: made.data || netlist.ty(channel).width() == 0, ..made };
                if std::mem::replace(&mut promises[channel.index()], made) != made {
                    waiting.insert(netlist.ends(channel).1);
                }
            }
        }
        promises
    }
}
