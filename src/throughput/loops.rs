//! The nest of loops, and the ways through each.

use super::graph::Graph;
use crate::ir::contract::Firing;

/// The function as a whole, which stands for the outermost loop.
pub(crate) const ROOT: usize = 0;
/// A loop with more levels than this inside it is not analysed. It seldom repeats, and would cost quadratic time.
const MAX_HEIGHT: usize = 5;
/// How often a loop is taken to run, without a profile.
const USUAL_TRIPS: f64 = 24.0;

#[derive(Default)]
pub(crate) struct Loop {
    /// The first step that a back edge enters.
    pub header: usize,
    pub parent: usize,
    pub depth: usize,
    /// Levels of loops inside it.
    pub height: usize,
    pub back_edges: Vec<usize>,
    /// Its steps in order, with those of inner loops.
    pub steps: Vec<usize>,
    /// How often it is entered in one call, and how often a back edge is taken.
    pub entries: f64,
    pub repeats: f64,
    /// If it has branches: its likeliest way, and the opposite one. Last come all its ways at once.
    pub ways: Vec<Way>,
}

/// The part of the graph that fires once in an iteration, with inner loops run once.
pub(crate) struct Way {
    pub steps: Vec<usize>,
    /// Each edge, and the positions of its two ends in `steps`.
    pub edges: Vec<(usize, usize, usize)>,
    /// How often it is taken, in proportion to the loop's other ways.
    pub weight: f64,
}

pub(crate) struct Nest {
    pub loops: Vec<Loop>,
    /// Every loop, after those inside it.
    pub inner_first: Vec<usize>,
    /// The innermost loop of each block.
    pub loop_of: Vec<usize>,
}

impl Nest {
    /// `profile` has the number of tokens that each channel carried in a run.
    pub fn new(graph: &Graph, profile: Option<&[u64]>) -> Self {
        let (loops, loop_of) = (vec![Loop::default()], vec![ROOT; graph.edges.len() + 1]);
        let mut nest = Self { loops, inner_first: Vec::new(), loop_of };
        nest.find_bodies(graph);
        nest.find_dead_ends(graph);
        nest.arrange(graph, profile);
        let mut marks =
            Marks { blocks: vec![0; nest.loop_of.len()], stamp: 0, positions: vec![0; graph.steps.len()] };
        for number in 0..nest.loops.len() {
            nest.loops[number].ways = nest.ways(graph, number, profile, &mut marks);
        }
        nest
    }

    /// A loop and those around it, but for the root.
    pub fn outwards(&self, inner: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(inner), |&inner| Some(self.loops[inner].parent))
            .take_while(|&at| at != ROOT)
    }

    fn open(&mut self, graph: &Graph, header: usize) {
        self.loop_of[graph.steps[header].block] = self.loops.len();
        self.loops.push(Loop { header, ..Loop::default() });
    }

    /// A body is the blocks from which a back edge is reached without passing the header. Inner loops go first.
    fn find_bodies(&mut self, graph: &Graph) {
        let (mut sources, mut latches) =
            (vec![Vec::new(); self.loop_of.len()], vec![Vec::new(); self.loop_of.len()]);
        let mut headers = Vec::new();
        for (number, step) in graph.order.iter().map(|&step| (step, &graph.steps[step])) {
            for edge in step.choices().map(|edge| graph.edges[edge]) {
                headers.extend((edge.is_back && latches[step.block].is_empty()).then_some(number));
                (if edge.is_back { &mut latches } else { &mut sources })[step.block].push(edge.block);
            }
            let sides = step.outputs().filter(|_| step.lane.firing == Firing::Branch);
            sides.for_each(|side| sources[graph.edges[side].block].push(step.block));
        }
        for header in headers.into_iter().rev() {
            let (block, number) = (graph.steps[header].block, self.loops.len());
            if self.loop_of[block] != ROOT {
                continue;
            }
            self.open(graph, header);
            let mut waiting = std::mem::take(&mut latches[block]);
            while let Some(block) = waiting.pop() {
                let outermost = self.outwards(self.loop_of[block]).take(MAX_HEIGHT).last();
                match outermost {
                    None => {
                        self.loop_of[block] = number;
                        waiting.extend(&sources[block]);
                    }
                    Some(inner) if inner != number && self.loops[inner].parent == ROOT => {
                        self.loops[inner].parent = number;
                        waiting.extend(&sources[graph.steps[self.loops[inner].header].block]);
                    }
                    Some(_) => {}
                }
            }
        }
    }

    /// Places what leads to no back edge, as a store under a condition may, and rings that have no merge.
    fn find_dead_ends(&mut self, graph: &Graph) {
        for (number, step) in graph.order.iter().map(|&step| (step, &graph.steps[step])) {
            if step.lane.is_primed && self.loop_of[step.block] == ROOT {
                self.open(graph, number);
            }
            let own = self.loop_of[step.block];
            let sides = step.outputs().map(|side| graph.edges[side].block);
            if step.lane.firing == Firing::Branch && sides.clone().all(|side| self.loop_of[side] == ROOT) {
                sides.for_each(|side| self.loop_of[side] = own);
            }
            let Some(entry) = step.choices().find(|&edge| !graph.edges[edge].is_back) else { continue };
            let outer = self.loop_of[graph.edges[entry].block];
            if own == ROOT && step.choices().all(|edge| self.loop_of[graph.edges[edge].block] == outer) {
                self.loop_of[step.block] = outer;
            } else if own != ROOT
                && self.loops[own].parent == ROOT
                && self.loops[own].header == number
                && outer > own
            {
                self.loops[own].parent = outer;
            }
        }
    }

    /// Fills in all that follows from the loops' parents, which have higher numbers than their children.
    fn arrange(&mut self, graph: &Graph, profile: Option<&[u64]>) {
        self.inner_first = (1..self.loops.len()).chain([ROOT]).collect();
        for inner in 1..self.loops.len() {
            let (parent, height) = (self.loops[inner].parent, self.loops[inner].height + 1);
            self.loops[parent].height = self.loops[parent].height.max(height);
        }
        self.loops[ROOT].entries = 1.0;
        for inner in (1..self.loops.len()).rev() {
            let Loop { depth, entries, repeats, .. } = self.loops[self.loops[inner].parent];
            let (own, entries) = (&mut self.loops[inner], (entries + repeats).min(1e12));
            (own.depth, own.entries, own.repeats) = (depth + 1, entries, entries * (USUAL_TRIPS - 1.0));
            if let Some(tokens) = profile {
                let count = |is_back: bool| {
                    let edges =
                        graph.steps[own.header].inputs().filter(|&edge| graph.edges[edge].is_back == is_back);
                    let is_selector =
                        |edge: usize| !is_back && graph.edges[edge].block == graph.steps[own.header].block;
                    edges.filter(|&edge| !is_selector(edge)).filter_map(|edge| tokens.get(edge)).sum::<u64>()
                        as f64
                };
                (own.entries, own.repeats) = (count(false), count(true));
            }
        }
        for &step in &graph.order {
            let mut at = self.loop_of[graph.steps[step].block];
            self.loops[at]
                .back_edges
                .extend(graph.steps[step].inputs().filter(|&edge| graph.edges[edge].is_back));
            while at != ROOT && self.loops[at].height <= MAX_HEIGHT {
                self.loops[at].steps.push(step);
                at = self.loops[at].parent;
            }
        }
        self.loops[ROOT].steps.clone_from(&graph.order);
    }

    fn ways(&self, graph: &Graph, number: usize, profile: Option<&[u64]>, marks: &mut Marks) -> Vec<Way> {
        let own = &self.loops[number];
        let tokens = |edge: usize| profile.and_then(|tokens| tokens.get(edge).copied());
        let mut ways = Vec::new();
        for is_likeliest in [true, false].into_iter().filter(|_| number != ROOT && !own.steps.is_empty()) {
            marks.stamp += 1;
            marks.set(graph.steps[own.header].block);
            let mut weight = None::<u64>;
            for step in own.steps.iter().map(|&step| &graph.steps[step]) {
                if step.choices().any(|edge| !graph.edges[edge].is_back && marks.has(graph.edges[edge].block))
                {
                    marks.set(step.block);
                }
                let (Firing::Branch, &[first, second]) = (step.lane.firing, &*step.lane.results) else {
                    continue;
                };
                let mut sides = [first as usize, second as usize];
                if !marks.has(step.block) || sides.iter().any(|&side| marks.has(graph.edges[side].block)) {
                    continue;
                }
                if (tokens(sides[0]) >= tokens(sides[1])) != is_likeliest {
                    sides.reverse();
                }
                // The way leaves every inner loop, and stays in its own.
                let levels = sides.map(|side| {
                    let around = self.outwards(self.loop_of[graph.edges[side].block]);
                    around.take(MAX_HEIGHT + 1).position(|at| at == number).unwrap_or(usize::MAX)
                });
                if levels[0] == levels[1] {
                    weight = Some(weight.unwrap_or(u64::MAX).min(tokens(sides[0]).unwrap_or(1)));
                }
                marks.set(graph.edges[sides[usize::from(levels[1] < levels[0])]].block);
            }
            let Some(weight) = weight else { break };
            ways.push(self.way(graph, number, weight as f64, marks));
        }
        marks.stamp += 1;
        own.steps.iter().for_each(|&step| marks.set(graph.steps[step].block));
        let outputs = own.steps.iter().flat_map(|&step| graph.steps[step].outputs());
        outputs.for_each(|edge| marks.set(graph.edges[edge].block));
        let weight = if ways.iter().all(|way| way.weight == 0.0) { 1.0 } else { 0.0 };
        ways.extend((!own.steps.is_empty()).then(|| self.way(graph, number, weight, marks)));
        ways
    }

    /// The part of a loop that is in the marked blocks.
    fn way(&self, graph: &Graph, number: usize, weight: f64, marks: &mut Marks) -> Way {
        let steps: Vec<_> = self.loops[number]
            .steps
            .iter()
            .copied()
            .filter(|&step| marks.has(graph.steps[step].block))
            .collect();
        steps.iter().enumerate().for_each(|(position, &step)| marks.positions[step] = position);
        let mut edges = Vec::with_capacity(steps.len() * 3 / 2);
        for (to, step) in steps.iter().map(|&step| &graph.steps[step]).enumerate() {
            for (id, edge) in step.inputs().map(|edge| (edge, graph.edges[edge])) {
                let from = marks.positions[edge.from];
                let repeats_inner = edge.is_back && self.loop_of[step.block] != number;
                if steps.get(from) == Some(&edge.from) && marks.has(edge.block) && !repeats_inner {
                    edges.push((id, from, to));
                }
            }
        }
        Way { steps, edges, weight }
    }
}

/// Tables that all loops share, so that each costs time in proportion to its own size.
struct Marks {
    blocks: Vec<u32>,
    stamp: u32,
    positions: Vec<usize>,
}

impl Marks {
    fn set(&mut self, block: usize) {
        self.blocks[block] = self.stamp;
    }

    fn has(&self, block: usize) -> bool {
        self.blocks[block] == self.stamp
    }
}
