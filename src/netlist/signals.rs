//! The graph of single signals, whose edges are the combinational paths that the ops declare.

use std::convert::Infallible;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use petgraph::Direction;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};

use super::{ChannelId, Netlist, NodeId};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Type;
use crate::ir::contract::{Pins, Side, Signal};
use crate::parallel;

/// A node of the [`SignalGraph`].
pub type SignalId = NodeIndex;

/// Three nodes for each channel. A path from many pins to many goes through a hub, so size stays linear.
pub struct SignalGraph<'n, 'm> {
    netlist: &'n Netlist<'m>,
    graph: DiGraph<(), ()>,
}

impl<'n, 'm> SignalGraph<'n, 'm> {
    /// Reads the shape of every node.
    pub fn new(netlist: &'n Netlist<'m>) -> Self {
        let signals = 3 * netlist.graph().edge_count();
        let mut this = Self { netlist, graph: DiGraph::with_capacity(signals + signals / 8, 2 * signals) };
        (0..signals).for_each(|_| _ = this.graph.add_node(()));
        // Each path is the signals up to its first mark, which it reads, and those up to its second, which it drives.
        let list_paths = |nodes: Range<usize>, (pins, marks): &mut (Vec<_>, Vec<_>)| {
            for node in nodes.map(NodeId::new) {
                for path in &netlist.shape(node).paths {
                    marks.push(
                        [&path.from, &path.to].map(|groups| Self::collect(netlist, node, groups, pins)),
                    );
                }
            }
        };
        let Ok(()) = parallel::in_order(netlist.graph().node_count(), list_paths, |(pins, marks)| {
            let mut start = 0;
            for [middle, end] in marks.drain(..) {
                this.connect(&pins[start..middle], &pins[middle..end]);
                start = end;
            }
            pins.clear();
            Ok::<_, Infallible>(())
        });
        // The outside may wait for every result before it takes any.
        for root in
            (0..netlist.scopes().len()).take_while(|&scope| netlist.scopes()[scope].instance.is_none())
        {
            let results = |signal| {
                netlist.ports(root).1.map(move |node| Self::id(netlist.pins(node, Side::Operand)[0], signal))
            };
            this.connect(
                &results(Signal::Valid).collect::<Vec<_>>(),
                &results(Signal::Ready).collect::<Vec<_>>(),
            );
        }
        this
    }

    /// The graph itself.
    pub fn graph(&self) -> &DiGraph<(), ()> {
        &self.graph
    }

    /// The node of one signal.
    #[inline]
    pub fn id(channel: ChannelId, signal: Signal) -> SignalId {
        SignalId::new(3 * channel.index() + signal as usize)
    }

    /// The signal of a node; none for a hub.
    #[inline]
    pub fn signal(&self, id: SignalId) -> Option<(ChannelId, Signal)> {
        let channel = id.index() / 3;
        (channel < self.netlist.graph().edge_count())
            .then(|| (ChannelId::new(channel), Signal::ALL[id.index() % 3]))
    }

    /// The unit or port that drives a signal; none for a hub.
    pub fn driver(&self, id: SignalId) -> Option<NodeId> {
        let (channel, signal) = self.signal(id)?;
        let (producer, consumer) = self.netlist.ends(channel);
        Some(if signal == Signal::Ready { consumer } else { producer })
    }

    /// Every node, each after all that it depends on. Fails with the ops of a combinational loop.
    pub fn order(&self) -> Result<Vec<SignalId>> {
        let mut order = self.search(&mut FixedBitSet::with_capacity(self.graph.node_count()), |ring| {
            Err(self.loop_error(ring))
        })?;
        order.reverse();
        Ok(order)
    }

    /// Searches depth first from the arguments, and returns the nodes as they are finished.
    ///
    /// Nodes in `removed` are passed by. `on_loop` is given loops that are still whole, and returns the position of the
    /// node to remove. One search may leave loops that a second finds.
    pub fn search(
        &self,
        removed: &mut FixedBitSet,
        mut on_loop: impl FnMut(&[SignalId]) -> Result<usize>,
    ) -> Result<Vec<SignalId>> {
        const NEW: u32 = u32::MAX;
        const FINISHED: u32 = u32::MAX - 1;
        let mut depths = vec![NEW; self.graph.node_count()];
        removed.ones().for_each(|node| depths[node] = FINISHED);
        let mut finished = Vec::with_capacity(depths.len());
        let (mut stack, mut next_edges) = (Vec::new(), Vec::<Option<EdgeIndex>>::new());
        // The depths of removed nodes that are on the stack, in rising order.
        let mut broken = Vec::<usize>::new();
        let arguments = self.netlist.ports(0).0.map(|node| self.netlist.pins(node, Side::Result)[0]);
        let entries = arguments
            .filter(|&channel| channel != ChannelId::end())
            .map(|channel| Self::id(channel, Signal::Valid));
        for root in entries.chain(self.graph.node_indices()) {
            let mut entering = Some(root).filter(|root| depths[root.index()] == NEW);
            loop {
                if let Some(node) = entering.take() {
                    depths[node.index()] = stack.len() as u32;
                    stack.push(node);
                    next_edges.push(self.graph.first_edge(node, Direction::Outgoing));
                }
                let Some(next) = next_edges.last_mut() else { break };
                let Some(edge) = *next else {
                    next_edges.pop();
                    finished.extend(stack.pop().inspect(|node| depths[node.index()] = FINISHED));
                    broken.pop_if(|depth| *depth == stack.len());
                    continue;
                };
                *next = self.graph.next_edge(edge, Direction::Outgoing);
                let target = self.graph.raw_edges()[edge.index()].target();
                match depths[target.index()] {
                    NEW => entering = Some(target),
                    FINISHED => {}
                    depth if broken.last().is_some_and(|&last| last >= depth as usize) => {}
                    depth => {
                        let cut = depth as usize + on_loop(&stack[depth as usize..])?;
                        removed.insert(stack[cut].index());
                        broken.push(cut);
                    }
                }
            }
        }
        Ok(finished)
    }

    /// The refusal of a loop, naming the ops on it.
    pub fn loop_error(&self, ring: &[SignalId]) -> crate::diagnostic::Error {
        let mut nodes: Vec<_> = ring.iter().filter_map(|&id| self.driver(id)).collect();
        nodes.dedup();
        let mut names: Vec<_> = nodes.iter().take(30).map(|&node| self.netlist.describe(node)).collect();
        names.extend((nodes.len() > names.len()).then(|| "...".into()));
        let cause = "it is on a combinational loop";
        let error = nodes
            .iter()
            .find_map(|&node| self.netlist.op(node))
            .map_or_else(|| Diagnostic::new(cause), |op| op.error(cause));
        error.note(format!("the loop runs through {}", names.join(", "))).into()
    }

    /// Appends the signals of these pins, and returns the new length.
    fn collect(netlist: &Netlist<'_>, node: NodeId, groups: &[Pins], signals: &mut Vec<SignalId>) -> usize {
        for pins in groups {
            let channels = netlist.pins(node, pins.side);
            for &channel in channels[pins.positions(channels.len())]
                .iter()
                .filter(|&&channel| channel != ChannelId::end())
            {
                let exists = |signal: Signal| match netlist.ty(channel) {
                    Type::Raw(_) => signal == Signal::Data,
                    ty => signal != Signal::Data || ty.width() > 0,
                };
                for signal in pins.signals().filter(|&signal| exists(signal)) {
                    signals.push(Self::id(channel, signal));
                }
            }
        }
        signals.len()
    }

    fn connect(&mut self, from: &[SignalId], to: &[SignalId]) {
        if from.len() * to.len() > from.len() + to.len() + 2 {
            let hub = [self.graph.add_node(())];
            self.connect(from, &hub);
            self.connect(&hub, to);
        } else {
            from.iter().for_each(|&from| to.iter().for_each(|&to| _ = self.graph.add_edge(from, to, ())));
        }
    }
}
