//! Constants, identities, and equal instructions within a block.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;

use super::ssa::Aliases;
use crate::dialect::arith::IntPredicate;
use crate::frontend::cfg::Arith::*;
use crate::frontend::cfg::{Arith, BlockId, Cfg, Dominators, Evaluator, Exit, Home, Kind, Value};
use crate::ir::{Bits, IBig, Scalar};

/// Returns whether anything was folded.
pub(super) fn fold(cfg: &mut Cfg, evaluator: &mut Evaluator) -> bool {
    let dominators = Dominators::new(cfg);
    let (aliases, constants, is_written) = Default::default();
    let mut folder = Folder { cfg, evaluator, aliases, constants, is_written, changed: false };
    for &value in dominators.order.iter().flat_map(|&block| &folder.cfg[block].body) {
        if let Kind::Store(array, _) = folder.cfg[value].kind {
            folder.is_written[array] = true;
        }
    }
    // The edges that can still be taken, so that a chain of decided branches folds in one round.
    let mut entered = SecondaryMap::<BlockId, Vec<(BlockId, usize)>>::new();
    for &block in &dominators.order {
        let is_later = |edge: &(BlockId, usize)| dominators.rank(edge.0) >= dominators.rank(block);
        let mut later = dominators.predecessors[block].iter().filter(|edge| is_later(edge)).peekable();
        match entered[block][..] {
            [] if block != Cfg::ENTRY && later.all(|edge| dominators.dominates(block, edge.0)) => continue,
            [(from, edge)] if later.peek().is_none() => {
                let arguments = &folder.cfg[from].exit.edges()[edge].arguments;
                folder.cfg[block]
                    .params
                    .iter()
                    .zip(arguments)
                    .for_each(|(&old, &new)| folder.aliases.set(old, new));
            }
            _ => {}
        }
        folder.block(block);
        let edges = folder.cfg[block].exit.edges().iter().enumerate();
        edges.for_each(|(position, edge)| entered[edge.to].push((block, position)));
    }
    folder.changed
}

struct Folder<'a> {
    cfg: &'a mut Cfg,
    evaluator: &'a mut Evaluator,
    aliases: Aliases,
    /// One node for each constant, so that equal constants are equal values.
    constants: HashMap<(Bits, Scalar), Value>,
    is_written: SecondaryMap<crate::frontend::cfg::ArrayId, bool>,
    changed: bool,
}

enum Folded {
    Value(Value),
    Bits(Bits),
    Kind(Kind),
}

impl Folder<'_> {
    fn resolve(&mut self, value: Value) -> Value {
        let value = self.aliases.resolve(value);
        let Some(bits) = self.cfg.bits(value) else { return value };
        *self.constants.entry((bits.clone(), self.cfg[value].ty)).or_insert(value)
    }

    fn constant(&mut self, bits: Bits, ty: Scalar) -> Value {
        *self.constants.entry((bits.clone(), ty)).or_insert_with(|| self.cfg.constant(bits, ty))
    }

    fn block(&mut self, block: BlockId) {
        let (mut body, mut known) = (std::mem::take(&mut self.cfg[block].body), HashMap::default());
        body.retain(|&value| {
            let ty = self.cfg[value].ty;
            let mut kind = self.cfg[value].kind.clone();
            kind.operands_mut().iter_mut().for_each(|operand| *operand = self.resolve(*operand));
            let same = loop {
                match self.simpler(&kind, ty) {
                    Some(Folded::Kind(simpler)) => (kind, self.changed) = (simpler, true),
                    Some(Folded::Value(same)) => break same,
                    Some(Folded::Bits(bits)) => break self.constant(bits, ty),
                    None if kind.access().is_some() => break value,
                    None => break *known.entry((kind.clone(), ty)).or_insert(value),
                }
            };
            self.cfg[value].kind = kind;
            if same != value {
                self.aliases.set(value, same);
                self.changed = true;
            }
            same == value
        });
        let mut exit = self.cfg[block].exit.clone();
        exit.operands_mut().for_each(|operand| *operand = self.resolve(*operand));
        if let Exit::Branch(condition, edges) = &exit
            && let Some(bit) = self.cfg.bits(*condition)
        {
            (exit, self.changed) = (Exit::Jump(edges[usize::from(*bit == Bits::ZERO)].clone()), true);
        }
        (self.cfg[block].body, self.cfg[block].exit) = (body, exit);
    }

    fn simpler(&mut self, kind: &Kind, ty: Scalar) -> Option<Folded> {
        match *kind {
            Kind::Unary(op, a) => self.evaluate(op, [a, a], ty).or_else(|| self.unary(op, a, ty)),
            Kind::Binary(op, operands) => {
                self.evaluate(op, operands, ty).or_else(|| self.binary(op, operands, ty))
            }
            Kind::Select([_, a, b]) if a == b => Some(Folded::Value(a)),
            Kind::Select([on, a, b]) => {
                Some(Folded::Value(if self.cfg.bits(on)?.low() == 1 { a } else { b }))
            }
            Kind::Load(array, index) => match &self.cfg[array].home {
                Home::Static(words) if !self.is_written[array] => {
                    words.get(self.cfg.bits(index)?.index()).cloned().map(Folded::Bits)
                }
                _ => None,
            },
            Kind::Param | Kind::Const(_) | Kind::Store(..) => None,
        }
    }

    fn evaluate(&mut self, op: Arith, [a, b]: [Value; 2], ty: Scalar) -> Option<Folded> {
        self.evaluator
            .evaluate(op, self.cfg[a].ty, ty, self.cfg.bits(a)?, self.cfg.bits(b)?)
            .map(Folded::Bits)
    }

    /// C widens a narrow counter to add to it, and cuts the sum again.
    fn narrow_sum(&mut self, sum: Value, ty: Scalar) -> Option<Folded> {
        let Kind::Binary(AddI, [wide, step]) = self.cfg[sum].kind else { return None };
        let Kind::Unary(ExtSi | ExtUi, narrow) = self.cfg[wide].kind else { return None };
        let step =
            Bits::wrap(self.cfg.bits(step).filter(|_| self.cfg[narrow].ty == ty)?.unsigned(), ty.width());
        Some(Folded::Kind(Kind::Binary(AddI, [narrow, self.constant(step, ty)])))
    }

    /// It also widens one to compare it with a constant, which may fit the narrow type.
    fn narrow_test(&mut self, predicate: IntPredicate, wide: Value, limit: &Bits) -> Option<Folded> {
        let Kind::Unary(cast @ (ExtSi | ExtUi), narrow) = self.cfg[wide].kind else { return None };
        let (ty, limit) = (self.cfg[narrow].ty, limit.signed(self.cfg[wide].ty.width()));
        let cut = Bits::wrap(limit.clone(), ty.width());
        let (again, predicate) = match cast {
            ExtSi => (cut.signed(ty.width()), predicate),
            _ => (cut.unsigned(), predicate.unsigned()),
        };
        (again == limit)
            .then(|| Folded::Kind(Kind::Binary(CmpI(predicate), [narrow, self.constant(cut, ty)])))
    }

    fn unary(&mut self, op: Arith, a: Value, ty: Scalar) -> Option<Folded> {
        if matches!(op, ExtSi | ExtUi | TruncI | Bitcast) && self.cfg[a].ty == ty {
            return Some(Folded::Value(a));
        }
        let Kind::Unary(inner, x) = self.cfg[a].kind else {
            return (op == TruncI).then(|| self.narrow_sum(a, ty))?;
        };
        let op = match (op, inner) {
            (ExtSi, ExtSi | ExtUi) | (ExtUi, ExtUi) | (TruncI, TruncI) | (Bitcast, Bitcast) => inner,
            (TruncI, ExtSi | ExtUi) if self.cfg[x].ty.width() < ty.width() => inner,
            (TruncI, ExtSi | ExtUi) => TruncI,
            _ => return None,
        };
        Some(Folded::Kind(Kind::Unary(op, x)))
    }

    fn binary(&mut self, op: Arith, [a, b]: [Value; 2], ty: Scalar) -> Option<Folded> {
        if matches!(op, AddI | MulI | AndI | OrI | XorI)
            && self.cfg.bits(a).is_some()
            && self.cfg.bits(b).is_none()
        {
            // An address stays on the left of its offset.
            return (ty != Scalar::Index).then_some(Folded::Kind(Kind::Binary(op, [b, a])));
        }
        let (bits, of) = (self.cfg.bits(b)?.clone(), self.cfg[b].ty);
        let [is_zero, is_one, is_ones] =
            [0, 1, -1].map(|number| bits == Bits::wrap(number.into(), of.width()));
        let mut with = |op, a, number: IBig| {
            Folded::Kind(Kind::Binary(op, [a, self.constant(Bits::wrap(number, of.width()), of)]))
        };
        let top = bits.significant_bits().saturating_sub(1);
        match op {
            AddI | SubI | OrI | XorI | ShlI | ShrSi | ShrUi if is_zero => return Some(Folded::Value(a)),
            MulI | DivUi if is_one => return Some(Folded::Value(a)),
            AndI if is_ones => return Some(Folded::Value(a)),
            MulI | AndI if is_zero => return Some(Folded::Value(b)),
            MulI if bits.unsigned() == IBig::ONE << top as usize => return Some(with(ShlI, a, top.into())),
            SubI => return Some(with(AddI, a, -bits.unsigned())),
            _ => {}
        }
        match (op, self.cfg[a].kind.clone()) {
            (AddI, Kind::Binary(AddI, [x, first])) => {
                let sum = Bits::wrap(self.cfg.bits(first)?.unsigned() + bits.unsigned(), of.width());
                Some(Folded::Kind(Kind::Binary(AddI, [x, self.constant(sum, of)])))
            }
            (CmpI(IntPredicate::Ne), Kind::Unary(ExtUi, x)) if is_zero && self.cfg[x].ty == ty => {
                Some(Folded::Value(x))
            }
            (CmpI(predicate), _) => self.narrow_test(predicate, a, &bits),
            _ => None,
        }
    }
}
