//! The graph of who waits for whom. It starts from the results that never came.

use std::collections::VecDeque;

use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use super::stop::Stop;
use super::wiring::handshakes;
use crate::ir::contract::{Awaited, Side};
use crate::netlist::{ChannelId, NodeId};

/// How many stalled results of one op are followed, so that a wide fork costs no more than its width.
const MOST_STALLED: usize = 16;

/// A wait's position in the graph. Those nearer to the results come first.
pub(super) type WaitId = NodeIndex;

/// A token on a channel, which its producer owes, or room on it, which its consumer owes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Want {
    pub channel: ChannelId,
    pub is_room: bool,
}

/// An op that owes something. Its edges lead to what it wants first.
pub(super) struct Wait {
    pub want: Want,
    pub node: NodeId,
    /// The channel's position among the op's results or, for room, its operands.
    pub port: usize,
    pub awaited: Awaited,
}

pub(super) struct Waits<'a> {
    pub stop: Stop<'a>,
    pub graph: DiGraph<Wait, ()>,
    /// What the test bench itself wants.
    pub roots: Vec<WaitId>,
    ids: HashMap<Want, WaitId>,
}

impl<'a> Waits<'a> {
    pub fn new(stop: Stop<'a>) -> Self {
        let (netlist, (arguments, results)) = (stop.netlist, stop.netlist.ports(0));
        let results: Vec<_> = results.map(|node| netlist.pins(node, Side::Operand)[0]).collect();
        let mut roots: Vec<_> = stop
            .deadlock
            .missing
            .iter()
            .map(|&result| Want { channel: results[result], is_room: false })
            .collect();
        if roots.is_empty() {
            // The next call cannot begin.
            let offered = arguments.flat_map(|node| handshakes(netlist, node, Side::Result));
            roots.extend(
                offered
                    .filter(|pin| stop.is_stalled(pin.1))
                    .map(|(_, channel)| Want { channel, is_room: true }),
            );
        }
        let mut waits = Self { stop, graph: DiGraph::new(), roots: Vec::new(), ids: HashMap::default() };
        waits.roots = roots.into_iter().map(|want| waits.add(want)).collect();
        let mut next = 0;
        while next < waits.graph.node_count() {
            let id = WaitId::new(next);
            // A node's edges are walked from the last that was added.
            let wanted: Vec<_> = waits.wants_of(id).into_iter().map(|want| waits.add(want)).collect();
            wanted.into_iter().rev().for_each(|other| _ = waits.graph.add_edge(id, other, ()));
            next += 1;
        }
        waits
    }

    pub fn find(&self, want: Want) -> Option<WaitId> {
        self.ids.get(&want).copied()
    }

    /// Whether a token is stuck at this op, which is then more than an empty stretch of the way.
    pub fn holds_token(&self, id: WaitId) -> bool {
        let Wait { want, node, awaited, .. } = &self.graph[id];
        want.is_room
            || self.graph.neighbors(id).any(|next| self.graph[next].want.is_room)
            || self.stop.held(*node).any(|(operand, _)| awaited.operands.contains(&operand))
    }

    /// The shortest way from one of `starts` to `goal`, both ends included.
    pub fn path(&self, starts: impl IntoIterator<Item = WaitId>, goal: WaitId) -> Option<Vec<WaitId>> {
        let mut queue: VecDeque<_> = starts.into_iter().collect();
        let mut before: HashMap<_, _> = queue.iter().map(|&start| (start, None)).collect();
        while !before.contains_key(&goal) {
            let id = queue.pop_front()?;
            for next in self.graph.neighbors(id) {
                before.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    Some(id)
                });
            }
        }
        let mut path: Vec<_> = std::iter::successors(Some(goal), |id| before[id]).collect();
        path.reverse();
        Some(path)
    }

    fn add(&mut self, want: Want) -> WaitId {
        *self.ids.entry(want).or_insert_with(|| {
            let (producer, consumer) = self.stop.netlist.ends(want.channel);
            let (node, side) =
                if want.is_room { (consumer, Side::Operand) } else { (producer, Side::Result) };
            let port = self.stop.netlist.port_of(want.channel, side);
            self.graph.add_node(Wait { want, node, port, awaited: self.stop.awaited(node, side, port) })
        })
    }

    /// An op first needs room for what it offers, then its operands, and then room for what it would offer.
    fn wants_of(&mut self, id: WaitId) -> Vec<Want> {
        let (Wait { want, node, awaited, .. }, stop) = (&self.graph[id], &mut self.stop);
        let netlist = stop.netlist;
        let unready: Vec<_> = handshakes(netlist, *node, Side::Result)
            .filter(|&(_, channel)| !stop.is_ready(channel) && (want.is_room || channel != want.channel))
            .collect();
        let room = |stop: &mut Stop<'_>, is_offered: bool| -> Vec<_> {
            let results: Vec<_> = unready.iter().filter(|pin| stop.is_valid(pin.1) == is_offered).collect();
            let shares_operands = |&&(result, _): &&(usize, ChannelId)| {
                stop.awaited(*node, Side::Result, result)
                    .operands
                    .iter()
                    .any(|operand| awaited.operands.contains(operand))
            };
            let related = results.into_iter().filter(shares_operands).take(MOST_STALLED);
            related.map(|&(_, channel)| Want { channel, is_room: true }).collect()
        };
        let stalled = room(stop, true);
        if !stalled.is_empty() {
            return stalled;
        }
        let operands = awaited.operands.iter().map(|&operand| netlist.pins(*node, Side::Operand)[operand]);
        let empty: Vec<_> = operands
            .filter(|&channel| !stop.is_valid(channel))
            .map(|channel| Want { channel, is_room: false })
            .collect();
        if empty.is_empty() { room(stop, false) } else { empty }
    }
}
