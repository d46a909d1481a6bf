//! Static timing that follows small changes to the buffers, and can take them back.

use std::collections::VecDeque;

use super::wiring::{Crossing, NEVER, Passage, Time, Wiring};

/// A change that disturbs more points than this is given up. Most often it has closed a combinational loop.
const MAX_VISITS: usize = 1500;

pub(super) struct Clock<'a> {
    wiring: &'a Wiring,
    pub period: Time,
    /// Times stop growing here, so a change to a path that is far too long does not travel far.
    ceiling: Time,
    crossings: Vec<Crossing>,
    /// When each point's driver has settled.
    arrivals: Vec<Time>,
    /// By how much the period is exceeded, summed over all points.
    pub excess: i64,
    /// How many points changes have disturbed so far.
    pub visits: usize,
    waiting: VecDeque<u32>,
    is_waiting: Vec<bool>,
    /// The hubs that `put` or `refresh` has left behind their sources.
    is_stale: Vec<bool>,
    /// What the points were, and the excess, before the change in hand.
    journal: Vec<(usize, Time, Crossing)>,
    earlier_excess: i64,
}

impl<'a> Clock<'a> {
    /// `floor` is the longest path that no buffer can cut.
    pub fn new(wiring: &'a Wiring, period: Time, floor: Time) -> Self {
        let points = wiring.launch.len();
        Self {
            wiring,
            period,
            ceiling: 2 * period.max(floor),
            crossings: vec![Crossing::WIRE; points],
            arrivals: vec![NEVER; points],
            excess: 0,
            visits: 0,
            waiting: VecDeque::new(),
            is_waiting: vec![false; points],
            is_stale: vec![false; points],
            journal: Vec::new(),
            earlier_excess: 0,
        }
    }

    pub fn arrival(&self, point: usize) -> Time {
        self.arrivals[point]
    }

    #[inline]
    fn seen(&self, point: usize) -> Time {
        self.crossings[point].seen(self.arrivals[point])
    }

    /// The longest path that ends in a point's buffers or in its reader.
    #[inline]
    fn longest_at(&self, point: usize) -> Time {
        (self.arrivals[point] + self.crossings[point].capture)
            .max(self.seen(point) + self.wiring.capture[point])
    }

    #[inline]
    pub fn excess_at(&self, point: usize) -> i64 {
        (self.longest_at(point) - self.period).max(0).into()
    }

    /// The shortest period that is met.
    pub fn longest(&self) -> Time {
        (0..self.arrivals.len()).map(|point| self.longest_at(point)).fold(self.wiring.internal, Time::max)
    }

    /// The points of the longest path to this one, backwards, as far as the register that launches it.
    pub fn path_to(&self, end: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(end), move |&point| {
            let is_launched = point != end && self.seen(point) == self.crossings[point].launch;
            let sources = self.wiring.sources.of(point).iter().filter(|_| !is_launched);
            let (time, source) =
                sources.map(|&(source, delay)| (self.seen(source as usize) + delay, source)).max()?;
            (time >= self.wiring.launch[point]).then_some(source as usize)
        })
    }

    #[inline]
    fn driven(&self, point: usize) -> Time {
        let sources = self.wiring.sources.of(point).iter();
        let times = sources.map(|&(source, delay)| self.seen(source as usize) + delay);
        times.fold(self.wiring.launch[point], Time::max).min(self.ceiling)
    }

    /// Sets a channel's passage and nothing else. `restart` or `refresh` must follow.
    pub fn put(&mut self, channel: usize, passage: &Passage) {
        self.crossings[3 * channel..3 * channel + 3].copy_from_slice(passage);
        (3 * channel..3 * channel + 3).for_each(|point| self.outdate_hubs(point));
    }

    fn outdate_hubs(&mut self, point: usize) {
        for hub in self.wiring.readers.of(point).iter().map(|&(reader, _)| reader as usize) {
            if hub >= self.wiring.first_hub && !std::mem::replace(&mut self.is_stale[hub], true) {
                self.outdate_hubs(hub);
            }
        }
    }

    /// Works out one point anew, with any hubs before it, and says whether it has changed.
    pub fn refresh(&mut self, point: usize) -> bool {
        for source in self.wiring.sources.of(point).iter().map(|&(source, _)| source as usize) {
            if std::mem::take(&mut self.is_stale[source]) {
                self.refresh(source);
            }
        }
        let arrival = self.driven(point);
        let has_changed = std::mem::replace(&mut self.arrivals[point], arrival) != arrival;
        if has_changed {
            self.outdate_hubs(point);
        }
        has_changed
    }

    /// Works out every point anew.
    pub fn restart(&mut self) {
        self.arrivals.fill(NEVER);
        self.is_waiting.fill(true);
        self.is_stale.fill(false);
        self.waiting.extend(&self.wiring.order);
        self.excess = (0..self.arrivals.len()).map(|point| self.excess_at(point)).sum();
        self.spread(16 * self.arrivals.len(), i64::MAX);
        self.journal.clear();
    }

    /// Changes these channels' passages. Returns false, with the change half made, once the excess passes `most`.
    pub fn change(&mut self, changes: impl Iterator<Item = (usize, Passage)>, most: i64) -> bool {
        self.journal.clear();
        self.earlier_excess = self.excess;
        for (channel, passage) in changes {
            for (point, crossing) in (3 * channel..).zip(passage) {
                self.update(point, self.arrivals[point], crossing);
            }
        }
        self.spread(MAX_VISITS, most)
    }

    /// The points that the last change reached, the nearest first.
    pub fn changed(&self) -> impl Iterator<Item = usize> {
        self.journal.iter().map(|entry| entry.0)
    }

    /// Takes back the last change.
    pub fn undo(&mut self) {
        for (point, arrival, crossing) in self.journal.drain(..).rev() {
            (self.arrivals[point], self.crossings[point]) = (arrival, crossing);
        }
        self.excess = self.earlier_excess;
    }

    #[inline]
    fn update(&mut self, point: usize, arrival: Time, crossing: Crossing) {
        let (seen, excess) = (self.seen(point), self.excess_at(point));
        self.journal.push((point, self.arrivals[point], self.crossings[point]));
        (self.arrivals[point], self.crossings[point]) = (arrival, crossing);
        self.excess += self.excess_at(point) - excess;
        if self.seen(point) != seen {
            for &(reader, _) in self.wiring.readers.of(point) {
                if !std::mem::replace(&mut self.is_waiting[reader as usize], true) {
                    self.waiting.push_back(reader);
                    self.visits += 1;
                }
            }
        }
    }

    fn spread(&mut self, visits: usize, most: i64) -> bool {
        for _ in 0..visits {
            let Some(point) = self.waiting.pop_front().map(|point| point as usize) else { break };
            self.is_waiting[point] = false;
            let arrival = self.driven(point);
            if arrival != self.arrivals[point] {
                self.update(point, arrival, self.crossings[point]);
                if self.excess > most {
                    break;
                }
            }
        }
        let is_done = self.waiting.is_empty() && self.excess <= most;
        self.waiting.drain(..).for_each(|point| self.is_waiting[point as usize] = false);
        is_done
    }
}
