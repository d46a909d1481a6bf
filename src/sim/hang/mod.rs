//! Why a run did not finish, by op name.
//!
//! A deadlock is replayed in the interpreter ([`stop`]) and becomes a graph of who waits for whom ([`waits`]). If
//! more slots let the circuit finish ([`slots`]), that is the cause. If not, [`cause`] finds where the token went
//! missing. A run that is still moving is no deadlock, and [`endless`] names the loop that keeps it so.

mod cause;
mod endless;
mod slots;
mod stop;
mod text;
mod waits;
mod wiring;

use serde::Serialize;

use super::{Call, Outcome};
use crate::netlist::{ChannelId, Netlist, NodeId};
use cause::Finding;
pub use slots::Slots;
use stop::Stop;
use waits::Waits;

/// The state in which a circuit stopped.
#[derive(Clone, Debug, PartialEq)]
pub struct Deadlock {
    /// For each channel of the netlist, whether it is valid and whether it is ready.
    pub channels: Vec<(bool, bool)>,
    /// The positions of the results that never came.
    pub missing: Vec<usize>,
}

/// The kinds of reason for not finishing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// An op waits for a token that went elsewhere, or never was.
    MissingToken,
    /// A token waits for room that only its own progress would make.
    FullBuffer,
    /// Tokens still move, and never take the way out.
    EndlessLoop,
}

/// Why a run did not finish; empty if it did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    /// The kind of reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// The ops that the cause names, the likeliest culprit first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suspects: Vec<String>,
    /// The slots with which the circuit got further.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub slots: Vec<Slots>,
    /// The ops that hold a token that they cannot use, nearest to the cause first.
    pub blocked: Vec<String>,
    /// The cause and who waits for whom, in at most 39 lines.
    pub explanation: Vec<String>,
    /// The channels of the chain or ring that those lines follow.
    #[serde(skip)]
    pub ring: Vec<ChannelId>,
    /// The nodes of the suspects.
    #[serde(skip)]
    pub culprits: Vec<NodeId>,
}

impl Explanation {
    pub(super) fn of_deadlock(
        netlist: &Netlist<'_>,
        calls: &[Call],
        outcome: &Outcome,
        deadlock: &Deadlock,
    ) -> Self {
        let waits = Waits::new(Stop::replay(netlist, calls, outcome, deadlock));
        let cure = slots::find(&waits, calls, outcome);
        let finding = Finding::new(&waits, cure.as_ref());
        let on_chain = finding.chain.iter().rev().map(|&wait| waits.graph[wait].node);
        let nodes: indexmap::IndexSet<_> =
            finding.culprits.iter().copied().chain(on_chain).chain(netlist.graph().node_indices()).collect();
        let is_blocked =
            |&node: &NodeId| netlist.op(node).is_some() && waits.stop.held(node).next().is_some();
        Self {
            cause: Some(finding.cause),
            suspects: names(netlist, finding.culprits.iter().copied()),
            blocked: names(netlist, nodes.into_iter().filter(is_blocked)),
            explanation: text::lines(&waits, &finding),
            ring: finding.chain[finding.core..].iter().map(|&wait| waits.graph[wait].want.channel).collect(),
            culprits: finding.culprits,
            slots: cure.map(|cure| cure.slots).unwrap_or_default(),
        }
    }
}

fn names(netlist: &Netlist<'_>, nodes: impl Iterator<Item = NodeId>) -> Vec<String> {
    nodes.map(|node| netlist.name(node).to_owned()).collect()
}
