//! Every float op, with the answer of the host's own arithmetic.

use handloom::dialect::arith::*;
use handloom::ir::contract::Rule;
use handloom::ir::{Op, Scalar};

use crate::vectors::mask;

/// One op at one pair of types.
pub struct Case {
    pub name: &'static str,
    pub operands: usize,
    pub from: Scalar,
    pub to: Scalar,
    pub attrs: Vec<String>,
    /// What the interpreter computes.
    pub meaning: fn(Op<'_>) -> Rule<Function>,
    pub host: Box<dyn Fn(u128, u128) -> u128>,
}

impl Case {
    fn binary<T: Arithmetic>(from: Scalar, to: Scalar, host: impl Fn(u128, u128) -> u128 + 'static) -> Self {
        Self {
            name: T::NAME,
            operands: 2,
            from,
            to,
            attrs: Vec::new(),
            meaning: T::function,
            host: Box::new(host),
        }
    }

    fn unary<T: Arithmetic>(from: Scalar, to: Scalar, host: impl Fn(u128) -> u128 + 'static) -> Self {
        Self { operands: 1, ..Self::binary::<T>(from, to, move |a, _| host(a)) }
    }

    pub fn with(mut self, key: &str, value: u32) -> Self {
        self.attrs.push(format!("{key} = {value} : i64"));
        self
    }
}

fn signed(word: u128, width: u32) -> i128 {
    (word << (128 - width)) as i128 >> (128 - width)
}

macro_rules! cases_of {
    ($module:ident, $float:ident, $word:ident, $nan:literal) => {
        pub mod $module {
            use super::*;

            pub const TYPE: Scalar = Scalar::Float($word::BITS);

            pub fn read(word: u128) -> $float {
                $float::from_bits(word as $word)
            }

            pub fn word(value: $float) -> u128 {
                if value.is_nan() { $nan } else { value.to_bits().into() }
            }

            fn binary<T: Arithmetic>(host: fn($float, $float) -> $float) -> Case {
                Case::binary::<T>(TYPE, TYPE, move |a, b| word(host(read(a), read(b))))
            }

            fn extreme(a: $float, b: $float, wants_least: bool) -> $float {
                let is_below = a < b || a == b && a.is_sign_negative();
                if a.is_nan() || b.is_nan() {
                    a + b
                } else if is_below == wants_least {
                    a
                } else {
                    b
                }
            }

            pub fn arithmetic() -> Vec<Case> {
                vec![
                    binary::<AddFOp>(|a, b| a + b),
                    binary::<SubFOp>(|a, b| a - b),
                    binary::<MulFOp>(|a, b| a * b),
                    binary::<DivFOp>(|a, b| a / b),
                    binary::<MinimumFOp>(|a, b| extreme(a, b, true)),
                    binary::<MaximumFOp>(|a, b| extreme(a, b, false)),
                    Case::unary::<SqrtFOp>(TYPE, TYPE, |a| word(read(a).sqrt())),
                    Case::unary::<NegFOp>(TYPE, TYPE, |a| (-read(a)).to_bits().into()),
                    Case::unary::<AbsFOp>(TYPE, TYPE, |a| read(a).abs().to_bits().into()),
                    Case::unary::<BitcastOp>(TYPE, Scalar::Int($word::BITS), |a| a),
                ]
            }

            /// The predicate with this code.
            pub fn comparison(code: u32) -> Case {
                let holds = move |a: $float, b: $float| {
                    let unordered = a.is_nan() || b.is_nan();
                    let ordered = [a == b, a > b, a >= b, a < b, a <= b, a != b && !unordered];
                    match code as usize {
                        0 => false,
                        code @ 1..=6 => ordered[code - 1],
                        7 => !unordered,
                        code @ 8..=13 => unordered || ordered[code - 8],
                        14 => unordered,
                        _ => true,
                    }
                };
                Case::binary::<CmpFOp>(TYPE, Scalar::Int(1), move |a, b| holds(read(a), read(b)).into())
                    .with("predicate", code)
            }

            pub fn conversions(width: u32) -> Vec<Case> {
                let (int, all) = (Scalar::Int(width), mask(width));
                let most = (all >> 1) as i128;
                vec![
                    Case::unary::<SiToFpOp>(int, TYPE, move |a| word(signed(a, width) as $float)),
                    Case::unary::<UiToFpOp>(int, TYPE, |a| word(a as $float)),
                    Case::unary::<FpToSiOp>(TYPE, int, move |a| {
                        (read(a) as i128).clamp(!most, most) as u128 & all
                    }),
                    Case::unary::<FpToUiOp>(TYPE, int, move |a| (read(a) as u128).min(all)),
                ]
            }
        }
    };
}

cases_of!(single, f32, u32, 0xffc0_0000);
cases_of!(double, f64, u64, 0xfff8_0000_0000_0000);

pub fn resizes() -> Vec<Case> {
    vec![
        Case::unary::<ExtFOp>(single::TYPE, double::TYPE, |a| double::word(single::read(a).into())),
        Case::unary::<TruncFOp>(double::TYPE, single::TYPE, |a| single::word(double::read(a) as f32)),
    ]
}

/// Every op in both formats, with these predicates and integer widths.
pub fn all(predicates: impl IntoIterator<Item = u32>, widths: &[u32]) -> Vec<Case> {
    let mut cases = resizes();
    cases.extend(single::arithmetic().into_iter().chain(double::arithmetic()));
    cases
        .extend(predicates.into_iter().flat_map(|code| [single::comparison(code), double::comparison(code)]));
    cases.extend(
        widths.iter().flat_map(|&width| [single::conversions(width), double::conversions(width)]).flatten(),
    );
    cases
}
