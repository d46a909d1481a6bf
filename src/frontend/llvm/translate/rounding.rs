//! `floor` and its kin, on the bits of a float.

use super::builtins::bit;
use crate::dialect::arith::IntPredicate::*;
use crate::frontend::cfg::Arith::*;
use crate::frontend::cfg::Value;
use crate::frontend::llvm::emit::Emit;
use crate::ir::{IBig, Scalar};

#[derive(Clone, Copy)]
pub(super) enum Rounding {
    Down,
    Up,
    ToZero,
    HalfAway,
    HalfEven,
}

impl Rounding {
    pub fn named(function: &str) -> Option<Self> {
        Some(match function {
            "floor" => Self::Down,
            "ceil" => Self::Up,
            "trunc" => Self::ToZero,
            "round" => Self::HalfAway,
            "rint" | "nearbyint" | "roundeven" => Self::HalfEven,
            _ => return None,
        })
    }
}

impl Emit<'_> {
    /// Adds a bias to the magnitude and clears its fraction. A carry runs into the exponent, as it should.
    pub(super) fn rounded(&mut self, a: Value, rounding: Rounding) -> Value {
        let (width, int) = (self.ty(a).width(), Scalar::Int(self.ty(a).width()));
        let digits = if width == 32 { 23 } else { 52 };
        let (one, bits) = (bit(width - 2) - bit(digits), self.reinterpret(a, int));
        let (magnitude, sign) =
            (self.with(AndI, bits, bit(width - 1) - 1), self.with(AndI, bits, bit(width - 1)));
        let above_one = self.with(SubI, magnitude, one.clone());
        let (exponent, mantissa) = (self.with(ShrUi, above_one, digits), self.cfg.int(bit(digits) - 1, int));
        let fraction = self.binary(ShrUi, mantissa, exponent);
        let (half, zero) = (&one - bit(digits), self.cfg.int(0, int));
        // The bias for a magnitude of one or more, and whether a smaller one becomes one.
        let (bias, becomes_one) = match rounding {
            Rounding::ToZero => (zero, self.compare(Ne, zero, zero)),
            Rounding::Down | Rounding::Up => {
                let grows = self.compare(if matches!(rounding, Rounding::Up) { Eq } else { Ne }, sign, zero);
                let is_some = self.compare(Ne, magnitude, zero);
                (self.select(grows, fraction, zero), self.binary(AndI, grows, is_some))
            }
            Rounding::HalfAway => {
                let unit = self.with(AddI, fraction, 1);
                (self.with(ShrUi, unit, 1), self.with(CmpI(Uge), magnitude, half))
            }
            Rounding::HalfEven => {
                (self.even_bias(magnitude, fraction), self.with(CmpI(Ugt), magnitude, half))
            }
        };
        let (biased, kept) = (self.binary(AddI, magnitude, bias), self.with(XorI, fraction, -1));
        let (large, is_small) =
            (self.binary(AndI, biased, kept), self.with(CmpI(Ult), magnitude, one.clone()));
        let one = self.cfg.int(one, int);
        let small = self.select(becomes_one, one, zero);
        let whole = self.select(is_small, small, large);
        let is_nan = self.with(CmpI(Ugt), magnitude, bit(width - 1) - bit(digits));
        let quiet = self.with(OrI, whole, bit(digits - 1));
        let whole = self.select(is_nan, quiet, whole);
        let signed = self.binary(OrI, whole, sign);
        self.reinterpret(signed, self.ty(a))
    }

    /// Half a unit if the whole part is odd, and else just under that.
    fn even_bias(&mut self, magnitude: Value, fraction: Value) -> Value {
        let unit = self.with(AddI, fraction, 1);
        let lowest = self.binary(AndI, magnitude, unit);
        let is_odd = self.with(CmpI(Ne), lowest, IBig::ZERO);
        let doubled = self.select(is_odd, unit, fraction);
        self.with(ShrUi, doubled, 1)
    }
}
