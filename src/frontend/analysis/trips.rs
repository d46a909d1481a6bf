//! How long loops run.

use super::affine::capacity;
use super::{Affine, Analysis, Term};
use crate::dialect::arith::IntPredicate::*;
use crate::frontend::cfg::{Arith, BlockId, Exit, Kind, LoopId, Value};

/// A bound on a loop, from a test that every iteration makes. Other exits may leave sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trips {
    /// The most times that it goes back to its header.
    pub repeats: u64,
    /// Whether the test passes exactly that often, and then fails.
    pub is_exact: bool,
    /// The block that ends with the test, and the position of the edge that leaves.
    pub exit: (BlockId, usize),
}

/// When a loop goes on, as its counter stands to its limit.
#[derive(Clone, Copy)]
struct Test {
    below: bool,
    equal: bool,
    above: bool,
    signed: bool,
}

impl Analysis<'_> {
    pub(super) fn find_trips(&self, id: LoopId) -> Option<Trips> {
        let latch = self.loops[id].latches.iter().copied().reduce(|a, b| self.dominators.common(a, b))?;
        let exits = self.loops.exits(self.cfg, id).into_iter().filter(|&(block, _)| {
            self.loops.is_reducible
                && self.loops.innermost(block) == Some(id)
                && self.dominators.dominates(block, latch)
        });
        exits.filter_map(|exit| self.bound(id, exit)).min_by_key(|trips| trips.repeats)
    }

    fn bound(&self, id: LoopId, exit: (BlockId, usize)) -> Option<Trips> {
        let Exit::Branch(condition, _) = self.cfg[exit.0].exit else { return None };
        let Kind::Binary(Arith::CmpI(predicate), [a, b]) = self.cfg[condition].kind else { return None };
        let stays = |holds: bool| holds == (exit.1 == 1);
        let test = Test {
            below: stays(matches!(predicate, Ne | Slt | Sle | Ult | Ule)),
            equal: stays(matches!(predicate, Eq | Sle | Sge | Ule | Uge)),
            above: stays(matches!(predicate, Ne | Sgt | Sge | Ugt | Uge)),
            signed: predicate.is_signed(),
        };
        let mirrored = Test { below: test.above, above: test.below, ..test };
        let (repeats, is_exact) = self.count(id, a, b, test).or_else(|| self.count(id, b, a, mirrored))?;
        Some(Trips { repeats: repeats.try_into().ok()?, is_exact, exit })
    }

    fn count(&self, id: LoopId, counter: Value, limit: Value, test: Test) -> Option<(i128, bool)> {
        // A comparison in C widens a narrow counter first.
        let (counter, signed) = match self.cfg[counter].kind {
            Kind::Unary(Arith::ExtUi, narrow) => (narrow, false),
            Kind::Unary(Arith::ExtSi, narrow) if test.signed => (narrow, true),
            _ => (counter, test.signed),
        };
        let (form, width) = (self.affine(counter), self.cfg[counter].ty.width());
        let step = Some(form.factor(Term::Iteration(id))).filter(|&step| step != 0)?;
        let terms = form.terms.iter().copied().filter(|entry| entry.0 != Term::Iteration(id)).collect();
        let first = Affine { terms, ..form };
        let varies = first.terms.iter().any(|&(term, _)| self.loops.contains(id, self.home(term)));
        let (first, _) = self.fit(&first, width, signed)?;
        let (limit, room) = (self.range(limit, test.signed)?, capacity(width, signed));
        // Counting down is counting up, seen in a mirror.
        let seen = |(low, high): (i128, i128)| if step > 0 { (low, high) } else { (-high, -low) };
        let (before, past) = if step > 0 { (test.below, test.above) } else { (test.above, test.below) };
        let (first, limit, most, step) = (seen(first), seen(limit), seen(room).1, step.abs());
        let is_exact = first.0 == first.1 && limit.0 == limit.1;
        let end = limit.1 + i128::from(test.equal);
        let repeats = ((end - first.0).max(0) + step - 1) / step;
        let hits = is_exact && !test.equal && first.0 + repeats * step == end;
        // A part that changes from trip to trip may leap past the limit, and must not wrap even then.
        let last = if is_exact || varies { first.1 + repeats * step } else { end + step - 1 };
        (before && (!past || hits) && last <= most).then_some((repeats, is_exact))
    }
}
