//! A placement for one period: cutting the long paths.

use smallvec::SmallVec;

use super::chain::{Chain, Ready};
use super::clock::Clock;
use super::limits::Limits;
use super::problem::Problem;
use super::stages;
use super::wiring::{READY, Time};
use crate::throughput::events::port_users;
use crate::throughput::loops::ROOT;

/// How far back along a long path a cut is looked for.
const MAX_CANDIDATES: usize = 32;

/// How many points a draft may disturb before it hurries.
const LEISURE: usize = 2_000_000;
const LEISURE_FOR_A_CHANNEL: usize = 100;
/// In a hurry, a fruitless search is paid for by skipping one point for each so many that it disturbed.
const VISITS_FOR_A_POINT: usize = 16;

/// What any remedy is taken to cost beyond its slots, so that one which adds none does not always win.
const HANDSHAKE_COST: f64 = 16.0;

pub(super) struct Draft<'a> {
    pub problem: &'a Problem<'a>,
    /// The buffers of each edge.
    pub chains: Vec<Chain>,
    /// The latency that each edge may have without costing a cycle.
    pub free_latency: Vec<u32>,
    /// For each loop, whether its channels never carry tokens in two cycles running.
    is_slow: Vec<bool>,
    pub clock: Clock<'a>,
}

impl<'a> Draft<'a> {
    /// Meets the period if anything can. The first schedule leaves `reach` for ready to travel back in.
    pub fn cut(problem: &'a Problem<'a>, period: Time, reach: Time) -> Self {
        let mut draft = Self {
            chains: problem.limits.iter().map(Limits::first).collect(),
            free_latency: Vec::new(),
            is_slow: Vec::new(),
            clock: Clock::new(&problem.wiring, period, problem.floor),
            problem,
        };
        draft.schedule(reach);
        draft.repair(false);
        if draft.clock.excess > 0 {
            // The skid slots are known now, and so is what they cost.
            for (chain, limits) in draft.chains.iter_mut().zip(&problem.limits) {
                *chain = if chain.has_skid() { limits.least.with(Ready::Skid) } else { limits.least };
            }
            draft.schedule(reach);
            draft.repair(false);
        }
        draft.repair(true);
        draft
    }

    fn schedule(&mut self, reach: Time) {
        let problem = self.problem;
        let stages = stages::schedule(problem, &mut self.clock, &self.chains, reach);
        let loops = problem.nest.loops.iter().zip(&stages.intervals);
        let is_slow = loops.map(|(own, &interval)| {
            let shares_port =
                || port_users(&problem.graph, own.steps.iter().copied()).iter().any(|users| users.len() > 1);
            own.height > 0 || interval > 1 || shares_port()
        });
        self.is_slow = is_slow.collect();
        self.is_slow[ROOT] = !problem.is_stream;
        self.free_latency =
            self.chains.iter().zip(&stages.spare).map(|(chain, spare)| chain.latency + spare).collect();
        for edge in (0..self.chains.len()).filter(|&edge| stages.is_cut[edge]) {
            self.chains[edge] = self.with_register(edge);
        }
        self.retime();
    }

    /// Whether the search has had its share of time, and must now take the first thing that helps.
    pub fn is_hurried(&self) -> bool {
        self.clock.visits > LEISURE + LEISURE_FOR_A_CHANNEL * self.chains.len()
    }

    /// Brings the clock up to date with all the chains.
    pub fn retime(&mut self) {
        for channel in 0..self.problem.channels.len() {
            self.clock.put(channel, &self.problem.passage(channel, self.chains[channel]));
        }
        self.clock.restart();
    }

    /// A channel's chain with another register, which cuts ready too where that costs nothing.
    fn with_register(&self, channel: usize) -> Chain {
        let chain = self.chains[channel].delayed();
        Some(chain.with(Ready::Half))
            .filter(|&half| !chain.has_skid() && self.allows(channel, half))
            .unwrap_or(chain)
    }

    pub fn allows(&self, channel: usize, chain: Chain) -> bool {
        self.problem.limits[channel].allow(chain)
            && (chain.ready != Ready::Half || self.is_slow[self.problem.loop_of(channel)])
    }

    pub fn try_out(&mut self, changes: &[(usize, Chain)], most_excess: i64) -> bool {
        let passages =
            changes.iter().map(|&(channel, chain)| (channel, self.problem.passage(channel, chain)));
        self.clock.change(passages, most_excess)
    }

    /// Makes the changes unless they are not allowed, or worsen the timing.
    pub fn change(&mut self, changes: &[(usize, Chain)]) -> bool {
        if !changes.iter().all(|&(channel, chain)| self.allows(channel, chain)) {
            return false;
        }
        let is_kept = self.try_out(changes, self.clock.excess);
        match is_kept {
            true => changes.iter().for_each(|&(channel, chain)| self.chains[channel] = chain),
            false => self.clock.undo(),
        }
        is_kept
    }

    /// Shortens each path that is too long by the best change on it. Unless `at_any_cost`, none costs a cycle.
    pub fn repair(&mut self, at_any_cost: bool) {
        let mut before = i64::MAX;
        while (1..before).contains(&self.clock.excess) {
            before = self.clock.excess;
            let mut points = self.problem.wiring.order.iter().map(|&point| point as usize);
            while let Some(point) = points.next() {
                let mut visits = self.clock.visits;
                while self.clock.excess_at(point) > 0
                    && (self.shorten(point, false) || at_any_cost && self.shorten(point, true))
                {
                    visits = self.clock.visits;
                }
                // The next points would fail as dearly, for the same cause.
                let wasted = if self.is_hurried() { self.clock.visits - visits } else { 0 };
                points.by_ref().take(wasted / VISITS_FOR_A_POINT).for_each(drop);
            }
        }
    }

    /// The chains that could shorten a path through one point.
    fn remedies(&self, point: usize, at_any_cost: bool) -> SmallVec<[Chain; 8]> {
        let (channel, mut remedies) = (point / 3, SmallVec::<[Chain; 8]>::new());
        let Some(&chain) = self.chains.get(channel).filter(|_| channel < self.problem.channels.len()) else {
            return remedies;
        };
        let may_delay = chain.latency < self.free_latency[channel] || at_any_cost;
        if point % 3 == READY && chain.ready == Ready::Passes {
            remedies.extend([Ready::Half, Ready::Skid].map(|ready| chain.with(ready)));
            remedies.extend((chain.latency > 0).then_some(chain.with(Ready::SkidFirst)));
            let registered = self.with_register(channel);
            remedies.extend(
                (may_delay && chain.latency == 0)
                    .then_some(registered)
                    .filter(|_| registered.ready == Ready::Half),
            );
        } else if point % 3 != READY
            && may_delay
            && (chain.latency == 0 || chain.latency == 1 && chain.queued > 0)
        {
            let registered = self.with_register(channel);
            remedies.extend([registered, registered.turned()]);
            remedies.extend(chain.has_skid().then_some(registered.with(Ready::SkidFirst)));
        }
        if chain.has_skid() && chain.latency > 0 {
            remedies.extend([Ready::Skid, Ready::SkidFirst].map(|ready| chain.with(ready)));
        }
        remedies.push(chain.turned());
        remedies.dedup();
        remedies.retain(|remedy| *remedy != chain && self.allows(channel, *remedy));
        remedies
    }

    fn shorten(&mut self, end: usize, at_any_cost: bool) -> bool {
        let Some((channel, remedy)) = self.best_remedy(end, at_any_cost, &[]) else { return false };
        self.try_out(&[(channel, remedy)], i64::MAX);
        self.chains[channel] = remedy;
        true
    }

    /// The change on the longest path to `end` that does most for its cost, and that undoes none of `made`.
    pub fn best_remedy(
        &mut self,
        end: usize,
        at_any_cost: bool,
        made: &[(usize, Chain)],
    ) -> Option<(usize, Chain)> {
        let path: SmallVec<[usize; MAX_CANDIDATES]> = self.clock.path_to(end).take(MAX_CANDIDATES).collect();
        let (problem, before, mut best) = (self.problem, self.clock.excess, None);
        for point in path.into_iter().filter(|point| made.iter().all(|change| change.0 != point / 3)) {
            let channel = point / 3;
            for remedy in self.remedies(point, at_any_cost) {
                let added =
                    (problem.cost(channel, remedy) - problem.cost(channel, self.chains[channel])).max(0);
                let own = &problem.nest.loops[problem.loop_of(channel)];
                let is_late = remedy.latency > self.free_latency[channel].max(self.chains[channel].latency);
                let price = (added as f64 + HANDSHAKE_COST)
                    * if is_late { 1.0 + own.entries + own.repeats } else { 1.0 };
                let to_beat = best.map_or(0.0, |(worth, _)| worth);
                if before as f64 / price <= to_beat {
                    continue;
                }
                let gain = if self.try_out(&[(channel, remedy)], 2 * before) {
                    before - self.clock.excess
                } else {
                    0
                };
                self.clock.undo();
                if gain as f64 / price > to_beat {
                    best = Some((gain as f64 / price, (channel, remedy)));
                }
            }
            if best.is_some() && self.is_hurried() {
                break;
            }
        }
        best.map(|(_, change)| change)
    }
}
