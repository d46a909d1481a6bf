//! Types and data. The bench computes in `u128`, and so shares no arithmetic with the compiler.

use fastrand::Rng;
use handloom::ir::{Extras, Scalar, Type};

/// The data of the tokens on one channel, in order. A control token is 0.
pub type Stream = Vec<u128>;

/// One bit, an odd width, the usual one, and one that fits no machine word.
pub const WIDTHS: [u32; 4] = [1, 7, 32, 65];

pub fn int(width: u32) -> Type {
    Type::int(width)
}

pub fn float(width: u32) -> Type {
    Type::Channel(Scalar::Float(width), Extras::NONE)
}

pub fn memory(words: u32, width: u32) -> Type {
    Type::Memory(words, Scalar::Int(width))
}

/// What units that only move tokens are tried on.
pub fn token_types() -> [Type; 4] {
    [Type::CONTROL, int(1), int(7), int(65)]
}

pub fn mask(width: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - width)
}

pub fn signed(word: u128, width: u32) -> i128 {
    (word << (128 - width)) as i128 >> (128 - width)
}

/// 0, 1, -1, and the least and the greatest signed integer.
pub fn corners(width: u32) -> Stream {
    let mut corners = vec![0, 1, mask(width), mask(width) ^ mask(width) >> 1, mask(width) >> 1];
    corners.sort_unstable();
    corners.dedup();
    corners
}

/// Random words: some corners, and some of small magnitude.
pub fn stream(rng: &mut Rng, width: u32, count: usize) -> Stream {
    let corners = corners(width);
    let word = |_| match rng.u8(..8) {
        0 | 1 => corners[rng.usize(..corners.len())],
        2 => rng.u128(..=u128::from(width)),
        3 => rng.u128(..) & mask(rng.u32(..=width)),
        4 => rng.u128(..) | !mask(rng.u32(..=width)),
        _ => rng.u128(..),
    };
    (0..count).map(word).map(|word| word & mask(width)).collect()
}
