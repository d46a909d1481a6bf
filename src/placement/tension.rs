//! Slack matching as a flow problem.
//!
//! Events get times so that the priced arcs are overrun as cheaply as possible, and the others not at all. That is the
//! dual of a cheapest circulation, in which an arc's price is its capacity. The times stay legal throughout the search,
//! so it can stop early on a very large loop.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::wiring::Lists;

const MAX_PHASES: usize = 48;
/// A tightening that moves more events than this is given up.
const MAX_MOVES: usize = 2000;
/// The price of an arc that must hold.
pub(super) const PRICELESS: i64 = i64::MAX / 4;

/// `to` should come at least `length` after `from`.
pub(super) struct Constraint {
    pub from: usize,
    pub to: usize,
    pub length: i64,
    pub price: i64,
}

pub(super) struct Network {
    pub constraints: Vec<Constraint>,
    times: Vec<i64>,
    /// For each event, the residual arcs that leave it: twice a constraint's number, plus one against its direction.
    leaving: Lists<u32>,
    /// Each residual arc's target, and the flow that it can still take.
    targets: Vec<usize>,
    residues: Vec<i64>,
    surpluses: Vec<i64>,
}

impl Network {
    /// Finds the cheapest times, starting from any at which the priceless arcs hold.
    pub fn solve(constraints: Vec<Constraint>, times: Vec<i64>) -> Self {
        let targets: Vec<_> = constraints.iter().flat_map(|arc| [arc.to, arc.from]).collect();
        let mut network = Self {
            leaving: Lists::new(times.len(), (0..targets.len()).map(|arc| (targets[arc ^ 1], arc as u32))),
            residues: constraints.iter().flat_map(|arc| [arc.price, 0]).collect(),
            surpluses: vec![0; times.len()],
            constraints,
            targets,
            times,
        };
        for number in 0..network.constraints.len() {
            if network.overrun(number) > 0 {
                network.push(2 * number, network.constraints[number].price);
            }
        }
        for _ in 0..MAX_PHASES {
            if network.surpluses.iter().all(|&surplus| surplus == 0) {
                break;
            }
            network.shift_times();
            network.route();
        }
        network
    }

    /// By how much a constraint is broken; negative if it has slack.
    #[inline]
    pub fn overrun(&self, number: usize) -> i64 {
        let arc = &self.constraints[number];
        self.times[arc.from] + arc.length - self.times[arc.to]
    }

    #[inline]
    fn cost(&self, arc: usize) -> i64 {
        if arc.is_multiple_of(2) { -self.overrun(arc / 2) } else { self.overrun(arc / 2) }
    }

    fn push(&mut self, arc: usize, flow: i64) {
        self.residues[arc] -= flow;
        self.residues[arc ^ 1] += flow;
        self.surpluses[self.targets[arc]] += flow;
        self.surpluses[self.targets[arc ^ 1]] -= flow;
    }

    /// Makes the shortest path from a surplus to every event cost nothing.
    fn shift_times(&mut self) {
        let mut distances: Vec<_> =
            self.surpluses.iter().map(|&surplus| if surplus > 0 { 0 } else { i64::MAX }).collect();
        let mut nearest: Vec<_> = (0..distances.len()).filter(|&event| distances[event] == 0).collect();
        let (mut further, mut reached) = (BinaryHeap::new(), 0);
        let mut deficits = self.surpluses.iter().filter(|&&surplus| surplus < 0).count();
        while deficits > 0 {
            let next = nearest.pop().map(|event| Reverse((reached, event))).or_else(|| further.pop());
            let Some(Reverse((distance, event))) = next else { break };
            if distance > distances[event] {
                continue;
            }
            reached = distance;
            deficits -= usize::from(self.surpluses[event] < 0);
            for arc in
                self.leaving.of(event).iter().map(|&arc| arc as usize).filter(|&arc| self.residues[arc] > 0)
            {
                let (target, total) = (self.targets[arc], distance + self.cost(arc));
                if total < distances[target] {
                    distances[target] = total;
                    if total == distance {
                        nearest.push(target)
                    } else {
                        further.push(Reverse((total, target)))
                    }
                }
            }
        }
        self.times.iter_mut().zip(distances).for_each(|(time, distance)| *time -= distance.min(reached));
    }

    /// Sends surpluses to deficits, depth first, along arcs that cost nothing.
    fn route(&mut self) {
        let (mut tried, mut is_on_path) = (vec![0; self.times.len()], vec![false; self.times.len()]);
        let mut path = Vec::<usize>::new();
        for start in 0..self.times.len() {
            while self.surpluses[start] > 0 {
                let event = path.last().map_or(start, |&arc| self.targets[arc]);
                is_on_path[event] = true;
                if self.surpluses[event] < 0 {
                    let wanted = self.surpluses[start].min(-self.surpluses[event]);
                    let flow = path.iter().map(|&arc| self.residues[arc]).fold(wanted, i64::min);
                    for arc in path.drain(..) {
                        self.push(arc, flow);
                        is_on_path[self.targets[arc]] = false;
                    }
                    continue;
                }
                match self.leaving.of(event).get(tried[event]).map(|&arc| arc as usize) {
                    Some(arc)
                        if self.residues[arc] > 0
                            && !is_on_path[self.targets[arc]]
                            && self.cost(arc) == 0 =>
                    {
                        path.push(arc);
                    }
                    Some(_) => tried[event] += 1,
                    None => {
                        let Some(arc) = path.pop() else { break };
                        is_on_path[event] = false;
                        tried[self.targets[arc ^ 1]] += 1;
                    }
                }
            }
            is_on_path[start] = false;
        }
    }

    /// Lengthens a constraint, if events can be put off so that all still hold. All must hold before.
    pub fn tighten(&mut self, number: usize, by: i64) -> bool {
        self.constraints[number].length += by;
        let (mut waiting, mut moved) = (VecDeque::from([number]), Vec::new());
        while let Some(arc) = waiting.pop_front() {
            let (event, overrun) = (self.constraints[arc].to, self.overrun(arc));
            if overrun <= 0 {
                continue;
            } else if event == self.constraints[number].from || moved.len() == MAX_MOVES {
                moved.into_iter().for_each(|(event, overrun)| self.times[event] -= overrun);
                self.constraints[number].length -= by;
                return false;
            }
            self.times[event] += overrun;
            moved.push((event, overrun));
            let onwards = self.leaving.of(event).iter().filter(|&&arc| arc % 2 == 0);
            waiting.extend(onwards.map(|&arc| arc as usize / 2));
        }
        true
    }
}
