//! All that is known of a circuit once its latencies are chosen, whatever the period.

use std::cell::RefCell;

use foldhash::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Demands;
use super::chain::{Chain, Ready};
use super::clock::Clock;
use super::limits::{self, Limits};
use super::profile::annotated_tokens;
use super::wiring::{self, Crossing, Passage, Time, Wiring, time};
use crate::diagnostic::Result;
use crate::ir::{Type, Use};
use crate::netlist::Netlist;
use crate::throughput::graph::Graph;
use crate::throughput::loops::{Nest, ROOT};
use crate::timing::Device;

pub(super) struct Channel {
    pub into: Use,
    pub width: u32,
    /// Whether its tokens come from sources alone, and so are never late.
    pub is_free_running: bool,
}

/// Steps that all depend on each other through one loop's back edges.
pub(super) struct Ring {
    pub steps: Vec<usize>,
    pub back_edges: Vec<usize>,
}

pub(super) struct Problem<'a> {
    pub graph: Graph,
    pub nest: Nest,
    pub channels: Vec<Channel>,
    pub limits: Vec<Limits>,
    pub wiring: Wiring,
    /// The rings of each loop. The root's are all the strong components, each after those that feed it.
    pub rings: Vec<Vec<Ring>>,
    /// Whether the function has no control argument and no loop, and so may be given a token in every cycle.
    pub is_stream: bool,
    /// The shortest period, with every path cut that can be.
    pub floor: Time,
    device: &'a Device,
    passages: RefCell<HashMap<(Chain, u32), Passage>>,
}

impl<'a> Problem<'a> {
    pub fn new(netlist: &Netlist<'_>, device: &'a Device, demands: &Demands) -> Result<Self> {
        let graph = Graph::new(netlist);
        let nest = Nest::new(&graph, annotated_tokens(netlist, &graph).as_deref());
        let channels =
            netlist.graph().edge_indices().zip(netlist.free_running()).map(|(id, is_free_running)| Channel {
                into: netlist.graph()[id].into,
                width: netlist.ty(id).width(),
                is_free_running,
            });
        let (module, mut positions) = (netlist.module(), vec![0; graph.steps.len()]);
        let mut arguments = module.func(netlist.top()).arguments().iter();
        let mut problem = Self {
            channels: channels.collect(),
            limits: limits::find(netlist, &graph, demands)?,
            wiring: Wiring::new(netlist, &graph, device),
            rings: (0..nest.loops.len()).map(|number| rings(&graph, &nest, number, &mut positions)).collect(),
            is_stream: nest.loops.len() == 1
                && arguments.all(|argument| module.ty(argument.value) != Type::CONTROL),
            floor: 0,
            passages: RefCell::default(),
            graph,
            nest,
            device,
        };
        problem.floor = problem.find_floor();
        Ok(problem)
    }

    fn find_floor(&self) -> Time {
        let mut clock = Clock::new(&self.wiring, time(f64::INFINITY), 0);
        for (channel, limits) in self.limits.iter().enumerate().take(self.channels.len()) {
            let cut = limits.least.delayed();
            let choices = [cut.with(Ready::Half), cut.with(Ready::Skid), cut, limits.least.with(Ready::Skid)];
            let chain = choices.into_iter().find(|&chain| limits.allow(chain)).unwrap_or(limits.least);
            clock.put(channel, &self.passage(channel, chain));
        }
        clock.restart();
        clock.longest()
    }

    pub fn passage(&self, channel: usize, chain: Chain) -> Passage {
        let (width, is_bare) = (self.channels[channel].width, chain == Chain::default());
        let make = || wiring::passage(self.device, chain, width);
        let passage = match is_bare {
            true => [Crossing::WIRE; 3],
            false => *self.passages.borrow_mut().entry((chain, width)).or_insert_with(make),
        };
        let wire = |ns: f32| Crossing { through: time(ns.into()), ..Crossing::WIRE };
        match (self.limits[channel].delays, passage) {
            ([0.0, 0.0, 0.0], _) => passage,
            ([_, _, bare], [_, _, ready]) if is_bare => [wire(bare), wire(bare), ready],
            ([before, after, _], [data, valid, ready]) => {
                let [data, valid] =
                    [data, valid].map(|crossing| wire(before).then(crossing).then(wire(after)));
                [data, valid, ready]
            }
        }
    }

    pub fn cost(&self, channel: usize, chain: Chain) -> i64 {
        chain.cost(self.channels[channel].width)
    }

    /// The innermost loop that an edge is in.
    pub fn loop_of(&self, edge: usize) -> usize {
        self.nest.loop_of[self.graph.edges[edge].block]
    }
}

fn rings(graph: &Graph, nest: &Nest, number: usize, positions: &mut [usize]) -> Vec<Ring> {
    let steps = &nest.loops[number].steps;
    let mut inside = DiGraph::<(), ()>::with_capacity(steps.len(), 2 * steps.len());
    steps.iter().for_each(|&step| positions[step] = inside.add_node(()).index());
    let position = |step: usize| Some(positions[step]).filter(|&position| steps.get(position) == Some(&step));
    for (to, &step) in steps.iter().enumerate() {
        for from in graph.steps[step].inputs().filter_map(|edge| position(graph.edges[edge].from)) {
            inside.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }
    let ring = |mut members: Vec<NodeIndex>| {
        members.sort_unstable();
        let steps: Vec<_> = members.iter().map(|member| steps[member.index()]).collect();
        let closes = |&edge: &usize| {
            let edge = graph.edges[edge];
            let is_member = |from| members.binary_search(&NodeIndex::new(from)).is_ok();
            edge.is_back
                && nest.loop_of[graph.steps[edge.to].block] == number
                && position(edge.from).is_some_and(is_member)
        };
        let back_edges = steps.iter().flat_map(|&step| graph.steps[step].inputs()).filter(closes).collect();
        Ring { steps, back_edges }
    };
    let components = kosaraju_scc(&inside).into_iter().rev();
    components.map(ring).filter(|ring| number == ROOT || !ring.back_edges.is_empty()).collect()
}
