//! Reading what follows an op's name, in its custom or its generic form.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::attrs::given_twice;
use super::cursor::Cursor;
use super::{BLOCK_KEY, NAME_KEY};
use crate::diagnostic::{Fault, Parsed, fault};
use crate::ir::contract::{Form, Piece, Side, Slice};
use crate::ir::{Attr, Attrs, OpKind, Type};

/// How many dictionaries are remembered for later ops to share.
const MOST_SHARED: usize = 4096;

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
    pub block: Option<u32>,
    pub operands: Vec<ValueRef<'a>>,
    pub operand_types: Vec<Option<Type>>,
    pub result_types: Vec<Option<Type>>,
    /// Each operand's place in the op, which may not be its place in the text.
    ranks: Vec<u32>,
    types: Vec<Type>,
    /// Which of `types` go to which ports; one type goes to them all.
    bindings: Vec<(Slice, Range<usize>, bool)>,
    entries: Vec<(SmolStr, Attr)>,
    shared: HashMap<Vec<(SmolStr, Attr)>, Attrs>,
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
            || fault(start..start, format!("it has only the generic form, `\"{}\"(...)`", kind.name)),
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

    /// Its attributes, shared with earlier ops that have the same. Fails with a key that is given twice.
    pub fn attrs(&mut self) -> Result<Attrs, SmolStr> {
        if self.entries.is_empty() {
            return Ok(Attrs::default());
        } else if let Some(attrs) = self.shared.get(&self.entries) {
            return Ok(attrs.clone());
        } else if self.shared.len() == MOST_SHARED {
            self.shared.clear();
        }
        let attrs = Attrs::new(self.entries.clone())?;
        self.shared.insert(std::mem::take(&mut self.entries), attrs.clone());
        Ok(attrs)
    }

    fn set(&mut self, key: &'static str, value: Attr) {
        self.entries.push((SmolStr::new_static(key), value));
    }

    fn clear(&mut self) {
        (self.name, self.block) = (None, None);
        self.entries.clear();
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
                    return fault(
                        cursor.since(start),
                        format!("this is not the number of its results, {results}"),
                    );
                }
                Piece::Int(key) => self.set(key, Attr::int(cursor.count()?.into())),
                Piece::Symbol(key) => self.set(key, Attr::Symbol(cursor.symbol()?.into())),
                Piece::Keyword(key) => match kind.keywords.iter().position(|word| cursor.eat(word)) {
                    Some(code) => self.set(key, Attr::int(code as u64)),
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
        cursor.entries(&mut self.entries, |cursor, key| {
            let is_repeated = match key {
                NAME_KEY => self.name.replace(cursor.string()?).is_some(),
                BLOCK_KEY => self.block.replace(block(cursor)?).is_some(),
                _ => return Ok(false),
            };
            if is_repeated { given_twice(cursor.since(start), key) } else { Ok(true) }
        })?;
        match self.entries.iter().find(|entry| entry.0 == NAME_KEY || entry.0 == BLOCK_KEY) {
            Some((key, _)) => fault(cursor.since(start), format!("`{key}` needs a value")),
            None => Ok(()),
        }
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
                return fault(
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

fn block(cursor: &mut Cursor<'_>) -> Parsed<u32> {
    let start = cursor.position();
    let number = cursor.attr()?.as_count();
    number.map_or_else(|| fault(cursor.since(start), format!("`{BLOCK_KEY}` must be a whole number")), Ok)
}
