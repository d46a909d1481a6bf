//! Rebuilds sums with few adders, adding first what is known first, and last what the next round waits for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use super::multiples::Multiples;
use crate::optimise::analysis::{Flow, Linear, recurrences};
use crate::optimise::program::{Id, Kind, Program};

/// A constant factor that takes more adders than this is left to a multiplier.
const MOST_ADDERS: u32 = 4;

/// When a value is known: the rank of its block, and its depth in ops.
type Age = (usize, u32);

pub fn run(program: &mut Program) {
    let flow = Flow::new(program);
    let (mut is_sum, mut ages) = (SecondaryMap::<Id, bool>::new(), SecondaryMap::<Id, Age>::new());
    // How many readers each node has, counting twice any that is not a sum of its width.
    let mut readers = SecondaryMap::<Id, u32>::new();
    flow.blocks().iter().flat_map(|&block| program.reads(block)).for_each(|id| readers[id] += 2);
    for &id in &flow.nodes {
        let operands = &program[id].operands;
        let is_even = operands.iter().all(|&operand| program.width(operand) == program.width(id));
        let factor = operands
            .get(1)
            .and_then(|&factor| program.signed_value(factor))
            .filter(|_| program.kind(id) == Kind::Mul);
        let is_cheap = factor.is_none_or(|factor| Multiples::default().adders(factor.abs()) <= MOST_ADDERS);
        is_sum[id] = is_even
            && is_cheap
            && program.kind(id) != Kind::Or
            && Linear::parts(program, id, program.width(id)).is_some();
        operands.iter().for_each(|&operand| readers[operand] += 2 - u32::from(is_sum[id]));
        let rank = flow.rank(flow.earliest(id));
        let depth =
            operands.iter().map(|&operand| ages[operand]).filter(|age| age.0 == rank).map(|age| age.1).max();
        ages[id] = (rank, depth.unwrap_or(0) + weight(program.kind(id)));
    }
    let (recurrences, mut news) = (recurrences(program, &flow), SecondaryMap::<Id, Option<Id>>::new());
    program.rewrite(|program, old, operands| {
        program[old].operands.iter().zip(operands).for_each(|(&old, &new)| news[old] = Some(new));
        (is_sum[old] && readers[old] > 1).then_some(())?;
        let width = program.width(old);
        let sum = Linear::of(program, old, width, |id| id == old || is_sum[id] && readers[id] == 1);
        let mut terms = BinaryHeap::new();
        for (&id, &factor) in &sum.terms {
            let is_awaited = recurrences[id].is_some() && recurrences[id] == recurrences[old];
            let (age, mut multiples) =
                ((if is_awaited { usize::MAX } else { ages[id].0 }, ages[id].1), Multiples::default());
            let term = multiples.build(program, news[id].unwrap_or(id), factor.abs());
            terms.push(Reverse(((age.0, age.1 + multiples.adders(factor.abs())), term, factor < 0)));
        }
        if sum.constant != 0 || terms.is_empty() {
            terms.push(Reverse(((0, 0), program.constant(sum.constant, width), false)));
        }
        add_up(program, terms)
    });
}

fn weight(kind: Kind) -> u32 {
    match kind {
        Kind::Slice { .. } | Kind::Param | Kind::Const(_) => 0,
        Kind::Load(_) | Kind::Product => 2,
        Kind::Mul => 4,
        _ if kind.is_slow() => 16,
        _ => 1,
    }
}

/// Each term has its age, and whether it is subtracted.
fn add_up(program: &mut Program, mut terms: BinaryHeap<Reverse<(Age, Id, bool)>>) -> Option<Id> {
    loop {
        let Reverse((_, a, a_is_negative)) = terms.pop()?;
        let Some(Reverse((age, b, b_is_negative))) = terms.pop() else {
            return Some(if a_is_negative { program.negate(a) } else { a });
        };
        let sum = match (a_is_negative, b_is_negative) {
            (false, true) => program.binary(Kind::Sub, a, b),
            (true, false) => program.binary(Kind::Sub, b, a),
            _ => program.binary(Kind::Add, a, b),
        };
        terms.push(Reverse(((age.0, age.1 + 1), sum, a_is_negative && b_is_negative)));
    }
}
