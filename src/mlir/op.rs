//! Reading what follows an op's name, in its custom or its generic form.

use std::borrow::Cow;
use std::ops::Range;

use super::NAME_KEY;
use super::cursor::{Cursor, Fault, Parsed};
use crate::ir::contract::{Form, Piece, Side, Slice};
use crate::ir::{Attr, Attrs, OpKind, Type};

/// `%name` or `%name#index`, before it is resolved.
#[derive(Clone, Copy)]
pub(super) struct ValueRef<'a> {
    pub name: &'a str,
    pub index: u32,
    pub at: u32,
}

/// An op as it was written. One is reused for all ops, to keep its buffers.
#[derive(Default)]
pub(super) struct Written<'a> {
    pub name: Option<Cow<'a, str>>,
    pub attrs: Attrs,
    pub operands: Vec<ValueRef<'a>>,
    pub operand_types: Vec<Option<Type>>,
    pub result_types: Vec<Option<Type>>,
    /// Each operand's place in the op, which may not be its place in the text.
    ranks: Vec<u32>,
    types: Vec<Type>,
    /// Which of `types` go to which ports; one type goes to them all.
    bindings: Vec<(Slice, Range<usize>, bool)>,
}

impl<'a> Written<'a> {
    /// Reads the first of the op's custom forms that fits.
    pub fn custom(&mut self, cursor: &mut Cursor<'a>, kind: &OpKind, results: usize) -> Parsed<()> {
        let start = cursor.position();
        let mut furthest: Option<Box<Fault>> = None;
        for form in &kind.forms {
            cursor.seek(start);
            match self.form(cursor, form, kind, results) {
                Ok(()) => {
                    self.bind(cursor.since(start), results)?;
                    (kind.infer_results)(&self.operand_types, &mut self.result_types);
                    return Ok(());
                }
                Err(fault) if furthest.as_ref().is_none_or(|other| other.at.start < fault.at.start) => {
                    furthest = Some(fault)
                }
                Err(_) => {}
            }
        }
        furthest.map_or_else(
            || Fault::new(start..start, format!("it has only the generic form, `\"{}\"(...)`", kind.name)),
            Err,
        )
    }

    pub fn generic(&mut self, cursor: &mut Cursor<'a>, results: usize) -> Parsed<()> {
        self.clear();
        cursor.expect("(")?;
        cursor.list(")", |cursor| self.operand(cursor, 0))?;
        if cursor.eat("<") {
            self.dictionary(cursor)?;
            cursor.expect(">")?;
        }
        self.dictionary(cursor)?;
        cursor.expect(":")?;
        let start = cursor.position();
        self.signature(cursor, Slice::all(Side::Operand), Slice::all(Side::Result))?;
        self.bind(cursor.since(start), results)
    }

    fn clear(&mut self) {
        (self.name, self.attrs) = Default::default();
        self.operands.clear();
        self.ranks.clear();
        self.types.clear();
        self.bindings.clear();
    }

    fn form(&mut self, cursor: &mut Cursor<'a>, form: &Form, kind: &OpKind, results: usize) -> Parsed<()> {
        self.clear();
        for piece in &form.0 {
            let (start, first_type) = (cursor.position(), self.types.len());
            match *piece {
                Piece::Text(text) => cursor.expect_text(text)?,
                Piece::Attrs => self.dictionary(cursor)?,
                Piece::Operands(slice) if slice.is_list && cursor.peek() != b'%' => {}
                Piece::Operands(slice) => {
                    // As unsigned numbers, positions counted from the end come last.
                    self.operand(cursor, slice.start as u32)?;
                    while slice.is_list && cursor.eat(",") {
                        self.operand(cursor, slice.start as u32)?;
                    }
                }
                Piece::Type { ref of, .. } => {
                    self.types.push(cursor.ty()?);
                    self.bindings.extend(of.iter().map(|&slice| (slice, first_type..first_type + 1, true)));
                }
                Piece::Types(slice) => {
                    while if self.types.len() == first_type { cursor.peek() != b']' } else { cursor.eat(",") }
                    {
                        self.types.push(cursor.ty()?);
                    }
                    self.bindings.push((slice, first_type..self.types.len(), false));
                }
                Piece::Signature(operands, results) => self.signature(cursor, operands, results)?,
                Piece::Size if cursor.count()? as usize == results => {}
                Piece::Size => {
                    return Fault::new(
                        cursor.since(start),
                        format!("this is not the number of its results, {results}"),
                    );
                }
                Piece::Int(key) => self.attrs.set(key, Attr::int(cursor.count()?.into())),
                Piece::Symbol(key) => self.attrs.set(key, Attr::Symbol(cursor.symbol()?.into())),
                Piece::Keyword(key) => match kind.keywords.iter().position(|word| cursor.eat(word)) {
                    Some(code) => self.attrs.set(key, Attr::int(code as u64)),
                    None => return cursor.expected(&format!("one of {}", kind.keywords.join(", "))),
                },
            }
        }
        Ok(())
    }

    fn operand(&mut self, cursor: &mut Cursor<'a>, rank: u32) -> Parsed<()> {
        let at = cursor.position() as u32;
        let name = cursor.sigil_name(b'%', "a value")?;
        let index = if cursor.eat("#") { cursor.count()? } else { 0 };
        self.operands.push(ValueRef { name, index, at });
        self.ranks.push(rank);
        Ok(())
    }

    fn dictionary(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let start = cursor.position();
        let attrs = cursor.attrs_but(|cursor, key| {
            if key == NAME_KEY && self.name.replace(cursor.string()?).is_some() {
                return Fault::new(cursor.since(start), "it is named twice");
            }
            Ok(key == NAME_KEY)
        })?;
        self.attrs
            .merge(attrs)
            .or_else(|key| Fault::new(cursor.since(start), format!("the attribute `{key}` is given twice")))
    }

    fn signature(&mut self, cursor: &mut Cursor<'a>, operands: Slice, results: Slice) -> Parsed<()> {
        let (inputs, outputs) = cursor.signature()?;
        for (slice, types) in [(operands, inputs), (results, outputs)] {
            self.bindings.push((slice, self.types.len()..self.types.len() + types.len(), false));
            self.types.extend(types);
        }
        Ok(())
    }

    /// Puts the operands in order, and gives each port the type that was written for it.
    fn bind(&mut self, at: Range<usize>, results: usize) -> Parsed<()> {
        if !self.ranks.is_sorted() {
            let mut ranked: Vec<_> = self.ranks.iter().zip(self.operands.drain(..)).collect();
            ranked.sort_by_key(|(rank, _)| **rank);
            self.operands.extend(ranked.into_iter().map(|(_, operand)| operand));
        }
        for (types, count) in
            [(&mut self.operand_types, self.operands.len()), (&mut self.result_types, results)]
        {
            types.clear();
            types.resize(count, None);
        }
        for (slice, written, shared) in self.bindings.drain(..) {
            let (ports, noun) = match slice.side {
                Side::Operand => (&mut self.operand_types, "operands"),
                Side::Result => (&mut self.result_types, "results"),
            };
            let positions = slice.within(ports.len());
            if !shared && positions.len() != written.len() {
                return Fault::new(
                    at,
                    format!("{} types are written for {} {noun}", written.len(), positions.len()),
                );
            }
            ports[positions]
                .iter_mut()
                .zip(self.types[written].iter().cycle())
                .for_each(|(port, &ty)| *port = Some(ty));
        }
        Ok(())
    }
}
