//! One way through a loop as a timed event graph, and the shortest interval at which it can repeat.
//!
//! Each step has two events: its inputs are all on offer, and they are taken.

use std::collections::BTreeMap;

use super::graph::Graph;
use super::loops::Way;
use crate::ir::contract::{Duty, Firing, Room};

/// Sweeps after which a search that has neither settled nor found a cycle gives up.
const MAX_SWEEPS: usize = 256;

/// Cycles for each iteration, as a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    /// The numerator.
    pub cycles: i64,
    /// The denominator.
    pub iterations: i64,
}

impl Interval {
    pub(crate) fn whole(cycles: i64) -> Self {
        Self { cycles, iterations: 1 }
    }

    /// The fraction as a number.
    pub fn value(self) -> f64 {
        self.cycles as f64 / self.iterations as f64
    }
}

/// `to` happens at least `delay` cycles after `from` did, `tokens` iterations before.
#[derive(Clone, Copy)]
pub(crate) struct Arc {
    pub from: usize,
    pub to: usize,
    pub delay: i64,
    pub tokens: i64,
    /// The edge whose lack of room it stands for.
    pub stalls: Option<usize>,
}

impl Arc {
    /// Its length in a periodic schedule, in fractions of a cycle.
    pub fn length(&self, interval: Interval) -> i64 {
        self.delay * interval.iterations - self.tokens * interval.cycles
    }
}

/// What an edge and its two ends put between a producer's firing and a consumer's.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub latency: u32,
    pub room: Room,
    /// Cycles that the token spends beyond its latency, without taking up room.
    pub wait: i64,
    /// If the edge is in an inner loop, the cycles from one of its tokens to the next.
    pub pace: Option<i64>,
}

impl Span {
    /// The span of an edge that has no buffer of its own.
    pub fn of(graph: &Graph, edge: usize) -> Self {
        let (from, to) = (&graph.steps[graph.edges[edge].from].lane, &graph.steps[graph.edges[edge].to].lane);
        let room =
            Room { slots: from.after.slots + to.before.slots, refill: from.after.refill + to.before.refill };
        Self { latency: from.latency, room, ..Self::default() }
    }
}

/// The arcs that tokens make, and the arcs that full slots make.
pub(crate) struct Events {
    pub count: usize,
    pub arcs: Vec<Arc>,
}

/// The fastest periodic schedule.
pub(crate) struct Schedule {
    pub interval: Interval,
    /// The earliest time of each event.
    pub times: Vec<i64>,
    /// The cycle that allows no shorter interval, if the search began below it.
    pub limit: Vec<Arc>,
}

impl Events {
    /// `busy` gives the cycles that a step spends in the further iterations of inner loops.
    pub fn new(graph: &Graph, way: &Way, span: impl Fn(usize) -> Span, busy: impl Fn(usize) -> i64) -> Self {
        let (offered, taken) = (|position| 2 * position, |position| 2 * position + 1);
        let arc = |from, to, delay, tokens| Arc { from, to, delay, tokens, stalls: None };
        // Arcs are listed with the flow and then against it, so that few sweeps settle them.
        let mut arcs = Vec::with_capacity(2 * (way.steps.len() + way.edges.len()));
        let mut backward = Vec::with_capacity(way.steps.len() + way.edges.len());
        let mut edges = way.edges.iter().peekable();
        for (position, &step) in way.steps.iter().enumerate() {
            while let Some(&(edge, from, _)) = edges.next_if(|edge| edge.2 == position) {
                let (Span { latency, room, wait, pace }, lane) =
                    (span(edge), &graph.steps[way.steps[from]].lane);
                let start = if lane.latency > 0 || lane.firing == Firing::LazyCopy {
                    taken(from)
                } else {
                    offered(from)
                };
                let carried = i64::from(graph.edges[edge].is_back);
                arcs.push(arc(start, offered(position), i64::from(latency) + wait, carried));
                if pace.is_none() && room.slots == 1 && latency > 0 && room.refill > 0 {
                    // Its one slot is refilled only after it has been emptied, and offers its token later still.
                    let turnaround = arc(taken(position), offered(position), i64::from(1 + room.refill), 1);
                    backward.push(Arc { stalls: Some(edge), ..turnaround });
                }
                let (slots, refill) = (i64::from(room.slots), i64::from(room.refill) - wait);
                let (delay, tokens) =
                    pace.map_or((refill, slots - carried), |pace| (refill - slots * pace, 0));
                backward.push(Arc { stalls: Some(edge), ..arc(taken(position), taken(from), delay, tokens) });
            }
            arcs.push(arc(offered(position), taken(position), 0, 0));
            backward.push(arc(taken(position), offered(position), 1 + busy(step), 1));
        }
        arcs.extend(backward.into_iter().rev());
        Self { count: 2 * way.steps.len(), arcs }
    }

    /// A pipeline stands still while its result waits. On the cycle that limits `schedule` it has no time to
    /// spare, so its empty stages are no room. Returns whether there is such a pipeline.
    pub fn discount_empty_stages(&mut self, graph: &Graph, way: &Way, schedule: &Schedule) -> bool {
        let empty_stages = |arc: &Arc| {
            let lane = &graph.steps[way.steps[arc.from / 2]].lane;
            let empty = lane.latency - (f64::from(lane.latency) / schedule.interval.value()).ceil() as u32;
            let is_through = arc.from % 2 == 1 && arc.to / 2 != arc.from / 2 && arc.stalls.is_none();
            (is_through && lane.after.slots == lane.latency && empty > 0).then_some((arc.from, empty))
        };
        let pipelines: BTreeMap<_, _> = schedule.limit.iter().filter_map(empty_stages).collect();
        for arc in self.arcs.iter_mut().filter(|arc| arc.stalls.is_some() && arc.tokens > 0) {
            arc.tokens -= pipelines.get(&arc.to).map_or(0, |&empty| i64::from(empty));
        }
        !pipelines.is_empty()
    }

    /// Raises the interval to that of a cycle which it is too short for, until there is none.
    /// Fails with a cycle that holds no token.
    pub fn schedule(&self, mut interval: Interval) -> Result<Schedule, Vec<Arc>> {
        let mut limit = Vec::new();
        loop {
            match self.settle(interval) {
                Ok(times) => return Ok(Schedule { interval, times, limit }),
                Err(cycle) => limit = cycle,
            }
            let (cycles, iterations) =
                limit.iter().fold((0, 0), |sum, arc| (sum.0 + arc.delay, sum.1 + arc.tokens));
            if iterations <= 0 {
                return Err(limit);
            }
            let common = num_integer::gcd(cycles, iterations);
            interval = Interval { cycles: cycles / common, iterations: iterations / common };
        }
    }

    /// The longest paths, by Bellman and Ford, or else a cycle of positive length.
    fn settle(&self, interval: Interval) -> Result<Vec<i64>, Vec<Arc>> {
        let (mut times, mut causes) = (vec![0; self.count], vec![None::<&Arc>; self.count]);
        for sweep in 0..MAX_SWEEPS {
            let mut is_settled = true;
            for arc in &self.arcs {
                let time = times[arc.from] + arc.length(interval);
                if time > times[arc.to] {
                    (times[arc.to], causes[arc.to], is_settled) = (time, Some(arc), false);
                }
            }
            if is_settled {
                return Ok(times);
            } else if let Some(cycle) = (sweep % 2 == 1).then(|| find_cycle(&causes)).flatten() {
                return Err(cycle);
            }
        }
        Err(Vec::new())
    }
}

fn find_cycle(causes: &[Option<&Arc>]) -> Option<Vec<Arc>> {
    let back_from = |event: usize| std::iter::successors(causes[event], |arc| causes[arc.from]);
    let mut walks = vec![usize::MAX; causes.len()];
    for start in 0..causes.len() {
        for arc in back_from(start) {
            if walks[arc.to] == start {
                let rest = back_from(arc.from).take_while(|other| other.to != arc.to);
                let mut cycle: Vec<_> = std::iter::once(arc).chain(rest).copied().collect();
                cycle.reverse();
                return Some(cycle);
            } else if walks[arc.to] != usize::MAX {
                break;
            }
            walks[arc.to] = start;
        }
    }
    None
}

/// The steps that share each memory port, in order of priority.
pub(crate) fn port_users(graph: &Graph, steps: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut users = BTreeMap::<_, Vec<usize>>::new();
    for (number, step) in steps.map(|step| (step, &graph.steps[step])) {
        if let Some(duty @ (Duty::Read(_) | Duty::Write(_))) = step.lane.duty {
            users.entry((step.scope, duty)).or_default().push(number);
        }
    }
    users.values_mut().for_each(|steps| steps.sort_unstable());
    users.into_values().collect()
}
