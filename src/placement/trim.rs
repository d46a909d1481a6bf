//! Making a draft smaller, at no cost in period or cycles.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::chain::{Chain, Ready};
use super::draft::Draft;
use super::problem::Problem;
use crate::throughput::loops::ROOT;

/// A search for a cycle without room that has seen this many edges gives up, and assumes one.
const MAX_SEARCH: usize = 256;

impl Draft<'_> {
    /// Takes out what is not needed. If `is_thorough`, also looks for cheaper places for what is.
    pub fn trim(&mut self, is_thorough: bool) {
        let problem = self.problem;
        self.prune(false);
        if is_thorough {
            problem.graph.order.iter().rev().for_each(|&step| self.shift(step, true));
            self.prune(true);
            problem.graph.order.iter().for_each(|&step| self.shift(step, false));
            self.prune(true);
        }
        for channel in 0..problem.channels.len() {
            let (chain, own) = (self.chains[channel], problem.loop_of(channel));
            let is_innermost = own != ROOT && problem.nest.loops[own].height == 0;
            if problem.limits[channel].hands_on && chain.latency > 0 && self.has_room_beyond(channel) {
                _ = self.change(&[(channel, chain.with(Ready::Passes))])
                    || self.change(&[(channel, chain.with(Ready::Half))]);
            } else if chain.ready == Ready::Half && is_innermost {
                // A register that passes ready holds its token a cycle longer, which may spare a slot elsewhere.
                self.change(&[(channel, chain.with(Ready::Passes))]);
            }
        }
    }

    /// Shrinks the chains, dearest first. If `may_exchange`, cheaper buffers elsewhere may take over.
    fn prune(&mut self, may_exchange: bool) {
        let problem = self.problem;
        let is_spare = |&channel: &usize| self.chains[channel] != problem.limits[channel].first();
        let mut channels: Vec<_> = (0..problem.channels.len()).filter(is_spare).collect();
        channels.sort_by_key(|&channel| Reverse(problem.cost(channel, self.chains[channel])));
        for channel in channels {
            if self.is_hurried() {
                break;
            }
            let (chain, first) = (self.chains[channel], problem.limits[channel].first());
            let mut smaller =
                SmallVec::from([first, chain.with(Ready::Half), chain.with(Ready::Passes), chain.hastened()]);
            smaller.retain(|other| {
                problem.cost(channel, *other) < problem.cost(channel, chain)
                    && (other.has_skid() || !first.has_skid())
            });
            smaller.dedup();
            _ = smaller.iter().any(|&other| self.change(&[(channel, other)]))
                || may_exchange
                    && problem.channels[channel].width > 1
                    && smaller.iter().any(|&other| self.exchange(&[(channel, other)], 1));
        }
    }

    /// Moves a step one stage later or earlier, if the edges on that side have a cycle to spare.
    fn shift(&mut self, step: usize, is_later: bool) {
        let Problem { graph, channels, limits, .. } = self.problem;
        let is_timed = |&edge: &usize| channels.get(edge).is_none_or(|channel| !channel.is_free_running);
        let inputs: SmallVec<[usize; 8]> = graph.steps[step].inputs().filter(is_timed).collect();
        let outputs = graph.steps[step].outputs().collect();
        let (giving, gaining) = if is_later { (outputs, inputs) } else { (inputs, outputs) };
        if giving.is_empty()
            || giving.iter().any(|&edge| self.free_latency[edge] <= limits[edge].least.latency)
        {
            return;
        }
        let full = giving.iter().filter(|&&edge| self.chains[edge].latency >= self.free_latency[edge]);
        let changes: SmallVec<[_; 8]> = full.map(|&edge| (edge, self.chains[edge].hastened())).collect();
        let hand_over = |free: &mut [u32], from: &[usize], to: &[usize]| {
            to.iter().for_each(|&edge| free[edge] += 1);
            from.iter().for_each(|&edge| free[edge] -= 1);
        };
        hand_over(&mut self.free_latency, &giving, &gaining);
        if !changes.is_empty() && !self.exchange(&changes, 0) {
            hand_over(&mut self.free_latency, &gaining, &giving);
        }
    }

    /// Makes the changes and mends the paths that they lengthen, unless that saves less than `least_saving`.
    fn exchange(&mut self, changes: &[(usize, Chain)], least_saving: i64) -> bool {
        if !changes.iter().all(|&(channel, chain)| self.allows(channel, chain)) {
            return false;
        }
        let (problem, before) = (self.problem, self.clock.excess);
        if !self.try_out(changes, i64::MAX) {
            self.clock.undo();
            return false;
        }
        let (mut earlier, mut saving) = (Vec::new(), 0);
        let mut record = |chains: &mut [Chain], (channel, chain): (usize, Chain)| {
            saving += problem.cost(channel, chains[channel]) - problem.cost(channel, chain);
            earlier.push((channel, std::mem::replace(&mut chains[channel], chain)));
            saving >= least_saving
        };
        let mut pays = changes.iter().fold(false, |_, &change| record(&mut self.chains, change));
        for point in self.clock.changed().collect::<Vec<_>>() {
            while pays && self.clock.excess > before && self.clock.excess_at(point) > 0 {
                let remedy = self.best_remedy(point, false, changes);
                pays = remedy.is_some_and(|remedy| {
                    self.try_out(&[remedy], i64::MAX) & record(&mut self.chains, remedy)
                });
            }
        }
        if pays && self.clock.excess <= before {
            return true;
        }
        earlier.reverse();
        earlier.iter().for_each(|&(channel, chain)| self.chains[channel] = chain);
        if !self.try_out(&earlier, i64::MAX) {
            self.retime();
        }
        false
    }

    /// Whether every cycle through a back edge has a slot besides those in which its tokens are handed on.
    fn has_room_beyond(&self, back_edge: usize) -> bool {
        let graph = &self.problem.graph;
        let (mut seen, mut waiting) = (Vec::new(), vec![graph.edges[back_edge].to]);
        while let Some(step) = waiting.pop() {
            for edge in graph.steps[step].outputs() {
                if edge == back_edge || seen.len() == MAX_SEARCH {
                    return false;
                } else if self.span(edge).room.slots <= graph.edges[edge].is_back.into()
                    && !seen.contains(&edge)
                {
                    seen.push(edge);
                    waiting.push(graph.edges[edge].to);
                }
            }
        }
        graph.edges[back_edge].is_back
    }
}
