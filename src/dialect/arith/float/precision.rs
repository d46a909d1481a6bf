use std::fmt;

use crate::ir::contract::Rule;
use crate::ir::{Bits, Scalar, Type};

/// A float format that can be built.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Single,
    Double,
}

impl Precision {
    /// The format of a channel of floats. Others than `f32` and `f64` are refused.
    pub fn of(ty: Type) -> Rule<Self> {
        match ty.scalar() {
            Some(Scalar::Float(32)) => Ok(Self::Single),
            Some(Scalar::Float(64)) => Ok(Self::Double),
            _ => Err(format!("building {ty} is not supported: the float formats are f32 and f64")),
        }
    }

    /// The value of a word. Every `f32` is exactly an `f64`.
    pub fn read(self, word: &Bits) -> f64 {
        match self {
            Self::Single => f32::from_bits(word.low() as u32).into(),
            Self::Double => f64::from_bits(word.low()),
        }
    }

    /// The word nearest to `value`.
    pub fn round(self, value: f64) -> Bits {
        Bits::from(match (self, value.is_nan()) {
            (Self::Single, true) => 0xffc0_0000,
            (Self::Single, false) => u64::from((value as f32).to_bits()),
            (Self::Double, true) => 0xfff8_0000_0000_0000,
            (Self::Double, false) => value.to_bits(),
        })
    }

    /// The Verilog parameters that describe it, each name after `stem`.
    pub fn params(self, stem: &str) -> String {
        let (exponent, fraction) = if self == Self::Single { (8, 23) } else { (11, 52) };
        format!(".{stem}EXP({exponent}), .{stem}FRAC({fraction})")
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Single { "f32" } else { "f64" })
    }
}
