//! The graph of lanes, in the order in which a first token would reach them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::DfsPostOrder;

use crate::ir::contract::{Firing, Lane, Lanes, Side};
use crate::netlist::{ChannelId, Netlist, NodeId};

/// A lane of one node. Its operands and results are numbers of edges.
pub(crate) struct Step {
    pub node: NodeId,
    pub scope: usize,
    pub lane: Lane,
    /// The block whose tokens make it fire.
    pub block: usize,
}

/// A channel, or the link between two lanes of one op.
#[derive(Clone, Copy, Default)]
pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    /// Edges that carry equally many tokens have one block, which is the number of one of them.
    pub block: usize,
    /// Whether its tokens are for the next iteration.
    pub is_back: bool,
}

/// Steps, and the edges between them. Without its back edges it has no cycle.
pub(crate) struct Graph {
    pub steps: Vec<Step>,
    /// The netlist's channels by their numbers, and then the links. No step lists the channel of a memory.
    pub edges: Vec<Edge>,
    /// Every step, after all that feed it through forward edges.
    pub order: Vec<usize>,
    /// Whether the blocks are those of a control-flow graph: each has one way of being entered and one of being left.
    pub is_control_flow: bool,
}

impl Step {
    pub fn inputs(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.lane.operands.iter().map(|&edge| edge as usize)
    }

    pub fn outputs(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.lane.results.iter().map(|&edge| edge as usize)
    }

    pub fn choices(&self) -> impl Iterator<Item = usize> + Clone {
        self.lane.choices().iter().map(|&edge| edge as usize)
    }

    /// The edges that carry a token in only some firings, each with the value that selects it.
    fn selected(&self) -> impl Iterator<Item = (usize, usize)> {
        let sides = self.outputs().rev().filter(|_| self.lane.firing == Firing::Branch);
        self.choices().chain(sides).enumerate()
    }

    /// The edges that carry a token in every firing.
    fn steady(&self) -> impl Iterator<Item = usize> {
        let outputs = self.outputs().filter(|_| self.lane.firing != Firing::Branch);
        self.inputs().take(self.lane.operands.len() - self.lane.choices().len()).chain(outputs)
    }

    /// The edge that says what it selects.
    fn selector(&self) -> Option<usize> {
        match self.lane.firing {
            Firing::Branch | Firing::Mux => self.inputs().next(),
            Firing::Merge => self.outputs().nth(1),
            _ => None,
        }
    }
}

impl Graph {
    pub fn new(netlist: &Netlist<'_>) -> Self {
        let edges = vec![Edge::default(); netlist.graph().edge_count()];
        let mut graph =
            Self { steps: Vec::with_capacity(edges.len()), edges, order: Vec::new(), is_control_flow: true };
        netlist.graph().node_indices().for_each(|node| graph.add_node(netlist, node));
        for (number, step) in graph.steps.iter().enumerate() {
            step.inputs().for_each(|edge| graph.edges[edge].to = number);
            step.outputs().for_each(|edge| graph.edges[edge].from = number);
        }
        graph.find_blocks();
        graph.find_order();
        graph
    }

    fn add_node(&mut self, netlist: &Netlist<'_>, node: NodeId) {
        let pins = [Side::Operand, Side::Result].map(|side| netlist.pins(node, side));
        let mut lanes: Lanes = match netlist.op(node) {
            Some(op) => (op.kind().lanes)(op),
            None => [Lane { firing: Firing::Copy, ..Lane::new(0..pins[0].len(), 0..pins[1].len()) }].into(),
        };
        if !matches!(&*lanes, [lane] if lane.operands.len() + lane.results.len() == pins[0].len() + pins[1].len())
        {
            let mut is_alone = pins.map(|channels| vec![true; channels.len()]);
            for lane in &lanes {
                lane.operands.iter().for_each(|&port| is_alone[0][port as usize] = false);
                lane.results.iter().for_each(|&port| is_alone[1][port as usize] = false);
            }
            lanes.extend(
                (0..pins[0].len()).filter(|&port| is_alone[0][port]).map(|port| Lane::new([port], [])),
            );
            lanes.extend(
                (0..pins[1].len()).filter(|&port| is_alone[1][port]).map(|port| Lane::new([], [port])),
            );
        }
        let first = self.steps.len();
        for mut lane in lanes {
            for (ports, channels) in [(&mut lane.operands, pins[0]), (&mut lane.results, pins[1])] {
                ports.retain(|port| {
                    let channel = channels[*port as usize];
                    *port = channel.index() as u32;
                    channel != ChannelId::end() && netlist.ty(channel).is_handshake()
                });
            }
            if let Some(earlier) = lane.follows {
                lane.operands.push(self.edges.len() as u32);
                self.steps[first + earlier].lane.results.push(self.edges.len() as u32);
                self.edges.push(Edge::default());
            }
            if lane.choices().len() == 1 {
                lane.firing = Firing::Join;
            }
            self.steps.push(Step { node, scope: netlist.scope_of(node), lane, block: 0 });
        }
    }

    /// Blocks come from the wiring alone, since hand-written IR names none.
    fn find_blocks(&mut self) {
        // One more block takes the steps that have no edge.
        let (mut values, mut blocks) =
            (UnionFind::new(self.edges.len()), UnionFind::new(self.edges.len() + 1));
        for step in
            self.steps.iter().filter(|step| matches!(step.lane.firing, Firing::Copy | Firing::LazyCopy))
        {
            step.steady().reduce(|first, other| (values.union(first, other), first).1);
        }
        let mut selections = HashMap::default();
        for step in &self.steps {
            step.steady().reduce(|first, other| (blocks.union(first, other), first).1);
            if let Some(selector) = step.selector().map(|edge| values.find_mut(edge)) {
                for (value, edge) in step.selected() {
                    blocks.union(*selections.entry((selector, value)).or_insert(edge), edge);
                }
            }
        }
        let blocks = blocks.into_labeling();
        self.edges.iter_mut().zip(&blocks).for_each(|(edge, &block)| edge.block = block);
        let mut selectors = HashMap::default();
        for step in &mut self.steps {
            let edge = step.steady().next();
            step.block = blocks[edge.unwrap_or(self.edges.len())];
            let (selector, is_branch) =
                (step.selector().map(|edge| values.find_mut(edge)), step.lane.firing == Firing::Branch);
            for (_, edge) in step.selected() {
                let mut agrees = |key| *selectors.entry(key).or_insert(selector) == selector;
                self.is_control_flow &= blocks[edge] != step.block
                    && agrees((step.block, is_branch))
                    && agrees((blocks[edge], !is_branch));
            }
            self.is_control_flow &= !step.lane.is_primed;
        }
    }

    /// Each step's place in a depth-first order that follows tokens, but not the selectors that steer them.
    /// A loop's header comes before any merge that the loop leads to.
    fn ranks(&self) -> Vec<usize> {
        let mut graph = DiGraph::<(), ()>::with_capacity(self.steps.len() + 1, 2 * self.edges.len());
        (0..=self.steps.len()).for_each(|_| _ = graph.add_node(()));
        let entry = NodeIndex::new(self.steps.len());
        for (number, step) in self.steps.iter().enumerate() {
            let carriers = step.inputs().filter(|&edge| Some(edge) != step.selector());
            let sources = carriers.map(|edge| NodeIndex::new(self.edges[edge].from));
            for source in sources.chain(step.lane.operands.is_empty().then_some(entry)) {
                graph.add_edge(source, NodeIndex::new(number), ());
            }
        }
        let (mut ranks, mut search) =
            (vec![usize::MAX; graph.node_count()], DfsPostOrder::new(&graph, entry));
        for (node, rank) in std::iter::from_fn(|| search.next(&graph)).zip((0..graph.node_count()).rev()) {
            ranks[node.index()] = rank;
        }
        ranks
    }

    /// Takes steps whose inputs have all come. When there is none, a merge that has only some is a loop's header.
    fn find_order(&mut self) {
        let ranks = self.ranks();
        let Self { steps, edges, order, .. } = self;
        let mut peers = HashMap::<_, Vec<usize>>::default();
        for step in steps.iter() {
            step.choices()
                .for_each(|edge| peers.entry((edges[edge].block, step.block)).or_default().push(edge));
        }
        let mut missing: Vec<_> = steps.iter().map(|step| step.lane.operands.len()).collect();
        let mut ready: Vec<_> = (0..steps.len()).rev().filter(|&step| missing[step] == 0).collect();
        let mut closing: Vec<_> =
            steps.iter().filter(|step| step.lane.is_primed).flat_map(Step::inputs).collect();
        let (mut has_come, mut headers, mut unreached) =
            (vec![false; edges.len()], BinaryHeap::new(), 0..steps.len());
        let mut coming = Vec::new();
        loop {
            closing.iter().for_each(|&edge| edges[edge].is_back = true);
            for edge in closing.drain(..).chain(coming.drain(..)) {
                if std::mem::replace(&mut has_come[edge], true) {
                    continue;
                }
                let (number, step) = (edges[edge].to, &steps[edges[edge].to]);
                missing[number] -= 1;
                let is_steered = step.lane.firing != Firing::Mux || has_come[step.lane.operands[0] as usize];
                if missing[number] == 0 {
                    ready.push(number);
                } else if is_steered && missing[number] < step.lane.choices().len() {
                    headers.push(Reverse((ranks[number], number)));
                }
            }
            if let Some(step) = ready.pop() {
                order.push(step);
                coming.extend(steps[step].outputs().rev());
                continue;
            }
            let candidates = std::iter::from_fn(|| headers.pop()).map(|Reverse((_, step))| step);
            let Some(header) = candidates.chain(&mut unreached).find(|&step| missing[step] > 0) else {
                return;
            };
            for edge in steps[header].inputs().filter(|&edge| !has_come[edge]) {
                closing.push(edge);
                closing.extend(peers.remove(&(edges[edge].block, steps[header].block)).into_iter().flatten());
            }
        }
    }
}
