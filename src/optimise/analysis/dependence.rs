//! Whether two accesses of one block can touch the same word.

use foldhash::HashMap;

use super::{Flow, Induction, Interval, Linear, Ranges};
use crate::frontend::analysis::Equation;
use crate::frontend::cfg::BlockId;
use crate::optimise::program::{ADDRESS, Id, Program, signed};

/// How many nodes of one address are looked into.
const MOST_OPENED: usize = 64;

/// The addresses of a block's accesses.
pub struct Addresses {
    sums: HashMap<Id, Address>,
    terms: HashMap<Id, Term>,
}

struct Address {
    sum: Linear,
    width: u32,
    range: Interval,
}

struct Term {
    /// How much it moves in each round of the block, if that is a constant.
    step: Option<i128>,
    range: Interval,
}

impl Addresses {
    pub fn new(program: &Program, flow: &Flow, ranges: &Ranges, block: BlockId) -> Self {
        let counters = Induction::all(program, flow, block);
        let (mut sums, mut terms) = (HashMap::default(), HashMap::default());
        for &access in &program[block].accesses {
            let address = program.operand(access, ADDRESS);
            let (width, mut budget) = (program.width(address), 0..MOST_OPENED);
            let sum = Linear::of(program, address, width, |_| budget.next().is_some());
            for &id in sum.terms.keys() {
                let counter =
                    counters.iter().find(|counter| counter.param == id && counter.back_edge.0 == block);
                let step =
                    if flow.is_invariant(id, block) { Some(0) } else { counter.map(|counter| counter.step) };
                terms.insert(id, Term { step, range: ranges.of(program, id) });
            }
            sums.insert(access, Address { sum, width, range: ranges.read(program, address, false) });
        }
        Self { sums, terms }
    }

    /// The address of `later` less that of `earlier`, `laps` rounds before: a constant, and multiples of unknowns.
    fn difference(&self, earlier: Id, later: Id, laps: u32) -> (i128, Vec<(i128, Interval)>) {
        let (first, second, width) =
            (&self.sums[&earlier].sum, &self.sums[&later].sum, self.sums[&later].width);
        let (mut constant, mut unknowns) = (second.constant - first.constant, Vec::new());
        for id in first.terms.keys().chain(second.terms.keys().filter(|id| !first.terms.contains_key(id))) {
            let [before, after] = [first, second].map(|sum| sum.terms.get(id).copied().unwrap_or(0));
            let Term { step, range } = self.terms[id];
            match if laps == 0 { Some(0) } else { step } {
                Some(step) => {
                    constant += after * signed(step, width) * i128::from(laps);
                    unknowns.push((signed(after - before, width), range));
                }
                None => unknowns.extend([(after, range), (-before, range)]),
            }
        }
        unknowns.retain(|unknown| unknown.0 != 0);
        (signed(constant, width), unknowns)
    }

    /// Whether `later` always has the address that `earlier` had `laps` rounds before.
    pub fn must_meet(&self, earlier: Id, later: Id, laps: u32) -> bool {
        matches!(self.difference(earlier, later, laps), (0, unknowns) if unknowns.is_empty())
    }

    /// Whether it can.
    pub fn may_meet(&self, earlier: Id, later: Id, laps: u32) -> bool {
        let (Address { range: a, width, .. }, b) = (&self.sums[&earlier], self.sums[&later].range);
        let (constant, unknowns) = self.difference(earlier, later, laps);
        // Addresses wrap, so they meet wherever the low bits of the difference are zero.
        let mut equation = Equation { constant, unknowns: Vec::new(), bits: *width };
        unknowns.into_iter().for_each(|(factor, range)| equation.add(factor, Some((range.low, range.high))));
        a.low <= b.high && b.low <= a.high && equation.is_solvable()
    }
}
