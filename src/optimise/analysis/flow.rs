//! How often each block runs, and which block computes each node.

use cranelift_entity::{EntityRef, SecondaryMap};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::frontend::cfg::{BlockId, Cfg, Dominators, Loops};
use crate::optimise::program::{EdgeId, Id, Program};

/// The guess for a loop whose length depends on data.
const USUAL_TRIPS: f64 = 12.0;

pub struct Flow {
    dominators: Dominators,
    loops: Loops,
    /// The nodes, each after its operands.
    pub nodes: Vec<Id>,
    /// For each block, how often each of its edges is expected to be taken.
    counts: SecondaryMap<BlockId, Vec<f64>>,
    earliest: SecondaryMap<Id, Option<BlockId>>,
}

impl Flow {
    pub fn new(program: &Program) -> Self {
        let blocks = program.block_order();
        let dominators = Dominators::of_edges(program.incoming(&blocks), blocks);
        let (loops, nodes, (counts, earliest)) =
            (Loops::new(&dominators), program.node_order(), Default::default());
        let mut flow = Self { dominators, loops, nodes, counts, earliest };
        flow.guess_counts(program);
        for &block in &flow.dominators.order {
            let listed = program[block].params.iter().chain(&program[block].accesses);
            listed.for_each(|&id| flow.earliest[id] = Some(block));
        }
        for &id in flow.nodes.iter().filter(|&&id| program.kind(id).is_pure()) {
            let blocks = program[id].operands.iter().map(|&operand| flow.earliest(operand));
            flow.earliest[id] = blocks.max_by_key(|&block| flow.dominators.rank(block));
        }
        flow
    }

    /// A loop is left as often as it is entered, and other branches go each way as often.
    fn guess_counts(&mut self, program: &Program) {
        let mut exits = SecondaryMap::<BlockId, f64>::new();
        let left = |block: BlockId, to: BlockId| {
            self.loops
                .around(block)
                .take_while(|&id| !self.loops.contains(id, to))
                .last()
                .map(|id| self.loops[id].header)
        };
        for &block in self.blocks() {
            program[block]
                .edges
                .iter()
                .filter_map(|edge| left(block, edge.to))
                .for_each(|head| exits[head] += 1.0);
        }
        let (mut entries, mut counts) = (SecondaryMap::<BlockId, f64>::new(), SecondaryMap::new());
        entries[Cfg::ENTRY] = 1.0;
        for &block in self.blocks() {
            let trips = program[block].trips.map_or(USUAL_TRIPS, |trips| trips as f64);
            let runs = entries[block] * if self.loop_of(block) == Some(block) { trips.max(2.0) } else { 1.0 };
            let edges = &program[block].edges;
            let staying = edges.iter().filter(|edge| left(block, edge.to).is_none()).count() as f64;
            let count =
                |to| left(block, to).map_or(runs / staying, |head| entries[head] / exits[head]).min(1e100);
            let taken: Vec<_> = edges.iter().map(|edge| count(edge.to)).collect();
            for (edge, count) in edges.iter().zip(&taken) {
                entries[edge.to] += if self.rank(edge.to) > self.rank(block) { *count } else { 0.0 };
            }
            counts[block] = taken;
        }
        self.counts = counts;
    }

    /// The blocks, in reverse postorder.
    pub fn blocks(&self) -> &[BlockId] {
        &self.dominators.order
    }

    pub fn incoming(&self, block: BlockId) -> &[EdgeId] {
        &self.dominators.predecessors[block]
    }

    pub fn rank(&self, block: BlockId) -> usize {
        self.dominators.rank(block) as usize
    }

    /// The edges that close the loop that `head` heads.
    pub fn back_edges(&self, head: BlockId) -> impl Iterator<Item = EdgeId> {
        self.incoming(head).iter().copied().filter(move |edge| self.dominators.dominates(head, edge.0))
    }

    /// The head of the innermost loop around a block.
    pub fn loop_of(&self, block: BlockId) -> Option<BlockId> {
        self.loops.innermost(block).map(|id| self.loops[id].header)
    }

    /// Whether a block is in the loop that `head` heads, or in a loop inside that.
    pub fn is_inside(&self, block: BlockId, head: BlockId) -> bool {
        self.loops
            .innermost(head)
            .is_some_and(|id| self.loops[id].header == head && self.loops.contains(id, block))
    }

    /// How often an edge is expected to be taken.
    pub fn count(&self, (block, position): EdgeId) -> f64 {
        self.counts[block][position]
    }

    /// How often a block is expected to run.
    pub fn runs(&self, block: BlockId) -> f64 {
        self.counts[block].iter().copied().reduce(|a, b| a + b).unwrap_or(1.0)
    }

    /// The first block in which all that a node needs is known.
    pub fn earliest(&self, id: Id) -> BlockId {
        self.earliest[id].unwrap_or(Cfg::ENTRY)
    }

    /// Whether a node that the loop of `head` uses is the same in all its rounds.
    pub fn is_invariant(&self, id: Id, head: BlockId) -> bool {
        self.rank(self.earliest(id)) < self.rank(head)
    }

    /// The block for each node: of those that can compute it in time, the earliest that runs least.
    pub fn homes(&self, program: &Program) -> SecondaryMap<Id, Option<BlockId>> {
        let mut homes = SecondaryMap::<Id, Option<BlockId>>::with_capacity(program.nodes.len());
        let need = |latest: &mut Option<BlockId>, block: BlockId| {
            *latest = Some(self.dominators.common(latest.unwrap_or(block), block));
        };
        for &block in self.blocks() {
            program.reads(block).for_each(|id| need(&mut homes[id], block));
        }
        for &id in self.nodes.iter().rev() {
            let earliest = self.earliest(id);
            let latest = homes[id].filter(|_| program.kind(id).is_pure()).unwrap_or(earliest);
            let upwards = std::iter::successors(Some(latest), |&block| self.dominators.parent(block));
            let allowed = upwards.take_while(|&block| self.rank(block) >= self.rank(earliest));
            let home =
                allowed.reduce(|best, up| if self.runs(up) <= 1.01 * self.runs(best) { up } else { best });
            homes[id] = home;
            program[id]
                .operands
                .iter()
                .for_each(|&operand| need(&mut homes[operand], home.unwrap_or(latest)));
        }
        homes
    }
}

/// For each node whose value depends on its own earlier values, a number shared by all on that recurrence.
pub fn recurrences(program: &Program, flow: &Flow) -> SecondaryMap<Id, Option<usize>> {
    let mut graph = DiGraph::<(), ()>::new();
    program.nodes.keys().for_each(|_| _ = graph.add_node(()));
    let mut join =
        |from: Id, to: Id| _ = graph.add_edge(NodeIndex::new(from.index()), NodeIndex::new(to.index()), ());
    for &id in &flow.nodes {
        program[id].operands.iter().for_each(|&operand| join(operand, id));
    }
    for edge in flow.blocks().iter().flat_map(|&block| &program[block].edges) {
        edge.arguments
            .iter()
            .zip(&program[edge.to].params)
            .for_each(|(&argument, &param)| join(argument, param));
    }
    let mut numbers = SecondaryMap::new();
    for (number, members) in
        kosaraju_scc(&graph).into_iter().enumerate().filter(|(_, members)| members.len() > 1)
    {
        members.into_iter().for_each(|member| numbers[Id::new(member.index())] = Some(number));
    }
    numbers
}
