//! Instructions that neither call nor branch.

use smallvec::smallvec;

use super::{Leaves, Translator, local_name};
use crate::diagnostic::{Parsed, quoted};
use crate::frontend::cfg::Arith::*;
use crate::frontend::cfg::{Arith, Value};
use crate::frontend::llvm::emit::OFFSET;
use crate::frontend::llvm::memory::{Objects, Storage};
use crate::frontend::llvm::text::types::{POINTER, Shape, starts_type};
use crate::frontend::llvm::text::{Tokens, Ty};
use crate::ir::Scalar;

#[rustfmt::skip]
const OPS: &[(&str, Arith)] = &[
    ("add", AddI), ("sub", SubI), ("mul", MulI), ("sdiv", DivSi), ("udiv", DivUi), ("srem", RemSi), ("urem", RemUi),
    ("and", AndI), ("or", OrI), ("xor", XorI), ("shl", ShlI), ("ashr", ShrSi), ("lshr", ShrUi),
    ("fadd", AddF), ("fsub", SubF), ("fmul", MulF), ("fdiv", DivF), ("fneg", NegF),
    ("sext", ExtSi), ("zext", ExtUi), ("trunc", TruncI), ("fpext", ExtF), ("fptrunc", TruncF),
    ("sitofp", SiToFp), ("uitofp", UiToFp), ("fptosi", FpToSi), ("fptoui", FpToUi),
];

/// Whether a word before an operand begins a constant expression, and so is no attribute.
pub(super) fn starts_expression(word: &str) -> bool {
    matches!(word, "getelementptr" | "bitcast" | "ptrtoint" | "inttoptr" | "icmp" | "fcmp" | "select")
        || OPS.iter().any(|op| op.0 == word)
}

impl<'a> Translator<'a, '_> {
    pub(super) fn statement(&mut self, mut tokens: Tokens<'a>) -> Parsed<()> {
        let name = if tokens.peek().starts_with('%') { (tokens.token(), tokens.expect("=")?).0 } else { "" };
        let leaves = match tokens.peek() {
            "alloca" => smallvec![self.alloca(name, &mut tokens)?],
            "call" | "tail" | "musttail" | "notail" => self.call(&mut tokens)?,
            record if record.starts_with("#dbg_") => (self.declare(tokens), Leaves::new()).1,
            _ => self.expression(&mut tokens)?,
        };
        self.values.insert(name, leaves);
        Ok(())
    }

    fn alloca(&mut self, name: &str, tokens: &mut Tokens<'a>) -> Parsed<Value> {
        let ty = self.program.ty(tokens)?;
        if tokens.eat(",") && starts_type(tokens.peek()) {
            return tokens.refuse("allocation is not supported; give the array a constant size");
        }
        let name = Some(local_name(name)).filter(|name| name != "retval").unwrap_or("result".into());
        Ok(self.allocate(&name, ty, Storage::Local))
    }

    /// An instruction, or the constant expression that is written like it.
    pub(super) fn expression(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Leaves> {
        let (start, opcode) = (*tokens, tokens.token());
        let mut flag = "";
        while tokens.peek().starts_with(|first: char| first.is_ascii_lowercase())
            && !starts_type(tokens.peek())
        {
            flag = tokens.token();
        }
        let is_enclosed = tokens.eat("(");
        let leaves = match opcode {
            "load" => self.load(tokens)?,
            "store" => self.store(tokens)?,
            "getelementptr" => smallvec![self.element_address(tokens)?],
            "freeze" => self.typed(tokens)?.1,
            "select" => self.select(tokens)?,
            "bitcast" | "ptrtoint" => self.bitcast(tokens)?,
            "extractvalue" | "extractelement" => self.part(tokens, false)?,
            "insertvalue" | "insertelement" => self.part(tokens, true)?,
            "inttoptr" => {
                return start.refuse("a pointer made from an integer is not supported; index an array");
            }
            _ => {
                let op = match opcode {
                    "icmp" | "fcmp" => Arith::comparison(opcode == "fcmp", flag),
                    _ => OPS.iter().find(|op| op.0 == opcode).map(|op| op.1),
                };
                match op {
                    Some(op) => smallvec![self.arithmetic(tokens, op, flag == "exact")?],
                    None => {
                        return start
                            .refuse(format!("the LLVM operation {} is not supported", quoted(opcode)));
                    }
                }
            }
        };
        if is_enclosed {
            tokens.expect(")")?;
        }
        Ok(leaves)
    }

    fn arithmetic(&mut self, tokens: &mut Tokens<'a>, op: Arith, is_exact: bool) -> Parsed<Value> {
        let a = self.number(tokens)?;
        if self.emit.ty(a) == POINTER && !matches!(op, CmpI(_)) {
            return tokens.refuse("an operand is a pointer, and must be a number");
        } else if !op.is_binary() {
            let to = if tokens.eat("to") { self.scalar(tokens)? } else { self.emit.ty(a) };
            return if to == POINTER {
                tokens.expected("a number's type")
            } else {
                Ok(self.emit.unary(op, a, to))
            };
        }
        tokens.expect(",")?;
        let b = match starts_type(tokens.peek()) {
            true => self.number(tokens)?,
            false => self.operand(tokens, &Ty::scalar(self.emit.ty(a), 8))?[0],
        };
        // The difference of two pointers is divided by their element's size.
        let divisor =
            self.emit.cfg.bits(b).and_then(|bits| u32::try_from(bits.signed(self.emit.ty(b).width())).ok());
        Ok(match divisor.filter(|divisor| op == DivSi && is_exact && divisor.is_power_of_two()) {
            Some(divisor) => self.emit.with(ShrSi, a, divisor.ilog2()),
            None => self.emit.binary(op, a, b),
        })
    }

    fn load(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Leaves> {
        let ty = self.value_type(tokens)?;
        tokens.expect(",")?;
        let base = self.pointer(tokens)?;
        let load = |(offset, scalar)| {
            let address = self.field(base, offset);
            Objects::load(&mut self.emit, address, scalar)
        };
        Ok(ty.leaves().into_iter().map(load).collect())
    }

    fn store(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Leaves> {
        let (ty, leaves) = self.typed(tokens)?;
        tokens.expect(",")?;
        let base = self.pointer(tokens)?;
        self.store_leaves(base, &ty, leaves);
        Ok(Leaves::new())
    }

    pub(super) fn store_leaves(&mut self, base: Value, ty: &Ty, leaves: Leaves) {
        for ((offset, _), value) in ty.leaves().into_iter().zip(leaves) {
            let address = self.field(base, offset);
            Objects::store(&mut self.emit, address, value);
        }
    }

    fn field(&mut self, base: Value, offset: u64) -> Value {
        if offset == 0 { base } else { self.emit.displace(base, offset) }
    }

    fn element_address(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Value> {
        let mut ty = Ty::array(1, self.program.ty(tokens)?);
        tokens.expect(",")?;
        let mut address = self.pointer(tokens)?;
        while tokens.eat(",") && starts_type(tokens.peek()) {
            let index = self.number(tokens)?;
            let field = self.emit.cfg.bits(index).and_then(|index| ty.part(index.low()));
            (address, ty) = match (&ty.shape, field) {
                (_, Some((offset, part))) => (self.field(address, offset), part.clone()),
                (Shape::Array(_, item), None) if matches!(self.emit.ty(index), Scalar::Int(_)) => {
                    let wide = self.emit.resize(index, OFFSET.width(), true);
                    let offset = self.emit.with(MulI, wide, item.size);
                    (self.emit.binary(AddI, address, offset), Ty::clone(item))
                }
                _ => return tokens.refuse("this type has no such part"),
            };
        }
        Ok(address)
    }

    fn select(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Leaves> {
        let condition = self.number(tokens)?;
        let mut next = || tokens.expect(",").and_then(|()| self.typed(tokens));
        let (a, b) = (next()?.1, next()?.1);
        Ok(a.into_iter().zip(b).map(|(a, b)| self.emit.select(condition, a, b)).collect())
    }

    fn bitcast(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Leaves> {
        let (from, leaves) = self.typed(tokens)?;
        tokens.expect("to")?;
        let to = self.value_type(tokens)?.leaves();
        if to.iter().any(|leaf| leaf.1 == POINTER) {
            let is_same = to == from.leaves();
            return if is_same { Ok(leaves) } else { tokens.refuse("only a pointer can become a pointer") };
        }
        let parts: Vec<_> = from.leaves().into_iter().map(|leaf| leaf.0).zip(leaves).collect();
        let whole =
            self.emit.assemble(&parts, Scalar::Int((8 * from.size as u32).clamp(1, Scalar::MAX_WIDTH)));
        Ok(to.into_iter().map(|(offset, scalar)| self.emit.extract(whole, offset, scalar)).collect())
    }

    /// Reads or replaces a part of a structure or vector.
    fn part(&mut self, tokens: &mut Tokens<'a>, replaces: bool) -> Parsed<Leaves> {
        let (whole, mut leaves) = self.typed(tokens)?;
        let new = replaces.then(|| tokens.expect(",").and_then(|()| self.typed(tokens))).transpose()?;
        let (mut start, mut ty) = (0, &whole);
        while tokens.eat(",") && !tokens.peek().starts_with('!') {
            if starts_type(tokens.peek()) {
                tokens.token();
            }
            let Some((offset, part)) = ty.part(tokens.count()?) else {
                return tokens.refuse("there is no such part");
            };
            (start, ty) = (start + offset, part);
        }
        let [first, end] =
            [start, start + ty.size].map(|at| whole.leaves().partition_point(|leaf| leaf.0 < at));
        let old = leaves.drain(first..end).collect();
        Ok(new.map_or(old, |new| (leaves.insert_many(first, new.1), leaves).1))
    }
}
