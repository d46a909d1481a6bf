//! Intrinsics and library functions, in terms of the dialect's ops.

use smallvec::smallvec;

use super::Leaves;
use super::rounding::Rounding;
use crate::dialect::arith::IntPredicate::*;
use crate::frontend::cfg::Arith::*;
use crate::frontend::cfg::{Arith, Value};
use crate::frontend::llvm::emit::{BIT, Emit};
use crate::ir::{IBig, Scalar};

pub(super) fn bit(position: u32) -> IBig {
    IBig::ONE << position as usize
}

impl Emit<'_> {
    /// The results of a function, if it is one that we know and these are its types.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Value], results: &[Scalar]) -> Option<Leaves> {
        let result = match (self.ty(*arguments.first()?), name.split_once('.'), arguments) {
            (Scalar::Int(_), Some((op, "with.overflow")), &[a, b]) => {
                return self.checked(op, a, b).map(Leaves::from);
            }
            (Scalar::Int(_), Some((op, "sat")), &[a, b]) => self.saturating(op, a, b)?,
            (Scalar::Int(width), ..) => self.integer(name, arguments, width, *results.first()?)?,
            (Scalar::Float(width), ..) => self.float(name, arguments, width, *results.first()?)?,
            _ => return None,
        };
        Some(smallvec![result])
    }

    fn integer(&mut self, name: &str, arguments: &[Value], width: u32, to: Scalar) -> Option<Value> {
        Some(match (name, arguments) {
            ("expect" | "expect.with.probability", &[a, ..]) => a,
            ("abs" | "labs" | "llabs", &[a, ..]) => self.unary(AbsI, a, self.ty(a)),
            ("smin", &[a, b]) => self.binary(MinSi, a, b),
            ("smax", &[a, b]) => self.binary(MaxSi, a, b),
            ("umin", &[a, b]) => self.binary(MinUi, a, b),
            ("umax", &[a, b]) => self.binary(MaxUi, a, b),
            ("scmp" | "ucmp", &[a, b]) => {
                let [above, below] = [(a, b), (b, a)].map(|(a, b)| {
                    let holds = self.compare(if name == "scmp" { Sgt } else { Ugt }, a, b);
                    self.resize(holds, to.width(), false)
                });
                self.binary(SubI, above, below)
            }
            ("fshl" | "fshr", &[high, low, by]) => {
                let by = if width.is_power_of_two() {
                    self.with(AndI, by, width - 1)
                } else {
                    self.with(RemUi, by, width)
                };
                let all = self.cfg.int(width, self.ty(by));
                let rest = self.binary(SubI, all, by);
                let (left, right) = if name == "fshl" { (by, rest) } else { (rest, by) };
                let (high, low) = (self.binary(ShlI, high, left), self.binary(ShrUi, low, right));
                self.binary(OrI, high, low)
            }
            ("bswap", &[a]) if width.is_multiple_of(8) => self.reverse(a, 8),
            ("bitreverse", &[a]) => self.reverse(a, 1),
            ("ctpop", &[a]) => self.count_ones(a),
            ("cttz", &[a, _]) => {
                let (less, inverse) = (self.with(AddI, a, -1), self.with(XorI, a, -1));
                let below = self.binary(AndI, less, inverse);
                self.count_ones(below)
            }
            ("ctlz", &[mut a, _]) => {
                for step in 0..width.next_power_of_two().ilog2() {
                    let shifted = self.with(ShrUi, a, 1u32 << step);
                    a = self.binary(OrI, a, shifted);
                }
                let above = self.with(XorI, a, -1);
                self.count_ones(above)
            }
            _ => return None,
        })
    }

    /// Combines values in a balanced tree.
    fn tree(&mut self, op: Arith, values: &[Value]) -> Value {
        if let [only] = *values {
            return only;
        }
        let (left, right) = values.split_at(values.len() / 2);
        let (left, right) = (self.tree(op, left), self.tree(op, right));
        self.binary(op, left, right)
    }

    /// The parts of `size` bits, lowest first, each at `width` bits.
    fn split(&mut self, a: Value, size: u32, width: u32) -> Vec<Value> {
        let count = self.ty(a).width() / size;
        let part = |at: u32| {
            let shifted = self.with(ShrUi, a, at * size);
            let part = self.resize(shifted, size, false);
            self.resize(part, width, false)
        };
        (0..count).map(part).collect()
    }

    fn reverse(&mut self, a: Value, size: u32) -> Value {
        let parts = self.split(a, size, self.ty(a).width());
        let placed: Vec<_> =
            parts.into_iter().rev().zip(0u32..).map(|(part, at)| self.with(ShlI, part, at * size)).collect();
        self.tree(OrI, &placed)
    }

    fn count_ones(&mut self, a: Value) -> Value {
        let bits = self.split(a, 1, self.ty(a).width().ilog2() + 1);
        let sum = self.tree(AddI, &bits);
        self.resize(sum, self.ty(a).width(), false)
    }

    /// The wrapped result of `sadd`, `umul` and their like, and whether it differs from the true one.
    fn checked(&mut self, name: &str, a: Value, b: Value) -> Option<[Value; 2]> {
        let (width, signed) = (self.ty(a).width(), name.starts_with('s'));
        let (op, room) = match name.strip_prefix(['s', 'u'])? {
            "add" => (AddI, width + 1),
            "sub" => (SubI, width + 1),
            "mul" => (MulI, 2 * width),
            _ => return None,
        };
        let [a, b] = [a, b].map(|operand| self.resize(operand, room, signed));
        let exact = self.binary(op, a, b);
        let wrapped = self.resize(exact, width, signed);
        let again = self.resize(wrapped, room, signed);
        (room <= Scalar::MAX_WIDTH).then(|| [wrapped, self.compare(Ne, exact, again)])
    }

    fn saturating(&mut self, name: &str, a: Value, b: Value) -> Option<Value> {
        let ([wrapped, overflows], ty) = (self.checked(name, a, b)?, self.ty(a));
        let limit = match name {
            "uadd" => self.cfg.int(-1, ty),
            "usub" => self.cfg.int(0, ty),
            _ => {
                let sign = self.with(ShrSi, a, ty.width() - 1);
                self.with(XorI, sign, bit(ty.width() - 1) - 1)
            }
        };
        Some(self.select(overflows, limit, wrapped))
    }

    fn float(&mut self, name: &str, arguments: &[Value], width: u32, to: Scalar) -> Option<Value> {
        let (ty, int) = (Scalar::Float(width), Scalar::Int(width));
        Some(match (name, arguments) {
            ("fabs", &[a]) => self.unary(AbsF, a, ty),
            ("sqrt", &[a]) => self.unary(SqrtF, a, ty),
            ("minimum", &[a, b]) => self.binary(MinimumF, a, b),
            ("maximum", &[a, b]) => self.binary(MaximumF, a, b),
            ("minnum" | "fmin", &[a, b]) => self.extreme("olt", a, b)?,
            ("maxnum" | "fmax", &[a, b]) => self.extreme("ogt", a, b)?,
            ("fmuladd", &[a, b, c]) => {
                let product = self.binary(MulF, a, b);
                self.binary(AddF, product, c)
            }
            ("copysign", &[a, b]) => {
                let [a, b] = [(a, bit(width - 1) - 1), (b, bit(width - 1))].map(|(float, mask)| {
                    let bits = self.reinterpret(float, int);
                    self.with(AndI, bits, mask)
                });
                let bits = self.binary(OrI, a, b);
                self.reinterpret(bits, ty)
            }
            ("is.fpclass", &[a, classes]) => self.is_of_class(a, self.cfg.bits(classes)?.low()),
            ("lround" | "lrint" | "llround" | "llrint", &[a]) if matches!(to, Scalar::Int(_)) => {
                let whole = self.rounded(a, Rounding::named(name.trim_start_matches('l'))?);
                self.unary(FpToSi, whole, to)
            }
            (_, &[a]) if to == ty => self.rounded(a, Rounding::named(name)?),
            _ => return None,
        })
    }

    /// `fmin` or `fmax`: a NaN loses to a number, and of two zeros the first wins.
    fn extreme(&mut self, beats: &str, a: Value, b: Value) -> Option<Value> {
        let is_better = self.binary(Arith::comparison(true, beats)?, b, a);
        let is_nan = self.binary(Arith::comparison(true, "uno")?, a, a);
        let wins = self.binary(OrI, is_better, is_nan);
        Some(self.select(wins, b, a))
    }

    /// Each class is a range of bit patterns, in the order of the bits of LLVM's mask.
    fn is_of_class(&mut self, a: Value, classes: u64) -> Value {
        let width = self.ty(a).width();
        let (sign, normal) = (bit(width - 1), bit(if width == 32 { 23 } else { 52 }));
        let (infinity, bits) = (&sign - &normal, self.reinterpret(a, Scalar::Int(width)));
        let edges = [
            IBig::ZERO,
            IBig::ONE,
            normal.clone(),
            infinity.clone(),
            &infinity + 1,
            infinity + normal / 2,
            sign.clone(),
        ];
        // For each range of magnitudes, from zero to the quiet NaNs, its class if positive and if negative.
        let ranges = edges.windows(2).zip([(6, 5), (7, 4), (8, 3), (9, 2), (0, 0), (1, 1)]);
        let mut tests = vec![self.cfg.int(0, BIT)];
        for (range, (positive, negative)) in ranges {
            for (class, base) in [(positive, &IBig::ZERO), (negative, &sign)] {
                if classes >> class & 1 == 1 {
                    let within = self.with(SubI, bits, base + &range[0]);
                    tests.push(self.with(CmpI(Ult), within, &range[1] - &range[0]));
                }
            }
        }
        self.tree(OrI, &tests)
    }
}
