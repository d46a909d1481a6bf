//! Whether a linear equation in bounded integers can have a solution. When in doubt, it can.

use num_integer::gcd;

use super::Interval;
use super::affine::{scale, wrap};

/// How many values the search tries before it gives up.
const BUDGET: u32 = 256;

/// `constant` plus each unknown times its factor is zero, in its low `bits`.
pub struct Equation {
    pub constant: i128,
    /// The factor of each unknown, and its range if it has one.
    pub unknowns: Vec<(i128, Option<Interval>)>,
    pub bits: u32,
}

fn total(unknowns: &[(i128, Interval)]) -> Interval {
    unknowns.iter().fold((0, 0), |sum, &(factor, (low, high))| (sum.0 + factor * low, sum.1 + factor * high))
}

impl Equation {
    pub fn add(&mut self, factor: i128, range: Option<Interval>) {
        match (wrap(factor, self.bits), range) {
            (0, _) => {}
            (factor, Some((low, high))) if low == high => {
                self.constant = wrap(self.constant.wrapping_add(factor.wrapping_mul(low)), self.bits);
            }
            unknown => self.unknowns.push(unknown),
        }
    }

    pub fn is_solvable(&self) -> bool {
        let modulus = 1 << self.bits;
        if self.constant % self.unknowns.iter().fold(modulus, |all, unknown| gcd(all, unknown.0)) != 0 {
            return false;
        }
        let Some(unknowns) = self.bounded() else { return true };
        let (low, high) = total(&unknowns);
        let wraps = -(-low - self.constant).div_euclid(modulus)..=(high + self.constant).div_euclid(modulus);
        let mut budget = BUDGET;
        wraps.into_iter().any(|wraps| reaches(&unknowns, wraps * modulus - self.constant, &mut budget))
    }

    /// The unknowns with positive factors, largest first, and those of equal factors as one.
    fn bounded(&self) -> Option<Vec<(i128, Interval)>> {
        let positive = |&(factor, range): &(i128, Option<Interval>)| {
            scale(range?, factor).and(scale(range?, factor.signum())).map(|range| (factor.abs(), range))
        };
        let mut unknowns: Vec<_> = self.unknowns.iter().map(positive).collect::<Option<_>>()?;
        unknowns.sort_unstable_by_key(|unknown| -unknown.0);
        unknowns.dedup_by(|(factor, more), (kept, range)| {
            if factor == kept {
                *range = (range.0 + more.0, range.1 + more.1);
            }
            factor == kept
        });
        Some(unknowns)
    }
}

/// Whether the unknowns can add up to `target`.
fn reaches(unknowns: &[(i128, Interval)], target: i128, budget: &mut u32) -> bool {
    let Some(left) = budget.checked_sub(1) else { return true };
    *budget = left;
    let [(factor, (low, high)), rest @ ..] = unknowns else { return target == 0 };
    let (least, most) = total(rest);
    let mut choices =
        *low.max(&-(most - target).div_euclid(*factor))..=*high.min(&(target - least).div_euclid(*factor));
    target % unknowns.iter().fold(0, |all, unknown| gcd(all, unknown.0)) == 0
        && choices.any(|choice| reaches(rest, target - choice * factor, budget))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_trying_every_value() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (bits, constant) = (random.u32(3..10), random.i128(-40..40));
            let mut equation = Equation { constant, unknowns: Vec::new(), bits };
            let mut sums = vec![constant];
            for _ in 0..random.usize(..4) {
                let (factor, low) = (random.i128(-20..20), random.i128(-3..3));
                let high = low + random.i128(0..4);
                equation.add(factor, Some((low, high)));
                sums = sums.iter().flat_map(|sum| (low..=high).map(move |x| sum + factor * x)).collect();
            }
            assert_eq!(equation.is_solvable(), sums.iter().any(|&sum| wrap(sum, bits) == 0));
        }
    }
}
