//! Sums of multiples.

use std::collections::BTreeMap;

use crate::optimise::program::{Id, Kind, Program, signed};

/// A constant plus multiples of some nodes. It is right in the low bits that were asked for.
#[derive(Clone, Debug, Default)]
pub struct Linear {
    pub constant: i128,
    pub terms: BTreeMap<Id, i128>,
}

impl Linear {
    /// The low `width` bits of `root`, looking into the nodes that `opens` allows.
    pub fn of(program: &Program, root: Id, width: u32, mut opens: impl FnMut(Id) -> bool) -> Self {
        let (mut sum, mut waiting) = (Self::default(), BTreeMap::from([(root, 1_i128)]));
        // A pure node is newer than its operands, so each is opened once.
        while let Some((id, factor)) = waiting.pop_last() {
            let factor = signed(factor, width);
            if let Some(value) = program.signed_value(id) {
                sum.constant = signed(sum.constant.wrapping_add(value.wrapping_mul(factor)), width);
                continue;
            } else if factor == 0 {
                continue;
            }
            let needed = width - factor.trailing_zeros();
            match Self::parts(program, id, needed).filter(|_| opens(id)) {
                Some(parts) => {
                    for (part, scale) in parts.into_iter().flatten() {
                        let total = waiting.entry(part).or_default();
                        *total = total.wrapping_add(factor.wrapping_mul(scale));
                    }
                }
                None => _ = sum.terms.insert(id, factor),
            }
        }
        sum
    }

    /// A node's low `needed` bits as multiples of its operands.
    pub fn parts(program: &Program, id: Id, needed: u32) -> Option<[Option<(Id, i128)>; 2]> {
        let part = |at, scale| Some((program.operand(id, at), scale));
        Some(match program.kind(id) {
            Kind::Add => [part(0, 1), part(1, 1)],
            Kind::Sub => [part(0, 1), part(1, -1)],
            Kind::Or
                if program.value(program.operand(id, 1))? >> program.low_zeros(program.operand(id, 0))
                    == 0 =>
            {
                [part(0, 1), part(1, 1)]
            }
            Kind::Mul => [part(0, program.signed_value(program.operand(id, 1))?), None],
            Kind::Slice { from: from @ ..=0, .. }
                if program.width(program.operand(id, 0)) as i32 - from >= needed as i32 =>
            {
                [part(0, 1 << -from), None]
            }
            _ => return None,
        })
    }
}
