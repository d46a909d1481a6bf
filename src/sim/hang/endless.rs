//! Naming the loop that is still running at the limit of cycles.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::text::steering;
use super::wiring::{handshakes, operands_behind, sources};
use super::{Cause, Explanation, names};
use crate::dialect::sync::EnterOp;
use crate::ir::contract::{Side, Signal};
use crate::netlist::{ChannelId, Netlist, NodeId};
use crate::sim::words::{counted, located, port};
use crate::sim::{Meter, Outcome};

/// The most ways out that are named.
const MOST_EXITS: usize = 4;

impl Explanation {
    pub(in crate::sim) fn of_timeout(netlist: &Netlist<'_>, outcome: &Outcome) -> Self {
        let free = netlist.free_running();
        let transfers = |channel: ChannelId| {
            outcome
                .lately
                .get(channel.index())
                .filter(|_| !free[channel.index()])
                .map_or(0, |traffic| traffic.transfers)
        };
        let busiest = |node| {
            handshakes(netlist, node, Side::Result).map(|pin| pin.1).max_by_key(|&channel| transfers(channel))
        };
        let ring: Vec<_> = netlist.graph().edge_indices().filter(|&channel| transfers(channel) > 0).collect();
        if ring.is_empty() {
            return Self::default();
        }
        let window = counted(Meter::window(outcome.settings), "cycle");
        let mut explanation = vec![format!(
            "no deadlock: tokens moved on {} in the last {window}",
            counted(ring.len() as u64, "channel")
        )];
        let mut culprits = Vec::new();
        // Branches on one condition are one way out.
        let mut conditions = Vec::new();
        for exit in unused_exits(netlist, |channel| transfers(channel) > 0) {
            let node = netlist.ends(exit).0;
            let deciders = operands_behind(netlist, node, Signal::Data, None);
            let condition = deciders
                .first()
                .and_then(|&at| sources(netlist, netlist.pins(node, Side::Operand)[at]).pop());
            let is_new = conditions.len() < MOST_EXITS && !conditions.contains(&condition);
            let Some(taken) = busiest(node).filter(|_| is_new) else { continue };
            conditions.push(condition);
            let (op, tokens) = (located(netlist, node), counted(transfers(taken), "token"));
            let [taken, exit] = [taken, exit].map(|channel| port(netlist, channel, Side::Result));
            explanation
                .push(format!("a loop has not ended: {op} sent {tokens} by {taken}, and none by {exit}"));
            explanation.extend(steering(netlist, node).map(|line| format!("  {line}")));
            culprits.push(node);
        }
        if let Some((head, laps)) = unending_schedule(netlist, transfers) {
            explanation = vec![
                "no deadlock: this circuit has a fixed schedule, and cannot stall".into(),
                format!(
                    "a loop has not ended: {} went round {} in the last {window}",
                    located(netlist, head),
                    counted(laps, "time")
                ),
            ];
            culprits = vec![head];
        }
        let (cause, suspects) =
            (culprits.first().map(|_| Cause::EndlessLoop), names(netlist, culprits.iter().copied()));
        Self { cause, suspects, explanation, ring, culprits, ..Self::default() }
    }
}

/// The head of the scheduled loop that goes round and is never entered anew, and how often it went round.
fn unending_schedule(netlist: &Netlist<'_>, strobes: impl Fn(ChannelId) -> u64) -> Option<(NodeId, u64)> {
    netlist.graph().node_indices().find_map(|node| {
        let (entries, repeats) =
            netlist.pins(node, Side::Operand).split_at(EnterOp::entries(netlist.op(node)?)?);
        let [entries, laps] = [entries, repeats].map(|edges| edges.iter().copied().map(&strobes).sum());
        (entries == 0 && laps > 0).then_some((node, laps))
    })
}

/// The idle results of steering ops that are at work, from which an idle way leads to the function's results.
fn unused_exits(netlist: &Netlist<'_>, moves: impl Fn(ChannelId) -> bool) -> Vec<ChannelId> {
    let mut seen = FixedBitSet::with_capacity(netlist.graph().node_count());
    let (mut queue, mut exits) = (netlist.ports(0).1.collect::<VecDeque<NodeId>>(), Vec::new());
    while let Some(node) = queue.pop_front() {
        for (_, channel) in handshakes(netlist, node, Side::Operand).filter(|&(_, channel)| !moves(channel)) {
            let producer = netlist.ends(channel).0;
            let steers = || !operands_behind(netlist, producer, Signal::Data, None).is_empty();
            if seen.put(producer.index()) {
                continue;
            } else if steers() && handshakes(netlist, producer, Side::Result).any(|(_, other)| moves(other)) {
                exits.push(channel);
            } else {
                queue.push_back(producer);
            }
        }
    }
    exits
}
