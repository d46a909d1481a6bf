//! Replaces division by a constant with shifts and additions.

use super::multiples::Multiples;
use crate::optimise::analysis::{Flow, Interval, Ranges};
use crate::optimise::program::{Id, Kind, Program};

/// The widest dividend, in bits that it really has, whose reciprocal is used.
const MAX_BITS: u32 = 40;
/// The most adders that a reciprocal may take.
const MOST_ADDERS: u32 = 16;

pub fn run(program: &mut Program) {
    let ranges = Ranges::new(program, &Flow::new(program));
    program.rewrite(|program, old, operands| {
        let Kind::Divide { signed, remainder } = program.kind(old) else { return None };
        let divisor = if signed { program.signed_value(operands[1]) } else { program.value(operands[1]) };
        let (dividend, divisor) = (operands[0], divisor.filter(|&divisor| divisor != 0)?);
        let range = ranges.read(program, program.operand(old, 0), signed);
        let quotient = quotient(program, dividend, range, divisor.abs())?;
        Some(match (remainder, divisor > 0) {
            (false, true) => quotient,
            (false, false) => program.negate(quotient),
            (true, _) if range.low >= 0 && divisor.count_ones() == 1 => {
                program.with_constant(Kind::And, dividend, divisor - 1)
            }
            (true, _) => {
                let whole = Multiples::default().build(program, quotient, divisor.abs());
                let rest = program.binary(Kind::Sub, dividend, whole);
                // Cutting it to the bits that it can have shows them to later steps.
                let (bits, signed) = ranges.of(program, old).fewest_bits(program.width(rest));
                let low = program.resize(rest, bits, false);
                program.resize(low, program.width(rest), signed)
            }
        })
    });
}

/// Rounds towards zero.
fn quotient(program: &mut Program, dividend: Id, range: Interval, divisor: i128) -> Option<Id> {
    let (width, signed) = (program.width(dividend), range.low < 0);
    let is_negative =
        if signed { program.slice(dividend, width as i32 - 1, 1, false) } else { program.constant(0, 1) };
    if divisor.count_ones() == 1 {
        let sign = program.resize(is_negative, width, true);
        let bias = program.with_constant(Kind::And, sign, divisor - 1);
        let biased = program.binary(Kind::Add, dividend, bias);
        return Some(program.slice(biased, divisor.ilog2() as i32, width, signed));
    }
    let largest = range.high.max(-range.low).max(1);
    (largest.max(divisor) < 1 << MAX_BITS).then_some(())?;
    // A reciprocal that is rounded up is exact while its error, over the largest dividend, stays below one step.
    let reciprocal = |shift: u32| (1 << shift) / divisor + 1;
    let least = (0..).find(|&shift| (reciprocal(shift) * divisor - (1 << shift)) * largest < 1 << shift)?;
    let mut multiples = Multiples::default();
    let shift = (least..least + 4).min_by_key(|&shift| multiples.adders(reciprocal(shift)))?;
    (multiples.adders(reciprocal(shift)) <= MOST_ADDERS).then_some(())?;
    let wide =
        program.resize(dividend, (largest * reciprocal(shift)).ilog2() + 1 + u32::from(signed), signed);
    let product = multiples.build(program, wide, reciprocal(shift));
    let (floor, carry) =
        (program.slice(product, shift as i32, width, signed), program.resize(is_negative, width, false));
    Some(program.binary(Kind::Add, floor, carry))
}
