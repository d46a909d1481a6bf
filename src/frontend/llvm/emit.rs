//! Adding instructions to a block.

use crate::dialect::arith::IntPredicate;
use crate::frontend::cfg::{Arith, BlockId, Cfg, Edge, Exit, Kind, Label, Value};
use crate::ir::{IBig, Scalar};

pub(super) const BIT: Scalar = Scalar::Int(1);
/// The type of a distance in bytes.
pub(super) const OFFSET: Scalar = Scalar::Int(64);

/// The end of a block, and the label that new instructions get.
pub(super) struct Emit<'a> {
    pub cfg: &'a mut Cfg,
    pub block: BlockId,
    pub label: Label,
}

impl Emit<'_> {
    pub fn ty(&self, value: Value) -> Scalar {
        self.cfg[value].ty
    }

    pub fn add(&mut self, kind: Kind, ty: Scalar) -> Value {
        self.cfg.append(self.block, kind, ty, self.label.clone())
    }

    pub fn unary(&mut self, op: Arith, a: Value, ty: Scalar) -> Value {
        self.add(Kind::Unary(op, a), ty)
    }

    pub fn binary(&mut self, op: Arith, a: Value, b: Value) -> Value {
        let ty = if matches!(op, Arith::CmpI(_) | Arith::CmpF(_)) { BIT } else { self.ty(a) };
        self.add(Kind::Binary(op, [a, b]), ty)
    }

    /// An op whose second operand is a number.
    pub fn with(&mut self, op: Arith, a: Value, number: impl Into<IBig>) -> Value {
        let b = self.cfg.int(number, self.ty(a));
        self.binary(op, a, b)
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.binary(Arith::CmpI(predicate), a, b)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.add(Kind::Select([condition, a, b]), self.ty(a))
    }

    /// An address some bytes further on.
    pub fn displace(&mut self, address: Value, bytes: impl Into<IBig>) -> Value {
        let bytes = self.cfg.int(bytes, OFFSET);
        self.binary(Arith::AddI, address, bytes)
    }

    /// An integer at another width.
    pub fn resize(&mut self, value: Value, width: u32, signed: bool) -> Value {
        let extend = if signed { Arith::ExtSi } else { Arith::ExtUi };
        let op = if self.ty(value).width() > width { Arith::TruncI } else { extend };
        if self.ty(value) == Scalar::Int(width) { value } else { self.unary(op, value, Scalar::Int(width)) }
    }

    /// The low bits of a number as another type, with zeros above them if that is wider.
    pub fn reinterpret(&mut self, mut value: Value, to: Scalar) -> Value {
        if self.ty(value) == to {
            return value;
        } else if self.ty(value).is_float() {
            value = self.unary(Arith::Bitcast, value, Scalar::Int(self.ty(value).width()));
        }
        value = self.resize(value, to.width(), false);
        if to.is_float() { self.unary(Arith::Bitcast, value, to) } else { value }
    }

    /// The part of a number that starts at a byte.
    pub fn extract(&mut self, value: Value, byte: u64, to: Scalar) -> Value {
        if byte == 0 {
            return self.reinterpret(value, to);
        }
        let whole = self.reinterpret(value, Scalar::Int(self.ty(value).width()));
        let shifted = self.with(Arith::ShrUi, whole, 8 * byte);
        self.reinterpret(shifted, to)
    }

    /// The number that has each part at its byte.
    pub fn assemble(&mut self, parts: &[(u64, Value)], to: Scalar) -> Value {
        if let [(0, only)] = *parts {
            return self.reinterpret(only, to);
        }
        let mut whole = self.cfg.int(0, Scalar::Int(to.width()));
        for &(byte, part) in parts {
            let wide = self.reinterpret(part, Scalar::Int(to.width()));
            let placed = self.with(Arith::ShlI, wide, 8 * byte);
            whole = self.binary(Arith::OrI, placed, whole);
        }
        self.reinterpret(whole, to)
    }

    /// Lists an instruction as it is.
    pub fn keep(&mut self, value: Value) {
        self.cfg[self.block].body.push(value);
    }

    pub fn new_block(&mut self, name: &str) -> BlockId {
        self.cfg.add_block(Label { name: name.into(), ..self.label.clone() })
    }

    /// Ends the block, and goes on in `next`.
    pub fn end(&mut self, exit: Exit, next: BlockId) {
        self.cfg[self.block].exit = exit;
        self.cfg[self.block].label.location = self.label.location.clone();
        self.block = next;
    }

    /// Leaves by `edge` if the bit is set, and else goes on in a new block.
    pub fn leave_if(&mut self, condition: Value, edge: Edge, name: &str) {
        let next = self.new_block(name);
        self.end(Exit::Branch(condition, [edge, Edge::plain(next)]), next);
    }
}

/// Rebuilds each block from what `rewrite` adds for each of its instructions, which may be more blocks.
pub(super) fn rewrite<E>(
    cfg: &mut Cfg,
    mut rewrite: impl FnMut(&mut Emit<'_>, Value) -> Result<(), E>,
) -> Result<(), E> {
    for block in cfg.order() {
        let (body, exit) = (std::mem::take(&mut cfg[block].body), cfg[block].exit.clone());
        let label = cfg[block].label.clone();
        let mut emit = Emit { cfg, block, label: label.clone() };
        for value in body {
            emit.label = emit.cfg[value].label.clone();
            rewrite(&mut emit, value)?;
        }
        emit.label = label;
        emit.end(exit, block);
    }
    Ok(())
}
