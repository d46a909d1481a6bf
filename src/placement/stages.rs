//! Where registers go: every step gets the earliest stage that the period allows.
//!
//! A back edge leads some number of stages back. For each ring, the least number that still lets the stages settle is
//! the fewest cycles in which it can go round. Settling moves the cuts round the ring to where they must be.

use super::chain::{Chain, Ready};
use super::clock::Clock;
use super::limits::MAX_SLOTS;
use super::problem::{Problem, Ring};
use super::wiring::{NEVER, Passage, READY, Time};
use crate::throughput::loops::ROOT;

/// Stages that have not settled after this many sweeps are taken to grow for ever.
const MAX_SWEEPS: usize = 16;
const UNSET: i64 = i64::MIN / 2;
/// A distance that no iteration is as long as.
const FAR: i64 = 1 << 40;

pub(super) struct Stages {
    /// For each edge, how many cycles its token can take without making anything later.
    pub spare: Vec<u32>,
    /// The edges that get a register.
    pub is_cut: Vec<bool>,
    /// For each loop, the cycles that its slowest ring takes.
    pub intervals: Vec<i64>,
}

struct Scheduler<'a, 'c> {
    problem: &'a Problem<'a>,
    clock: &'a mut Clock<'c>,
    chains: &'a [Chain],
    /// Each channel's passage as it is, and with a register if it may take one.
    passages: Vec<(Passage, Option<Passage>)>,
    /// From each point's reader to a register, at best.
    tails: Vec<Time>,
    stages: Vec<i64>,
    is_stale: Vec<bool>,
    distances: Vec<i64>,
    found: Stages,
}

/// Adds registers to `chains`, on the understanding that ready can be cut within `reach` of any channel.
pub(super) fn schedule(
    problem: &Problem<'_>,
    clock: &mut Clock<'_>,
    chains: &[Chain],
    reach: Time,
) -> Stages {
    let (edges, steps) = (problem.graph.edges.len(), problem.graph.steps.len());
    let passages = |channel: usize| {
        let cut = Some(chains[channel].delayed())
            .filter(|&cut| cut.latency == 1 && problem.limits[channel].allow(cut));
        (problem.passage(channel, chains[channel]), cut.map(|cut| problem.passage(channel, cut)))
    };
    let mut scheduler = Scheduler {
        passages: (0..problem.channels.len()).map(passages).collect(),
        tails: problem.wiring.capture.clone(),
        stages: vec![UNSET; steps],
        is_stale: vec![false; steps],
        distances: problem.graph.edges.iter().map(|edge| if edge.is_back { FAR } else { 0 }).collect(),
        found: Stages {
            spare: vec![0; edges],
            is_cut: vec![false; edges],
            intervals: vec![1; problem.rings.len()],
        },
        problem,
        clock,
        chains,
    };
    scheduler.find_tails(reach);
    scheduler.run();
    scheduler.found
}

impl Scheduler<'_, '_> {
    fn find_tails(&mut self, reach: Time) {
        let Problem { wiring, limits, .. } = self.problem;
        let skid = |channel: usize| {
            let skid =
                Some(self.chains[channel].with(Ready::Skid)).filter(|&skid| limits[channel].allow(skid));
            skid.map_or(-NEVER, |skid| self.problem.passage(channel, skid)[READY].capture + reach)
        };
        let skids: Vec<_> = (0..self.passages.len()).map(skid).collect();
        // From each point's driver. Hubs and memories are out of order, so it takes a few sweeps.
        let mut whole = vec![NEVER; self.tails.len()];
        for _ in 0..3 {
            for point in wiring.order.iter().rev().map(|&point| point as usize) {
                let onwards =
                    wiring.readers.of(point).iter().map(|&(reader, delay)| delay + whole[reader as usize]);
                let tail = onwards.fold(wiring.capture[point], Time::max).min(self.clock.period);
                self.tails[point] = tail;
                whole[point] = self.passages.get(point / 3).map_or(tail, |(bare, cut)| {
                    let is_ready = point % 3 == READY;
                    let crossing = cut.as_ref().filter(|_| !is_ready).unwrap_or(bare)[point % 3];
                    let time = crossing.capture.max(crossing.through + tail);
                    if is_ready { time.min(skids[point / 3]) } else { time }
                });
            }
        }
    }

    fn run(&mut self) {
        for (channel, (bare, cut)) in self.passages.iter().enumerate() {
            self.clock.put(channel, cut.as_ref().unwrap_or(bare));
        }
        self.clock.restart();
        let Problem { nest, rings, .. } = self.problem;
        for &number in nest.inner_first.iter().filter(|&&number| number != ROOT) {
            let interval = rings[number].iter().map(|ring| self.tighten(ring)).fold(1, i64::max);
            self.found.intervals[number] = interval;
            for &edge in nest.loops[number].back_edges.iter().filter(|_| !rings[number].is_empty()) {
                self.distances[edge] = self.distances[edge].min(interval);
            }
        }
        rings[ROOT].iter().for_each(|component| _ = self.settle(&component.steps, false));
    }

    /// Gives a ring's back edges the least distance at which it settles, and returns that.
    fn tighten(&mut self, ring: &Ring) -> i64 {
        self.settle(&ring.steps, true);
        let span =
            |&edge: &usize| self.offered(edge) + FAR + 1 - self.stages[self.problem.graph.edges[edge].to];
        let (mut enough, mut stride) = (ring.back_edges.iter().map(span).fold(1, i64::max), 1);
        let mut too_few = 0;
        while enough - 1 > too_few {
            let distance = (enough - stride).max(too_few + 1);
            ring.back_edges.iter().for_each(|&edge| self.distances[edge] = distance);
            match self.settle(&ring.steps, true) {
                true => (enough, stride) = (distance, 2 * stride),
                false => (too_few, stride) = (distance, 1),
            }
        }
        ring.back_edges.iter().for_each(|&edge| self.distances[edge] = enough);
        ring.steps.iter().for_each(|&step| self.stages[step] = UNSET);
        enough
    }

    fn settle(&mut self, steps: &[usize], is_alone: bool) -> bool {
        steps.iter().for_each(|&step| (self.stages[step], self.is_stale[step]) = (UNSET, true));
        for _ in 0..if is_alone { MAX_SWEEPS } else { 4 * MAX_SWEEPS } {
            for &step in steps {
                if std::mem::take(&mut self.is_stale[step]) {
                    self.visit(step);
                }
            }
            if steps.iter().all(|&step| !self.is_stale[step]) {
                return true;
            } else if is_alone && steps.iter().all(|&step| self.stages[step] > 0) {
                // Nothing holds it to the first stage any more, so it would drift for ever.
                return false;
            }
        }
        // A cycle whose stages do not add up is cut at its back edges.
        let inputs = steps.iter().flat_map(|&step| self.problem.graph.steps[step].inputs());
        for edge in inputs.filter(|&edge| self.problem.graph.edges[edge].is_back) {
            self.found.is_cut[edge] = self.passages[edge].1.is_some();
        }
        false
    }

    /// The stage at which an edge's token reaches its consumer without a further register.
    fn offered(&self, edge: usize) -> i64 {
        let from = self.problem.graph.edges[edge].from;
        let latency = self.problem.graph.steps[from].lane.latency + self.chains[edge].latency;
        self.stages[from] + i64::from(latency) - self.distances[edge]
    }

    /// Whether a path through the edge's consumer is too long, and a register would shorten it.
    fn needs_cut(&self, edge: usize) -> bool {
        let Some((bare, Some(cut))) = self.passages.get(edge) else { return false };
        (0..READY).any(|signal| {
            let (arrival, tail) = (self.clock.arrival(3 * edge + signal), self.tails[3 * edge + signal]);
            let [bare, cut] =
                [bare[signal], cut[signal]].map(|way| (way.seen(arrival) + tail).max(arrival + way.capture));
            // Each link's least delay is no reason for a register.
            bare > self.clock.period && cut + 10 < bare
        })
    }

    fn visit(&mut self, number: usize) {
        let Problem { graph, channels, .. } = self.problem;
        let step = &graph.steps[number];
        let stage =
            step.inputs().map(|edge| self.offered(edge) + i64::from(self.needs_cut(edge))).fold(0, i64::max);
        for edge in step.inputs().filter(|&edge| edge < channels.len()) {
            let spare = (stage - self.offered(edge)).min(MAX_SLOTS.into()) as u32;
            let is_useful = spare > 0 && (!channels[edge].is_free_running || self.needs_cut(edge));
            let (bare, cut) = &self.passages[edge];
            let cut = cut.as_ref().filter(|_| is_useful);
            self.clock.put(edge, cut.unwrap_or(bare));
            (self.found.spare[edge], self.found.is_cut[edge]) = (spare, cut.is_some());
        }
        let has_moved = std::mem::replace(&mut self.stages[number], stage) != stage;
        for edge in step.outputs() {
            let points = (3 * edge..3 * edge + READY).filter(|_| edge < channels.len());
            let changes = points.filter(|&point| self.clock.refresh(point)).count();
            self.is_stale[graph.edges[edge].to] |= has_moved || changes > 0;
        }
    }
}
