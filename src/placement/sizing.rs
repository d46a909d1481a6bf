//! Slots for throughput, and the estimate of a run's cycles.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::chain::Chain;
use super::draft::Draft;
use super::limits::MAX_SLOTS;
use super::tension::{Constraint, Network, PRICELESS};
use crate::ir::contract::{Duty, Room};
use crate::throughput::Interval;
use crate::throughput::events::{Arc, Events, Schedule, Span, port_users};
use crate::throughput::loops::{ROOT, Way};

/// An outer loop gets the slots to keep up with inner loops that repeat only this often.
const FEW_REPEATS: i64 = 3;
/// The share of iterations in which a queue's load is taken to wait for the store before it.
const CONFLICTS: f64 = 0.1;
/// The share of an inner loop's depth that is taken not to overlap with its next run.
const DRAINING: f64 = 0.25;

impl Draft<'_> {
    pub fn span(&self, edge: usize) -> Span {
        let (span, chain) = (Span::of(&self.problem.graph, edge), self.chains[edge]);
        let Room { slots, refill } = chain.room();
        let room = Room { slots: span.room.slots + slots, refill: span.room.refill + refill };
        Span { latency: span.latency + chain.latency, room, ..span }
    }

    /// The steps of a loop itself that share each memory port, and the interval that the busiest port allows.
    fn ports(&self, number: usize, way: &Way) -> (Vec<Vec<usize>>, Interval) {
        let (graph, nest) = (&self.problem.graph, &self.problem.nest);
        let own = way.steps.iter().copied().filter(|&step| nest.loop_of[graph.steps[step].block] == number);
        let ports = port_users(graph, own);
        let most = ports.iter().map(Vec::len).fold(1, usize::max);
        (ports, Interval::whole(most as i64))
    }

    /// The cycles of one call: as it is if `is_sized`, or else once it has slots enough.
    pub fn estimate(&self, is_sized: bool) -> f64 {
        let mut total = 1.0;
        for (number, own) in self.problem.nest.loops.iter().enumerate() {
            let weights: f64 = own.ways.iter().map(|way| way.weight).sum();
            for way in own.ways.iter().filter(|way| way.weight > 0.0) {
                let mut events = Events::new(&self.problem.graph, way, |edge| self.span(edge), |_| 0);
                events
                    .arcs
                    .retain(|arc| arc.stalls.is_none() || is_sized && number != ROOT && own.height == 0);
                let Ok(Schedule { interval, times, .. }) = events.schedule(self.ports(number, way).1) else {
                    continue;
                };
                let cycles = |time: i64| time as f64 / interval.iterations as f64;
                let depth = cycles(times.iter().copied().fold(0, i64::max));
                let waiting =
                    CONFLICTS * (cycles(self.load_to_store(way, &times)) + 1.0 - interval.value()).max(0.0);
                let filling = own.entries * depth * if number == ROOT { 1.0 } else { DRAINING };
                total += way.weight / weights * (own.repeats * (interval.value() + waiting) + filling);
            }
        }
        total
    }

    /// The longest time from a load of some queue to a store of the same.
    fn load_to_store(&self, way: &Way, times: &[i64]) -> i64 {
        let mut spans = HashMap::default();
        for (step, &time) in
            way.steps.iter().map(|&step| &self.problem.graph.steps[step]).zip(times.iter().step_by(2))
        {
            if step.lane.follows.is_some() {
                let (first_load, last_store) = spans.entry(step.node).or_insert((i64::MAX, 0));
                match step.lane.duty {
                    Some(Duty::Write(_)) => *last_store = time.max(*last_store),
                    _ => *first_load = time.min(*first_load),
                }
            }
        }
        spans.into_values().map(|(first_load, last_store)| last_store - first_load).fold(0, i64::max)
    }

    /// Adds the slots with which every way through every loop runs as fast as its recurrences and ports allow.
    /// Returns whether it added any.
    pub fn add_slots(&mut self) -> bool {
        let nest = &self.problem.nest;
        let (mut paces, before) = (vec![1; nest.loops.len()], self.chains.clone());
        for &number in nest.inner_first.iter().filter(|&&number| number != ROOT || self.problem.is_stream) {
            for way in &nest.loops[number].ways {
                let Some((events, schedule)) = self.unstalled(number, way, &paces) else { continue };
                paces[number] = paces[number].max(schedule.interval.value().ceil() as i64);
                self.match_slack(number, &events, schedule, &paces);
            }
        }
        self.chains != before
    }

    /// A way's events, and their schedule if every channel that may grow had room without end.
    fn unstalled(&self, number: usize, way: &Way, paces: &[i64]) -> Option<(Events, Schedule)> {
        let (graph, nest) = (&self.problem.graph, &self.problem.nest);
        let (ports, fastest) = self.ports(number, way);
        let turns: HashMap<_, _> = ports.iter().flat_map(|users| users.iter().copied().zip(0..)).collect();
        let repeating = |inner| {
            nest.outwards(inner).take_while(|&at| at != number).map(|at| FEW_REPEATS * paces[at]).sum::<i64>()
        };
        let busy = |step: usize| repeating(nest.loop_of[graph.steps[step].block]);
        let schedule = |at_least: Interval, has_slack: bool| {
            let span = |edge: usize| {
                let (mut span, own, ends) = (self.span(edge), self.problem.loop_of(edge), graph.edges[edge]);
                span.pace = (own != number).then(|| paces[own]);
                span.wait = (busy(ends.to) - repeating(own)).max(0);
                if has_slack {
                    span.latency += turns.get(&ends.to).unwrap_or(&0);
                    // Such a step fires into a slot only in the cycle after its last firing.
                    span.room.slots -=
                        u32::from(graph.steps[ends.from].lane.needs_ready && span.pace != Some(1));
                }
                span
            };
            let mut events = Events::new(graph, way, span, busy);
            let arcs = events.arcs.iter().filter(|arc| self.growing(arc).is_none()).copied().collect();
            let schedule = Events { arcs, ..events }.schedule(at_least).ok()?;
            events.discount_empty_stages(graph, way, &schedule);
            Some((events, schedule))
        };
        let plain = schedule(fastest, false)?;
        let interval = plain.1.interval;
        let careful =
            (interval.value() >= 2.0 && !ports.is_empty()).then(|| schedule(interval, true)).flatten();
        careful.filter(|(_, schedule)| schedule.interval == interval).or(Some(plain))
    }

    /// The channel whose growth would loosen an arc.
    fn growing(&self, arc: &Arc) -> Option<usize> {
        arc.stalls.filter(|&edge| self.grown(edge, 1).is_some())
    }

    /// A channel's chain with more slots. One becomes a register, which is cheaper, if that costs no cycle.
    fn grown(&self, channel: usize, slots: u32) -> Option<Chain> {
        let chain = self.chains[channel].grown(slots);
        let registered = (chain.latency == 0 && self.free_latency[channel] > 0).then(|| chain.delayed());
        registered
            .into_iter()
            .chain([chain, chain.turned()])
            .find(|&chain| self.problem.limits[channel].allow(chain))
    }

    fn match_slack(&mut self, number: usize, events: &Events, schedule: Schedule, paces: &[i64]) {
        let (problem, Schedule { interval, times, .. }) = (self.problem, schedule);
        if events.arcs.iter().all(|arc| times[arc.from] + arc.length(interval) <= times[arc.to]) {
            return;
        }
        // How long one slot lets a token wait.
        let hold = |channel: usize| match problem.loop_of(channel) {
            own if own == number => interval.cycles,
            inner => paces[inner] * interval.iterations,
        };
        let price = |channel: usize| {
            let cost = |chain| problem.cost(channel, chain);
            let slot = self.grown(channel, 1).map_or(0, cost) - cost(self.chains[channel]);
            (slot * interval.cycles / hold(channel)).max(1)
        };
        let constraint = |arc: &Arc| {
            let price = self.growing(arc).map_or(PRICELESS, price);
            Constraint { from: arc.from, to: arc.to, length: arc.length(interval), price }
        };
        let mut network = Network::solve(events.arcs.iter().map(constraint).collect(), times);
        let overrun = (0..events.arcs.len()).filter(|&arc| network.overrun(arc) > 0);
        let mut wanted: Vec<_> = overrun.filter_map(|arc| Some((arc, events.arcs[arc].stalls?, 0))).collect();
        for (arc, channel, slots) in &mut wanted {
            *slots = (network.overrun(*arc) + hold(*channel) - 1) / hold(*channel);
            network.constraints[*arc].length -= *slots * hold(*channel);
        }
        // Rounding up leaves slack, with which some slots can be given back.
        wanted.sort_by_key(|&(_, channel, _)| Reverse(problem.channels[channel].width));
        let mut growth = BTreeMap::new();
        for (arc, channel, mut slots) in wanted {
            while slots > 0 && network.tighten(arc, hold(channel)) {
                slots -= 1;
            }
            growth.entry(channel).and_modify(|most| *most = slots.max(*most)).or_insert(slots);
        }
        for (channel, slots) in growth {
            let mut sizes = (1..=slots.min(MAX_SLOTS.into()) as u32).rev();
            self.chains[channel] =
                sizes.find_map(|slots| self.grown(channel, slots)).unwrap_or(self.chains[channel]);
        }
    }
}
