//! Operands: every pair of corner cases, and then random ones that lean towards the hard cases.

use fastrand::Rng;
use handloom::ir::Scalar;

pub type Pair = [u128; 2];

pub fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

/// The corner cases of a type, followed by `count` random pairs.
pub fn pairs(scalar: Scalar, count: usize) -> Vec<Pair> {
    let mut rng = Rng::with_seed(scalar.width().into());
    let layout = match scalar {
        Scalar::Float(32) => Layout { exponent: 8, fraction: 23 },
        Scalar::Float(64) => Layout { exponent: 11, fraction: 52 },
        _ => return (0..CORNER_PAIRS + count).map(|_| [integer(&mut rng, scalar.width()); 2]).collect(),
    };
    let corners = layout.corners();
    let crossed = corners.iter().flat_map(|&a| corners.iter().map(move |&b| [a, b]));
    crossed.chain((0..count).map(|_| layout.pair(&mut rng))).collect()
}

/// Two signs, eight exponents and six fractions, squared.
const CORNER_PAIRS: usize = 96 * 96;

/// Runs of equal bits make exact results, ties, and carries that travel far.
fn pattern(rng: &mut Rng, width: u32) -> u128 {
    let (noise, [x, y]) = (rng.u128(..), [(); 2].map(|()| 1u128 << rng.u32(..width)));
    mask(width)
        & match rng.u8(..8) {
            0 => noise & (x - 1),
            1 => noise & !(x - 1),
            2 => x + rng.u128(..3) - 1,
            3 => x.wrapping_sub(y),
            4 => x | y,
            5 => [0, u128::MAX][rng.usize(..2)],
            _ => noise,
        }
}

/// Often a number that is halfway between two floats, or next to one.
fn integer(rng: &mut Rng, width: u32) -> u128 {
    let precision = [24, 53][rng.usize(..2)];
    if width <= precision || rng.bool() {
        return pattern(rng, width);
    }
    let tie = (pattern(rng, precision) << 1 | 1 << precision | 1) << rng.u32(..width - precision);
    let near = tie + rng.u128(..3) - 1;
    mask(width) & if rng.bool() { near } else { near.wrapping_neg() }
}

/// The widths of a float's fields.
#[derive(Clone, Copy)]
struct Layout {
    exponent: u32,
    fraction: u32,
}

impl Layout {
    fn bias(self) -> i32 {
        (1 << (self.exponent - 1)) - 1
    }

    /// Each field wraps.
    fn pack(self, sign: bool, exponent: i32, fraction: u128) -> u128 {
        (u128::from(sign) << self.exponent | exponent as u128 & mask(self.exponent)) << self.fraction
            | fraction & mask(self.fraction)
    }

    fn corners(self) -> Vec<u128> {
        let (bias, half) = (self.bias(), 1 << (self.fraction - 1));
        let exponents = [0, 1, 2, bias - 1, bias, bias + 1, 2 * bias, 2 * bias + 1];
        let fractions = [0, 1, half - 1, half, half + 1, 2 * half - 1];
        let signed = |sign| exponents.map(|exponent| fractions.map(|bits| self.pack(sign, exponent, bits)));
        [false, true].map(signed).as_flattened().as_flattened().to_vec()
    }

    /// Near the ends of the format's range, of the integers', or of that of `f32`.
    fn exponent(self, rng: &mut Rng) -> i32 {
        match rng.u8(..8) {
            0 => rng.i32(0..3),
            1 => rng.i32(0..self.fraction as i32 + 5),
            2 => 2 * self.bias() + rng.i32(-1..2),
            3 => self.bias() + rng.i32(-4..68),
            4 => self.bias() + [rng.i32(-153..-123), rng.i32(124..131)][rng.usize(..2)],
            _ => rng.i32(0..=2 * self.bias() + 1),
        }
    }

    /// The second is often chosen so that the sum cancels, or the product or quotient nearly leaves the range.
    fn pair(self, rng: &mut Rng) -> Pair {
        let (bias, first) = (self.bias(), self.exponent(rng));
        let reach = if rng.bool() { 2 } else { self.fraction as i32 + 5 };
        let related = [first, first, bias - first, 3 * bias - first, first + bias, first - bias];
        let second = match related.get(rng.usize(..8)) {
            Some(centre) => centre + rng.i32(-reach..=reach),
            None => self.exponent(rng),
        };
        let fraction = pattern(rng, self.fraction);
        let nearby = fraction.wrapping_add_signed(rng.i128(-2..=2));
        let other = if rng.u8(..4) == 0 { nearby } else { pattern(rng, self.fraction) };
        [self.pack(rng.bool(), first, fraction), self.pack(rng.bool(), second, other)]
    }
}
