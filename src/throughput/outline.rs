//! The nest of loops in the netlist's own terms, for reports and pictures.

use super::graph::Graph;
use super::loops::{Nest, ROOT};
use crate::netlist::{ChannelId, Netlist, NodeId};

/// One loop.
#[derive(Clone, Debug)]
pub struct LoopOutline {
    /// The first node that a back edge enters.
    pub header: NodeId,
    /// The position of the loop around it, which comes earlier.
    pub parent: Option<usize>,
    /// 1 for an outermost loop.
    pub depth: usize,
    /// For each value that goes round it, the channels that meet at its head, and whether each is a back edge.
    pub heads: Vec<Vec<(ChannelId, bool)>>,
}

/// Which loop each node is in.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Outer loops first.
    pub loops: Vec<LoopOutline>,
    /// For each node, the position of its innermost loop.
    pub loop_of: Vec<Option<usize>>,
    /// For each channel, whether its tokens are for the next iteration.
    pub is_back: Vec<bool>,
    /// The nodes as a first token would reach them.
    pub order: Vec<NodeId>,
}

impl Outline {
    /// Finds the loops from the wiring alone.
    pub fn new(netlist: &Netlist<'_>) -> Self {
        let graph = Graph::new(netlist);
        let nest = Nest::new(&graph, None);
        let position = |number| (number != ROOT).then(|| nest.loops.len() - 1 - number);
        let outline = |own: &super::loops::Loop| {
            let header = graph.steps[own.header].node;
            LoopOutline { header, parent: position(own.parent), depth: own.depth, heads: Vec::new() }
        };
        let mut loops: Vec<_> = nest.loops[ROOT + 1..].iter().rev().map(outline).collect();
        let channels = netlist.graph().edge_count();
        let mut loop_of = vec![None; netlist.graph().node_count()];
        let mut order = indexmap::IndexSet::new();
        for step in graph.order.iter().map(|&step| &graph.steps[step]) {
            let own = position(nest.loop_of[step.block]);
            if order.insert(step.node) {
                loop_of[step.node.index()] = own;
            }
            let meeting = step.choices().chain(step.inputs().take(step.lane.is_primed.into()));
            let head: Vec<_> = meeting
                .filter(|&edge| edge < channels)
                .map(|edge| (ChannelId::new(edge), graph.edges[edge].is_back))
                .collect();
            if let Some(own) = own.filter(|_| head.iter().any(|&(_, is_back)| is_back)) {
                loops[own].heads.push(head);
            }
        }
        // Only a merge can tell one entry of the loop from the next.
        for own in loops.iter_mut().filter(|own| own.heads.iter().any(|head| head.len() > 1)) {
            own.heads.retain(|head| head.len() > 1);
        }
        order.extend(netlist.graph().node_indices());
        let is_back = graph.edges[..channels].iter().map(|edge| edge.is_back).collect();
        let mut outline = Self { loops, loop_of, is_back, order: order.into_iter().collect() };
        super::fixed::outline(netlist, &mut outline);
        outline
    }
}
