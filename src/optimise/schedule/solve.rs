//! Finds the edges' delays, and the earliest time for each event.
//!
//! Every event starts as soon as its waits allow. Where those form a ring that gains time, or an edge's condition
//! comes too late, the least used edge on the way is slowed, and all is tried again.

use cranelift_entity::SecondaryMap;

use super::constraints::{Constraints, Need, Wait, What};
use super::distances::Route;
use super::speeds::Speed;
use super::{Distances, Schedule, Slot};

/// The most edges in a row that the strobe crosses in one cycle.
const MOST_INSTANT: usize = 2;
/// Edges times events, above which no delay is tried shorter again.
const MOST_TRIMMED: usize = 50_000;

/// A cycle, and the picoseconds of logic before this point in it.
type Time = (i32, u32);

struct Attempt<'a> {
    constraints: &'a Constraints<'a>,
    budget: u32,
    speeds: &'a [Speed],
    distances: Distances,
    starts: Vec<Time>,
    /// The wait that set each start.
    causes: Vec<Option<Wait>>,
}

/// Some edges, whose delays together are too short.
struct Shortfall {
    edges: Vec<usize>,
    cycles: i32,
    /// The events that need the time, the last first, each with what it waits for.
    chain: Vec<(usize, Wait)>,
}

/// The way to build each event that is quickest within the budget or, if none is, comes closest.
fn choose_speeds(constraints: &Constraints<'_>, budget: u32) -> Vec<Speed> {
    let choose = |speeds: &[Speed]| speeds.iter().copied().min_by_key(|speed| speed.longest.max(budget));
    constraints.events.iter().map(|event| choose(&event.speeds).expect("it can be built")).collect()
}

/// The events that keep an edge of a schedule from being a cycle shorter, in the order in which they happen.
pub fn obstacle(constraints: &Constraints<'_>, schedule: &Schedule, edge: usize) -> Vec<(usize, Wait)> {
    let (speeds, mut delays) =
        (choose_speeds(constraints, schedule.budget), schedule.distances.delays.clone());
    delays[edge] -= 1;
    let shortfalls = Attempt::run(constraints, schedule.budget, &speeds, delays).err().unwrap_or_default();
    let worst = shortfalls.into_iter().max_by_key(|shortfall| shortfall.chain.len());
    worst.into_iter().flat_map(|shortfall| shortfall.chain).rev().collect()
}

pub fn solve(constraints: &Constraints<'_>, budget: u32) -> Schedule {
    let speeds = choose_speeds(constraints, budget);
    let map = &constraints.map;
    let counts: Vec<_> = map.edges.iter().map(|&edge| constraints.flow.count(edge)).collect();
    let least: Vec<_> = map.ends.iter().map(|ends| i32::from(ends[0] == ends[1])).collect();
    let attempt = |delays: &[i32]| Attempt::run(constraints, budget, &speeds, delays.to_vec());

    let lengthen = |delays: &mut Vec<i32>| loop {
        let (before, shortfalls) = match attempt(delays) {
            Ok(found) => return found,
            Err(shortfalls) => (delays.clone(), shortfalls),
        };
        for Shortfall { edges, cycles, .. } in shortfalls {
            let rarer = |a: usize, b: usize| if counts[b] < 0.99 * counts[a] { b } else { a };
            let edge = edges.iter().copied().reduce(rarer).expect("only edges close a ring");
            let times = edges.iter().filter(|&&other| other == edge).count() as i32;
            delays[edge] = delays[edge].max(before[edge] + (cycles / times).max(1));
        }
    };

    let mut delays = least.clone();
    lengthen(&mut delays);
    let mut busiest_first: Vec<_> = (0..delays.len()).collect();
    busiest_first.sort_by(|&a, &b| counts[b].total_cmp(&counts[a]));
    for &edge in busiest_first.iter().filter(|_| counts.len() * speeds.len() <= MOST_TRIMMED) {
        // The delay is between these two, and is most often the higher.
        let (mut low, mut high) = (least[edge], delays[edge]);
        let mut tried = high - 1;
        while low < high {
            delays[edge] = tried;
            if attempt(&delays).is_ok() {
                high = tried
            } else {
                low = tried + 1
            }
            tried = low.midpoint(high);
        }
        delays[edge] = high;
    }
    limit_instant_edges(constraints, &busiest_first, &mut delays);
    // Moving one event can move a cut in the logic of another, so even a longer delay may call for more.
    lengthen(&mut delays).schedule(&counts)
}

/// Lets the busiest edges keep a delay of zero, as long as no row of such edges grows too long.
fn limit_instant_edges(constraints: &Constraints<'_>, busiest_first: &[usize], delays: &mut [i32]) {
    let mut instant = Vec::<[usize; 2]>::new();
    fn row(instant: &[[usize; 2]], rank: usize, side: usize) -> usize {
        instant
            .iter()
            .filter(|ends| ends[side] == rank)
            .map(|ends| 1 + row(instant, ends[1 - side], side))
            .max()
            .unwrap_or(0)
    }
    for &edge in busiest_first {
        let [from, to] = constraints.map.ends[edge];
        if delays[edge] == 0 && row(&instant, from, 1) + row(&instant, to, 0) < MOST_INSTANT {
            instant.push([from, to]);
        } else {
            delays[edge] = delays[edge].max(1);
        }
    }
}

impl<'a> Attempt<'a> {
    fn run(
        constraints: &'a Constraints<'a>,
        budget: u32,
        speeds: &'a [Speed],
        delays: Vec<i32>,
    ) -> Result<Self, Vec<Shortfall>> {
        let events = &constraints.events;
        let starts = events
            .iter()
            .map(|event| (i32::from(matches!(event.what, What::Param(_) | What::Finish)), 0))
            .collect();
        let distances = Distances::new(constraints.map.clone(), delays);
        let mut this =
            Self { constraints, budget, speeds, distances, starts, causes: vec![None; events.len()] };
        while this.relax() {
            let rings = this.rings();
            if !rings.is_empty() {
                return Err(rings);
            }
        }
        let late = this.late_conditions();
        if late.is_empty() { Ok(this) } else { Err(late) }
    }

    /// Moves each event after all that it waits for. Returns whether any moved.
    fn relax(&mut self) -> bool {
        let mut has_moved = false;
        for (number, event) in self.constraints.events.iter().enumerate() {
            for &wait in &event.waits {
                if let Some(start) = self
                    .allowed(number, wait, self.starts[wait.on])
                    .filter(|&start| start > self.starts[number])
                {
                    (self.starts[number], self.causes[number], has_moved) = (start, Some(wait), true);
                }
            }
        }
        has_moved
    }

    fn is_param(&self, event: usize) -> bool {
        matches!(self.constraints.events[event].what, What::Param(_))
    }

    /// When the value of an event that starts at this time is there.
    fn result(&self, event: usize, (cycle, logic): Time) -> Time {
        match self.speeds[event] {
            _ if self.is_param(event) => (cycle, 0),
            Speed { latency: 0, before, .. } => (cycle, logic + before),
            Speed { latency, after, .. } => (cycle + latency, after),
        }
    }

    fn held(&self, event: usize, start: Time) -> i32 {
        self.result(event, start).0 + i32::from(!self.is_param(event))
    }

    /// When a wait is over, if the other event starts at `other`.
    fn arrival(&self, event: usize, wait: Wait, other: Time) -> Option<Time> {
        let distance = self.distances.length(wait.route)?;
        let (cycle, logic) = match wait.need {
            Need::Gap(gap) => (other.0 + gap - distance, 0),
            Need::Sum if wait.route == Route::Same => {
                let (cycle, logic) = self.result(wait.on, other);
                (cycle, logic - self.speeds[event].ripple.min(self.speeds[wait.on].ripple))
            }
            Need::Value | Need::Argument(_) if wait.route == Route::Same => self.result(wait.on, other),
            _ => (self.held(wait.on, other) - distance, 0),
        };
        let before = self.speeds[event].before;
        Some(if logic > 0 && before > 0 && logic + before > self.budget {
            (cycle + 1, 0)
        } else {
            (cycle, logic)
        })
    }

    /// The earliest start that a wait allows.
    fn allowed(&self, event: usize, wait: Wait, other: Time) -> Option<Time> {
        let arrival = self.arrival(event, wait, other)?;
        Some(if let Need::Argument(edge) = wait.need {
            (arrival.0 + 1 - self.distances.delays[edge], 0)
        } else {
            arrival
        })
    }

    fn trace(&self, wait: Wait, edges: &mut Vec<usize>) {
        if let Need::Argument(edge) = wait.need {
            edges.push(edge);
        }
        self.distances.trace(wait.route, edges);
    }

    /// An event and its cause, and then that one's, and so on.
    fn chain(&self, event: usize) -> impl Iterator<Item = (usize, Wait)> {
        let with_cause = |event: usize| Some((event, self.causes[event]?));
        std::iter::successors(with_cause(event), move |(_, wait)| with_cause(wait.on))
    }

    /// The rings of events that push each other ever later.
    fn rings(&self) -> Vec<Shortfall> {
        let (mut walks, mut rings) = (vec![None; self.starts.len()], Vec::new());
        for walk in 0..walks.len() {
            let met = self.chain(walk).find_map(|(event, _)| match walks[event] {
                Some(earlier) => Some((earlier == walk).then_some(event)),
                None => walks[event].replace(walk).map(Some),
            });
            let Some(Some(first)) = met else { continue };
            let length = 1 + self.chain(first).take_while(|(_, wait)| wait.on != first).count();
            let ring: Vec<_> = self.chain(first).take(length).collect();
            let round = |time| {
                ring.iter()
                    .rev()
                    .fold(time, |time, &(event, wait)| self.allowed(event, wait, time).unwrap_or(time))
            };
            let (once, mut edges) = (round(self.starts[first]), Vec::new());
            ring.iter().for_each(|&(_, wait)| self.trace(wait, &mut edges));
            rings.push(Shortfall { edges, cycles: round(once).0 - once.0, chain: ring });
        }
        rings
    }

    fn late_conditions(&self) -> Vec<Shortfall> {
        let shortfall = |(event, start): (usize, &Time)| {
            let What::Edge(edge) = self.constraints.events[event].what else { return None };
            let (cycles, mut edges) =
                (Some(start.0 - self.distances.delays[edge]).filter(|&late| late > 0)?, vec![edge]);
            let chain: Vec<_> = self.chain(event).collect();
            chain.iter().for_each(|&(_, wait)| self.trace(wait, &mut edges));
            Some(Shortfall { edges, cycles, chain })
        };
        self.starts.iter().enumerate().filter_map(shortfall).collect()
    }

    /// The longest logic in any cycle.
    fn longest(&self) -> u32 {
        let through = |(number, speed): (usize, &Speed)| {
            // A value that is there before the cycle in which it is used comes from a register.
            let logic = |&wait: &Wait| {
                let is_last = self.allowed(number, wait, self.starts[wait.on])?.0 == self.starts[number].0;
                self.arrival(number, wait, self.starts[wait.on]).filter(|_| is_last).map(|arrival| arrival.1)
            };
            let logic = self.constraints.events[number].waits.iter().filter_map(logic).max().unwrap_or(0);
            speed.longest.max(logic + speed.before)
        };
        self.speeds.iter().enumerate().map(through).max().unwrap_or(0)
    }

    fn schedule(self, counts: &[f64]) -> Schedule {
        let mut slots = SecondaryMap::new();
        for (number, (event, &start)) in self.constraints.events.iter().zip(&self.starts).enumerate() {
            if let What::Node(id) | What::Param(id) = event.what {
                let (latency, held) = (self.speeds[number].latency, self.held(number, start));
                let overlaps = self.causes[number].is_some_and(|wait| {
                    (wait.need, wait.route) == (Need::Sum, Route::Same)
                        && self.result(wait.on, self.starts[wait.on]) > start
                });
                slots[id] = Some(Slot { block: event.block, start: start.0, latency, held, overlaps });
            }
        }
        let finish = self.starts.last().map_or(1, |start| start.0);
        let cycles: f64 =
            counts.iter().zip(&self.distances.delays).map(|(count, &delay)| count * f64::from(delay)).sum();
        let (cycles, period) = (cycles + f64::from(finish + 1), self.constraints.overhead + self.longest());
        let (distances, budget, period) = (self.distances, self.budget, f64::from(period) / 1000.0);
        Schedule { slots, distances, finish, cycles, period, budget }
    }
}
