//! Runs of integers that stand for bit patterns.

use crate::optimise::program::{signed, unsigned};

/// The numbers from `low` to `high`. A pattern of some width is in it if one of them has those low bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    /// Every pattern, read as signed or not.
    pub fn whole(width: u32, is_signed: bool) -> Self {
        let low = if is_signed { -1 << (width - 1) } else { 0 };
        Self::new(low, low + (1 << width) - 1)
    }

    pub fn span(self) -> i128 {
        self.high.saturating_sub(self.low)
    }

    pub fn plus(self, offset: i128) -> Self {
        Self::new(self.low + offset, self.high + offset)
    }

    /// The numbers that its patterns are, read as signed or not.
    pub fn read(self, width: u32, is_signed: bool) -> Self {
        let low = if is_signed { signed(self.low, width) } else { unsigned(self.low, width) };
        let whole = Self::whole(width, is_signed);
        if self.span() <= whole.high - low { Self::new(low, low + self.span()) } else { whole }
    }

    /// The tighter reading; the signed one if they are alike.
    pub fn tight(self, width: u32) -> Self {
        self.read(width, true).or_tighter(self.read(width, false))
    }

    pub fn or_tighter(self, other: Self) -> Self {
        if other.span() < self.span() { other } else { self }
    }

    /// A run with the patterns of both.
    pub fn union(self, other: Self, width: u32) -> Self {
        let hull = |is_signed| {
            let [a, b] = [self, other].map(|each| each.read(width, is_signed));
            Self::new(a.low.min(b.low), a.high.max(b.high))
        };
        hull(true).or_tighter(hull(false))
    }

    /// Every product; none if that overflows.
    pub fn times(self, other: Self) -> Option<Self> {
        let mut corners = [0; 4];
        for (at, corner) in corners.iter_mut().enumerate() {
            *corner = [self.low, self.high][at / 2].checked_mul([other.low, other.high][at % 2])?;
        }
        corners.sort_unstable();
        Some(Self::new(corners[0], corners[3]))
    }

    /// The fewest bits from which its patterns can be extended, with the sign or with zeros.
    pub fn bits(self, width: u32, is_signed: bool) -> u32 {
        let Self { low, high } = self.read(width, is_signed);
        let magnitude = high.max(!low).max(0);
        (128 - magnitude.leading_zeros() + u32::from(is_signed)).max(1)
    }

    /// The fewer of those, and whether that is with the sign.
    pub fn fewest_bits(self, width: u32) -> (u32, bool) {
        (self.bits(width, false), false).min((self.bits(width, true), true))
    }
}
