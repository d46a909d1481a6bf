//! The loops of a netlist, each one's initiation interval, and what limits it. `docs/placement.md` describes the model.

pub(crate) mod events;
mod fixed;
pub(crate) mod graph;
pub(crate) mod loops;
mod outline;

pub use events::Interval;
use events::{Arc, Events, Span, port_users};
use foldhash::HashMap;
use graph::Graph;
use loops::{Nest, ROOT, Way};
pub use outline::{LoopOutline, Outline};

use crate::ir::contract::Duty;
use crate::netlist::{Netlist, NodeId};

/// The most clashes at memory ports that are followed up in one loop.
const MAX_CLASHES: usize = 16;

/// What keeps a loop from running faster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Nothing: it starts an iteration in every cycle.
    FullRate,
    /// A value goes round these nodes, and the next iteration needs it.
    Recurrence(Vec<NodeId>),
    /// A cycle through these nodes runs against the flow in part, so more slots would help.
    Slots(Vec<NodeId>),
    /// This many loads share the read port behind this interface.
    ReadPort(NodeId, usize),
    /// This many stores share the write port.
    WritePort(NodeId, usize),
}

/// The pace of one way through a loop.
#[derive(Clone, Debug)]
pub struct Pace {
    /// Its initiation interval; none if it would stop for good.
    pub interval: Option<Interval>,
    /// What sets that.
    pub limit: Limit,
}

/// The prediction for one loop. Inner loops are taken to run once, and a queue to find no conflict.
#[derive(Clone, Debug)]
pub struct LoopPace {
    /// The first node that a back edge enters.
    pub header: NodeId,
    /// 1 for an outermost loop.
    pub depth: usize,
    /// Whether it holds no other loop.
    pub is_innermost: bool,
    /// The pace of its slowest way.
    pub slowest: Pace,
    /// That of a faster way, if its branches make one.
    pub fastest: Option<Pace>,
}

/// Predicts the pace of every loop, outer ones first.
pub fn predict(netlist: &Netlist<'_>) -> Vec<LoopPace> {
    let graph = Graph::new(netlist);
    let nest = Nest::new(&graph, None);
    let predict = |own: &loops::Loop| {
        let mut paces: Vec<_> =
            own.ways.iter().filter(|way| way.weight > 0.0).map(|way| pace(&graph, way)).collect();
        let cycles = |pace: &Pace| pace.interval.map_or(f64::INFINITY, Interval::value);
        paces.sort_by(|a, b| cycles(a).total_cmp(&cycles(b)));
        let slowest = paces.pop()?;
        let fastest = paces.into_iter().find(|pace| cycles(pace) < cycles(&slowest));
        let header = graph.steps[own.header].node;
        Some(LoopPace { header, depth: own.depth, is_innermost: own.height == 0, slowest, fastest })
    };
    nest.loops[ROOT + 1..].iter().rev().filter_map(predict).chain(fixed::predict(netlist)).collect()
}

/// Whether tokens move as one thread of control would move them, so that no channel needs slots to avoid a deadlock
/// beyond those that any loop needs.
pub(crate) fn follows_control_flow(netlist: &Netlist<'_>) -> bool {
    Graph::new(netlist).is_control_flow
}

fn pace(graph: &Graph, way: &Way) -> Pace {
    let ports = port_users(graph, way.steps.iter().copied());
    let busiest = ports.iter().max_by_key(|users| users.len()).filter(|users| users.len() > 1);
    let mut events = Events::new(graph, way, |edge| Span::of(graph, edge), |_| 0);
    let least = Interval::whole(busiest.map_or(1, |users| users.len() as i64));
    let mut outcome = events.schedule(least);
    if outcome.as_ref().is_ok_and(|schedule| events.discount_empty_stages(graph, way, schedule)) {
        outcome = events.schedule(least);
    }
    // On a recurrence, an access that loses its turn at a port holds up the next iteration.
    for _ in 0..MAX_CLASHES {
        let slow = outcome.as_ref().ok().filter(|schedule| schedule.interval != least);
        let Some(clash) = slow.and_then(|schedule| clash(way, &ports, &schedule.times)) else { break };
        events.arcs.push(clash);
        outcome = events.schedule(least);
    }
    // Where more slots would not help, the recurrence is the cause to name.
    if let Ok(schedule) = &mut outcome {
        let arcs = events.arcs.iter().filter(|arc| arc.stalls.is_none()).copied().collect();
        if let Ok(unstalled) = (Events { arcs, ..events }).schedule(Interval::whole(1))
            && unstalled.interval == schedule.interval
        {
            schedule.limit = unstalled.limit;
        }
    }
    let (interval, cycle) =
        outcome.map_or_else(|cycle| (None, cycle), |found| (Some(found.interval), found.limit));
    let limit = match busiest.filter(|_| cycle.is_empty()).map(|users| (&graph.steps[users[0]], users.len()))
    {
        Some((step, users)) if matches!(step.lane.duty, Some(Duty::Read(_))) => {
            Limit::ReadPort(step.node, users)
        }
        Some((step, users)) => Limit::WritePort(step.node, users),
        None if cycle.is_empty() => Limit::FullRate,
        None => cycle_limit(graph, way, &cycle),
    };
    Pace { interval, limit }
}

/// Two accesses of one iteration that want a port in the same cycle, as the wait of the one that loses.
fn clash(way: &Way, ports: &[Vec<usize>], times: &[i64]) -> Option<Arc> {
    let taken: HashMap<_, _> = way.steps.iter().enumerate().map(|(at, &step)| (step, 2 * at + 1)).collect();
    ports.iter().find_map(|users| {
        let mut firsts = HashMap::default();
        users.iter().map(|user| taken[user]).find_map(|to| {
            firsts.insert(times[to], to).map(|from| Arc { from, to, delay: 1, tokens: 0, stalls: None })
        })
    })
}

fn cycle_limit(graph: &Graph, way: &Way, cycle: &[Arc]) -> Limit {
    let first = (0..cycle.len()).min_by_key(|&position| cycle[position].from).unwrap_or(0);
    let arcs = cycle[first..].iter().chain(&cycle[..first]);
    let mut nodes: Vec<_> = arcs.map(|arc| graph.steps[way.steps[arc.from / 2]].node).collect();
    nodes.dedup();
    if cycle.iter().any(|arc| arc.stalls.is_some()) { Limit::Slots(nodes) } else { Limit::Recurrence(nodes) }
}
