//! Whether two accesses of one block can touch the same word.

use foldhash::HashMap;

use super::{Flow, Induction, Interval, Linear, Ranges};
use crate::frontend::cfg::BlockId;
use crate::optimise::program::{ADDRESS, Id, Program, signed, unsigned};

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
        let divisor = unknowns.iter().fold(0, |divisor, unknown| gcd(divisor, unknown.0.abs()));
        let reach = unknowns.iter().try_fold(Interval::new(constant, constant), |sum, &(factor, range)| {
            let part = range.times(Interval::new(factor, factor))?;
            Some(Interval::new(sum.low.checked_add(part.low)?, sum.high.checked_add(part.high)?))
        });
        // Addresses wrap, so they meet wherever the difference is a multiple of the memory's size.
        let size = 1_i128 << width;
        let can_be =
            |goal: i128| if divisor == 0 { goal == constant } else { (goal - constant) % divisor == 0 };
        let can_be_zero = match reach {
            Some(reach) if reach.span() < 64 * size => {
                (reach.low + unsigned(-reach.low, *width)..=reach.high).step_by(size as usize).any(can_be)
            }
            _ => constant % gcd(divisor, size) == 0,
        };
        can_be_zero && a.low <= b.high && b.low <= a.high
    }
}

fn gcd(mut a: i128, mut b: i128) -> i128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
