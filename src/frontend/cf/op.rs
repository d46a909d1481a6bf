//! Reading one instruction.

use smol_str::SmolStr;

use super::body::Body;
use super::{Bound, Reader, plain};
use crate::diagnostic::{Parsed, fault, quoted};
use crate::frontend::cfg::{Arith, Array, ArrayId, Home, Kind, Label, Value};
use crate::ir::{Attr, Attrs, Scalar};

impl<'a> Reader<'a> {
    pub(super) fn op(&mut self, body: &mut Body<'a>) -> Parsed<()> {
        let start = self.cursor.position();
        let mut names = Vec::new();
        if self.cursor.peek() == b'%' {
            for (name, count) in self.list("=", Self::result_name)? {
                names.extend((0..count.min(1 << 12)).map(|index| (name, index)));
            }
        }
        let name = self.cursor.word("an op in its custom form")?;
        let results = match name {
            "call" | "func.call" => self.call(body, start)?,
            "arith.constant" => vec![self.constant(start)?],
            "memref.alloca" | "memref.alloc" => vec![self.local(start)?],
            "memref.get_global" => vec![self.get_global(start)?],
            "memref.load" => vec![Bound::Value(self.access(body, None, start)?)],
            "memref.store" => {
                let word = self.value(body)?;
                self.cursor.expect(",")?;
                self.access(body, Some(word), start)?;
                Vec::new()
            }
            "memref.dealloc" => {
                self.array(body)?;
                self.tail(name, start, Self::memref)?;
                Vec::new()
            }
            _ => vec![Bound::Value(self.arithmetic(body, name, start)?)],
        };
        let at = self.cursor.since(start);
        if !names.is_empty() && names.len() != results.len() {
            return fault(at, format!("`{name}` has {} results, not {}", results.len(), names.len()));
        }
        names.into_iter().zip(results).try_for_each(|(name, bound)| body.define(name, bound, at.clone()))
    }

    fn result_name(&mut self) -> Parsed<(&'a str, u32)> {
        let name = self.cursor.sigil_name(b'%', "a result")?;
        Ok((name, if self.cursor.eat(":") { self.cursor.count()? } else { 1 }))
    }

    fn label(&mut self, op: &str, attrs: &Attrs, start: usize) -> Parsed<Label> {
        let given = attrs.get("handshake.name").and_then(Attr::as_str);
        let name = given.unwrap_or(op.rsplit('.').next().unwrap_or(op)).into();
        Ok(Label { name, location: self.cursor.location(start)? })
    }

    /// `{attributes} : types loc(...)`.
    fn tail<T>(&mut self, op: &str, start: usize, types: fn(&mut Self) -> Parsed<T>) -> Parsed<(T, Label)> {
        let attrs = self.cursor.attrs()?;
        self.cursor.expect(":")?;
        Ok((types(self)?, self.label(op, &attrs, start)?))
    }

    fn constant(&mut self, start: usize) -> Parsed<Bound> {
        let attrs = self.cursor.attrs()?;
        let Attr::Number(bits, ty) = self.cursor.attr()? else {
            return fault(self.cursor.since(start), "a constant must be an integer, an f32 or an f64");
        };
        let value = self.cfg.constant(bits, plain(ty));
        self.cfg[value].label = self.label("constant", &attrs, start)?;
        Ok(Bound::Value(value))
    }

    fn local(&mut self, start: usize) -> Parsed<Bound> {
        self.cursor.expect_text("()")?;
        let ((shape, word), label) = self.tail("alloca", start, Self::memref)?;
        Ok(Bound::Array(self.cfg.arrays.push(Array {
            label,
            word,
            words: shape.iter().product(),
            home: Home::Local,
        })))
    }

    fn get_global(&mut self, start: usize) -> Parsed<Bound> {
        let name = SmolStr::from(self.cursor.symbol()?);
        self.cursor.expect(":")?;
        self.memref()?;
        self.cursor.attrs()?;
        self.cursor.location(start)?;
        let Some((array, id)) = self.globals.get_mut(&name) else {
            return fault(self.cursor.since(start), format!("there is no global {}", quoted(&name)));
        };
        Ok(Bound::Array(*id.get_or_insert_with(|| self.cfg.arrays.push(array.clone()))))
    }

    fn access(&mut self, body: &mut Body<'a>, stored: Option<Value>, start: usize) -> Parsed<Value> {
        let array: ArrayId = self.array(body)?;
        self.cursor.expect("[")?;
        let indices = self.list("]", |reader| reader.value(body))?;
        let ((shape, word), label) = self.tail(stored.map_or("load", |_| "store"), start, Self::memref)?;
        if indices.len() != shape.len() || shape.iter().product::<u32>() != self.cfg[array].words {
            return fault(self.cursor.since(start), "this is not the shape of that memref");
        }
        let (wide, part) =
            (Scalar::Int(64), Label { name: format!("{}_index", label.name).into(), ..label.clone() });
        let mut index = indices.first().copied().unwrap_or_else(|| self.cfg.int(0, wide));
        for (&next, &extent) in indices.iter().zip(&shape).skip(1) {
            let scale = Kind::Binary(Arith::MulI, [index, self.cfg.int(extent, wide)]);
            let row = self.cfg.append(body.block, scale, wide, part.clone());
            index = self.cfg.append(body.block, Kind::Binary(Arith::AddI, [row, next]), wide, part.clone());
        }
        let kind = stored.map_or(Kind::Load(array, index), |word| Kind::Store(array, [index, word]));
        Ok(self.cfg.append(body.block, kind, word, label))
    }

    /// `type`, or `type to type`.
    fn cast_types(&mut self) -> Parsed<(Scalar, Scalar)> {
        let from = self.scalar()?;
        Ok((from, if self.cursor.eat("to") { self.scalar()? } else { from }))
    }

    fn arithmetic(&mut self, body: &mut Body<'a>, name: &str, start: usize) -> Parsed<Value> {
        let mnemonic = name.strip_prefix("arith.").or(name.strip_prefix("math.")).unwrap_or_default();
        let op = match mnemonic {
            "cmpi" | "cmpf" => Arith::comparison(mnemonic == "cmpf", self.cursor.word("a predicate")?),
            "select" | "index_cast" => Some(Arith::ExtSi),
            "index_castui" => Some(Arith::ExtUi),
            "sqrt" => Some(Arith::SqrtF),
            "maxf" => Some(Arith::MaximumF),
            "minf" => Some(Arith::MinimumF),
            _ => Arith::named(mnemonic),
        };
        let Some(op) = op else {
            let cause = format!("{} is not supported in a control-flow function", quoted(name));
            return fault(self.cursor.since(start), cause);
        };
        let is_comparison = matches!(op, Arith::CmpI(_) | Arith::CmpF(_));
        if is_comparison {
            self.cursor.expect(",")?;
        }
        let operands = self.values(body)?;
        if self.cursor.eat("fastmath") || self.cursor.eat("overflow") {
            self.cursor.skip_group(|_| Ok(false))?;
        }
        let ((from, to), label) = self.tail(name, start, Self::cast_types)?;
        let kind = match (mnemonic, &operands[..]) {
            ("select", &[condition, a, b]) => Kind::Select([condition, a, b]),
            ("index_cast" | "index_castui", &[a]) if to.width() < from.width() => {
                Kind::Unary(Arith::TruncI, a)
            }
            (_, &[a]) if !op.is_binary() && mnemonic != "select" => Kind::Unary(op, a),
            (_, &[a, b]) if op.is_binary() => Kind::Binary(op, [a, b]),
            _ => {
                return fault(self.cursor.since(start), format!("`{name}` has the wrong number of operands"));
            }
        };
        Ok(self.cfg.append(body.block, kind, if is_comparison { Scalar::Int(1) } else { to }, label))
    }
}
