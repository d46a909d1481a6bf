//! Integers as sums of loop counters and unknown values. The sums wrap, as the hardware does.

use smallvec::SmallVec;

use super::Analysis;
use crate::frontend::cfg::{Arith, BlockId, Kind, LoopId, Value};

/// A sum with more terms than this is an unknown value, which keeps the analysis linear.
const MAX_TERMS: usize = 8;
/// How many additions may lie between a counter and its next value.
const MAX_STEPS: usize = 64;
/// Extending an integer this wide keeps its sum, which then says nothing of the new bits.
const WIDE: u32 = 32;

/// The least and the greatest of some integers.
pub type Interval = (i128, i128);

/// An unknown in a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    /// How often a loop has gone back to its header since it was entered.
    Iteration(LoopId),
    /// A value that is not a sum.
    Value(Value),
}

/// The low `bits` of a value are those of `constant` plus each term times its factor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Affine {
    /// The part that is known.
    pub constant: i128,
    /// Each term once, in order, with a factor that is not zero.
    pub terms: SmallVec<[(Term, i128); 2]>,
    /// At most 64.
    pub bits: u32,
}

/// The number nearest to zero that has the same low bits.
pub fn wrap(number: i128, bits: u32) -> i128 {
    number << (128 - bits) >> (128 - bits)
}

/// `interval` times `factor`, unless that is enormous.
pub(super) fn scale((low, high): Interval, factor: i128) -> Option<Interval> {
    let times = |end: i128| end.checked_mul(factor).filter(|product| product.unsigned_abs() >> 100 == 0);
    let (a, b) = (times(low)?, times(high)?);
    Some((a.min(b), a.max(b)))
}

/// The numbers that a word can hold.
pub(super) fn capacity(bits: u32, signed: bool) -> Interval {
    if signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
}

impl Affine {
    fn number(number: i128, bits: u32) -> Self {
        Self { constant: wrap(number, bits), terms: SmallVec::new(), bits }
    }

    fn term(term: Term, bits: u32) -> Self {
        Self { constant: 0, terms: [(term, 1)].into_iter().collect(), bits }
    }

    /// The factor of a term.
    pub fn factor(&self, term: Term) -> i128 {
        self.terms.iter().find(|entry| entry.0 == term).map_or(0, |entry| entry.1)
    }

    /// This plus `other` times `factor`.
    pub fn plus(&self, other: &Self, factor: i128) -> Self {
        let bits = self.bits.min(other.bits);
        let sum = |ours: i128, theirs: i128| wrap(ours.wrapping_add(theirs.wrapping_mul(factor)), bits);
        let all = self.terms.iter().chain(&other.terms);
        let mut terms: SmallVec<_> =
            all.map(|&(term, _)| (term, sum(self.factor(term), other.factor(term)))).collect();
        terms.sort_unstable();
        terms.dedup();
        terms.retain(|entry: &mut (Term, i128)| entry.1 != 0);
        Self { constant: sum(self.constant, other.constant), terms, bits }
    }

    fn times(&self, factor: i128, bits: u32) -> Self {
        Self::number(0, bits).plus(self, factor)
    }
}

fn bits_of(width: u32) -> u32 {
    width.min(64)
}

impl Analysis<'_> {
    /// An integer as a sum.
    pub fn affine(&self, value: Value) -> Affine {
        let bits = bits_of(self.cfg[value].ty.width());
        match (self.number(value), &self.forms[value]) {
            (Some(number), _) => Affine::number(number, bits),
            (None, Some(form)) => form.clone(),
            (None, None) => Affine::term(Term::Value(value), bits),
        }
    }

    fn number(&self, value: Value) -> Option<i128> {
        self.cfg.bits(value).map(|bits| bits.low().into())
    }

    /// What a term can be, if that is known.
    pub(super) fn term_range(&self, term: Term) -> Option<Interval> {
        let value = match term {
            Term::Iteration(id) => return self.trips[id].map(|trips| (0, trips.repeats.into())),
            Term::Value(value) => value,
        };
        let width = |value: Value| Some(self.cfg[value].ty.width()).filter(|&width| width <= 64);
        let own = width(value)?;
        Some(match self.cfg[value].kind {
            Kind::Unary(op @ (Arith::ExtUi | Arith::ExtSi), a) => capacity(width(a)?, op == Arith::ExtSi),
            Kind::Binary(op, [_, b]) => match (op, self.number(b)) {
                (Arith::AndI, Some(mask)) => (0, mask),
                (Arith::RemUi, Some(divisor @ 1..)) => (0, divisor - 1),
                (Arith::ShrUi, Some(by @ ..64)) => (0, capacity(own, false).1 >> by),
                _ => capacity(own, false),
            },
            _ => capacity(own, false),
        })
    }

    /// What a sum can be as a number of `width` bits, and the constant that makes it that number with no wrapping.
    pub(super) fn fit(&self, form: &Affine, width: u32, signed: bool) -> Option<(Interval, i128)> {
        let (least, most) = (form.bits == width).then(|| capacity(width, signed))?;
        let (low, high) = form.terms.iter().try_fold((0, 0), |(low, high), &(term, factor)| {
            scale(self.term_range(term)?, factor).map(|(a, b)| (low + a, high + b))
        })?;
        let constant = (form.constant + low - least).rem_euclid(1 << width) + least - low;
        (high + constant <= most).then_some(((low + constant, high + constant), constant))
    }

    /// What an integer can be, read as signed or not; none if no more is known than its type says.
    pub fn range(&self, value: Value, signed: bool) -> Option<Interval> {
        self.fit(&self.affine(value), self.cfg[value].ty.width(), signed).map(|fitted| fitted.0)
    }

    pub(super) fn find_forms(&mut self) {
        for block in self.dominators.order.clone() {
            for (position, &param) in self.cfg[block].params.iter().enumerate() {
                self.forms[param] =
                    self.param_form(block, position).filter(|form| form.terms.len() <= MAX_TERMS);
            }
            for &value in self.cfg[block].body.iter().filter(|&&value| !self.cfg[value].ty.is_float()) {
                self.forms[value] = self.form(value).filter(|form| form.terms.len() <= MAX_TERMS);
            }
        }
    }

    fn form(&self, value: Value) -> Option<Affine> {
        let bits = bits_of(self.cfg[value].ty.width());
        match self.cfg[value].kind {
            Kind::Binary(Arith::AddI, [a, b]) => Some(self.affine(a).plus(&self.affine(b), 1)),
            Kind::Binary(Arith::SubI, [a, b]) => Some(self.affine(a).plus(&self.affine(b), -1)),
            Kind::Binary(Arith::MulI, [a, b]) => [(a, b), (b, a)]
                .into_iter()
                .find_map(|(a, b)| Some(self.affine(a).times(self.number(b)?, bits))),
            Kind::Binary(Arith::ShlI, [a, by]) => {
                let by = self.cfg.bits(by).map(|by| by.index()).filter(|&by| by < 64)?;
                Some(self.affine(a).times(1 << by, bits))
            }
            Kind::Unary(Arith::TruncI, a) => Some(self.affine(a).times(1, bits)),
            Kind::Unary(op @ (Arith::ExtSi | Arith::ExtUi), a) => {
                let form = self.affine(a);
                match self.fit(&form, self.cfg[a].ty.width(), op == Arith::ExtSi) {
                    Some((_, constant)) => Some(Affine { constant: wrap(constant, bits), bits, ..form }),
                    None => (form.bits >= WIDE).then_some(form),
                }
            }
            _ => None,
        }
    }

    /// A parameter that has one first value and, in a header, grows by the same step on every way back.
    fn param_form(&self, block: BlockId, position: usize) -> Option<Affine> {
        let param = self.cfg[block].params[position];
        if !self.loops.is_reducible || self.cfg[param].ty.is_float() {
            return None;
        }
        let (mut first, mut step) = (None, None);
        for &(from, edge) in &self.dominators.predecessors[block] {
            let argument = self.cfg[from].exit.edges()[edge].arguments[position];
            let agrees = if self.dominators.dominates(block, from) {
                let this = self.step(param, argument)?;
                *step.get_or_insert(this) == this
            } else {
                let this = self.affine(argument);
                *first.get_or_insert_with(|| this.clone()) == this
            };
            agrees.then_some(())?;
        }
        let Some(step) = step else { return first };
        Some(first?.plus(&Affine::term(Term::Iteration(self.loops.innermost(block)?), 64), step))
    }

    /// The constant that `next` adds to `param`.
    fn step(&self, param: Value, mut next: Value) -> Option<i128> {
        let (mut step, width) = (0, self.cfg[param].ty.width());
        for _ in 0..MAX_STEPS {
            next = match self.cfg[next].kind {
                _ if next == param => return Some(wrap(step, bits_of(width))),
                Kind::Binary(op @ (Arith::AddI | Arith::SubI), [a, b]) => {
                    step += self.number(b)? * if op == Arith::AddI { 1 } else { -1 };
                    a
                }
                Kind::Unary(Arith::ExtSi | Arith::ExtUi | Arith::TruncI, a)
                    if self.cfg[a].ty.width() >= width =>
                {
                    a
                }
                _ => return None,
            };
        }
        None
    }
}
