//! Naming the ops that a stopped circuit is blocked at.

use std::collections::VecDeque;

use crate::ir::contract::Side;
use crate::netlist::{ChannelId, Netlist, NodeId, NodeKind};

/// The most ops that are explained.
const MOST_SHOWN: usize = 12;

/// The state in which a circuit stopped.
#[derive(Clone, Debug, PartialEq)]
pub struct Deadlock {
    /// For each channel of the netlist, whether it is valid and whether it is ready.
    pub channels: Vec<(bool, bool)>,
    /// The positions of the results that never came.
    pub missing: Vec<usize>,
}

impl Deadlock {
    /// The ops that hold a token that they cannot use, nearest to the missing results first.
    pub fn blocked(&self, netlist: &Netlist<'_>) -> Vec<NodeId> {
        let free = netlist.free_running();
        let is_stuck =
            |channel: &ChannelId| !free[channel.index()] && self.channels[channel.index()] == (true, false);
        let lacks = |node| self.lacking(netlist, node).next().is_some();
        let backed_up = |node| {
            netlist
                .pins(node, Side::Result)
                .iter()
                .any(|channel| *channel != ChannelId::end() && is_stuck(channel))
        };
        let mut blocked: Vec<_> = self.upstream_of_missing(netlist).collect();
        blocked.retain(|&node| {
            netlist.op(node).is_some() && netlist.pins(node, Side::Operand).iter().any(is_stuck)
        });
        // An op that only passes on back-pressure says less than one that waits for a token.
        blocked.sort_by_key(|&node| (backed_up(node), !lacks(node)));
        blocked
    }

    /// What is missing, and who waits for whom, one line each.
    pub fn explain(&self, netlist: &Netlist<'_>) -> Vec<String> {
        let results: Vec<_> = netlist.ports(0).1.collect();
        let source = |channel| netlist.describe(netlist.ends(channel).0);
        let never_came = |&position: &usize| {
            format!(
                "{} never came from {}",
                netlist.describe(results[position]),
                source(netlist.pins(results[position], Side::Operand)[0])
            )
        };
        let mut lines: Vec<_> = self.missing.iter().take(MOST_SHOWN).map(never_came).collect();
        let blocked = self.blocked(netlist);
        for (&node, op) in blocked.iter().take(MOST_SHOWN).filter_map(|node| Some((node, netlist.op(*node)?)))
        {
            let place =
                netlist.module().place(op.location()).map(|place| format!(" ({place})")).unwrap_or_default();
            let stalled = |channel: &&ChannelId| self.channels.get(channel.index()) == Some(&(true, false));
            let wait = match (
                netlist.pins(node, Side::Result).iter().find(stalled),
                self.lacking(netlist, node).next(),
            ) {
                (Some(&channel), _) => {
                    format!("waits for {} to take its token", netlist.describe(netlist.ends(channel).1))
                }
                (None, Some((operand, channel))) => {
                    format!("waits for `{}` from {}", op.operand_port(operand), source(channel))
                }
                (None, None) => "does not take the tokens on offer".into(),
            };
            lines.push(format!("{}{place} {wait}", netlist.describe(node)));
        }
        lines.extend(
            (blocked.len() > MOST_SHOWN)
                .then(|| format!("{} more ops are blocked", blocked.len() - MOST_SHOWN)),
        );
        lines
    }

    /// The operands of a node that have no token.
    fn lacking<'a>(
        &'a self,
        netlist: &'a Netlist<'_>,
        node: NodeId,
    ) -> impl Iterator<Item = (usize, ChannelId)> + 'a {
        let operands = netlist.pins(node, Side::Operand).iter().copied().enumerate();
        operands.filter(move |&(_, channel)| {
            netlist.ty(channel).is_handshake() && !self.channels[channel.index()].0
        })
    }

    /// Every node, starting from the missing results and going against the flow.
    fn upstream_of_missing(&self, netlist: &Netlist<'_>) -> impl Iterator<Item = NodeId> {
        let is_missing = |&node: &NodeId| matches!(netlist.graph()[node].kind, NodeKind::Result(at) if self.missing.contains(&(at as usize)));
        let mut queue: VecDeque<_> = netlist.ports(0).1.filter(is_missing).collect();
        let mut seen = indexmap::IndexSet::new();
        while let Some(node) = queue.pop_front() {
            if seen.insert(node) {
                queue
                    .extend(netlist.pins(node, Side::Operand).iter().map(|&channel| netlist.ends(channel).0));
            }
        }
        seen.extend(netlist.graph().node_indices());
        seen.into_iter()
    }
}
