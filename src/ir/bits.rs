//! Bit patterns of any width.

use std::fmt;
use std::sync::Arc;

pub use dashu_int::IBig;
use dashu_int::UBig;
use dashu_int::ops::BitTest;

/// A bit pattern. Its width is its channel's, and the bits above that are zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bits(Repr);

/// `Wide` is used only for what does not fit `Narrow`, so equal patterns compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repr {
    Narrow(u64),
    Wide(Arc<UBig>),
}

impl Bits {
    /// All zeros; also the content of a control token.
    pub const ZERO: Self = Self(Repr::Narrow(0));

    /// The low `width` bits of `value` in two's complement.
    #[inline]
    pub fn wrap(value: IBig, width: u32) -> Self {
        match i128::try_from(&value) {
            Ok(small) if (1..=64).contains(&width) => Self::from(small as u64 & u64::MAX >> (64 - width)),
            _ => Self::from(value & ((UBig::ONE << width as usize) - 1u8)),
        }
    }

    /// `value` in `width` bits, if it fits as either a signed or an unsigned number.
    pub fn fit(value: IBig, width: u32) -> Option<Self> {
        let bits = Self::wrap(value.clone(), width);
        (bits.unsigned() == value || bits.signed(width) == value).then_some(bits)
    }

    /// Reads hexadecimal digits of either case.
    pub fn from_hex(digits: &str) -> Option<Self> {
        let plain = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        UBig::from_str_radix(digits, 16).ok().filter(|_| plain).map(Self::from)
    }

    /// Reads a float of 32 or 64 bits. Digits that are too large for it are refused, and do not give infinity.
    pub(crate) fn from_decimal(text: &str, width: u32) -> Option<Self> {
        let (bits, is_finite) = match width {
            32 => text.parse().map(|value: f32| (value.to_bits().into(), value.is_finite())),
            _ => text.parse().map(|value: f64| (value.to_bits(), value.is_finite())),
        }
        .ok()?;
        (is_finite || !text.contains(|c: char| c.is_ascii_digit())).then(|| bits.into())
    }

    /// The pattern as an unsigned number.
    #[inline]
    pub fn unsigned(&self) -> IBig {
        match &self.0 {
            Repr::Narrow(word) => (*word).into(),
            Repr::Wide(words) => UBig::clone(words).into(),
        }
    }

    /// The pattern as a two's complement number of `width` bits.
    #[inline]
    pub fn signed(&self, width: u32) -> IBig {
        match &self.0 {
            Repr::Narrow(word) if (1..=64).contains(&width) => {
                ((word << (64 - width)) as i64 >> (64 - width)).into()
            }
            Repr::Wide(words) if words.bit(width as usize - 1) => {
                self.unsigned() - (IBig::ONE << width as usize)
            }
            _ => self.unsigned(),
        }
    }

    /// The low 64 bits.
    #[inline]
    pub fn low(&self) -> u64 {
        match &self.0 {
            Repr::Narrow(word) => *word,
            Repr::Wide(words) => &**words & u64::MAX,
        }
    }

    /// The pattern as an index; one too large for any list becomes `usize::MAX`.
    #[inline]
    pub fn index(&self) -> usize {
        match &self.0 {
            Repr::Narrow(word) => usize::try_from(*word).unwrap_or(usize::MAX),
            Repr::Wide(_) => usize::MAX,
        }
    }

    /// The fewest bits that hold the pattern as an unsigned number.
    pub fn significant_bits(&self) -> u32 {
        self.unsigned().bit_len() as u32
    }
}

impl Default for Bits {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<u64> for Bits {
    #[inline]
    fn from(word: u64) -> Self {
        Self(Repr::Narrow(word))
    }
}

impl From<bool> for Bits {
    #[inline]
    fn from(bit: bool) -> Self {
        u64::from(bit).into()
    }
}

impl From<UBig> for Bits {
    fn from(value: UBig) -> Self {
        u64::try_from(&value).map_or_else(|_| Self(Repr::Wide(Arc::new(value))), Self::from)
    }
}

impl fmt::LowerHex for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Narrow(word) => word.fmt(f),
            Repr::Wide(words) => (**words).fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_values_survive_at_every_width() {
        for width in 1..=200 {
            let least = -(IBig::ONE << (width as usize - 1));
            for value in [least.clone(), -IBig::ONE, IBig::ZERO, -least.clone() - 1] {
                assert_eq!(Bits::fit(value.clone(), width).unwrap().signed(width), value);
            }
            assert_eq!(Bits::fit(least - 1, width), None);
            assert_eq!(Bits::wrap(IBig::ONE << width as usize, width), Bits::ZERO);
        }
    }
}
