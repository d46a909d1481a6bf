//! Reading ops as text, one statement each, with no look at the module.

use std::sync::Arc;

use smallvec::SmallVec;

use super::NAME_KEY;
use super::attrs::given_twice;
use super::cursor::Cursor;
use super::op::{ValueRef, Written};
use crate::diagnostic::{Diagnostic, Fault, Parsed, Source, fault, nearest, quoted};
use crate::ir::{Attrs, KindId, Location, Registry, Type, ValueId};

/// The most values that a file may have, unless it is longer than that.
const MAX_VALUES: usize = 1 << 22;

/// One op, with its values still as names.
pub(super) struct Statement<'a> {
    pub kind: KindId,
    pub name: Option<std::borrow::Cow<'a, str>>,
    /// Each name on the left, and how many results it covers.
    pub results: SmallVec<[(ValueRef<'a>, u32); 1]>,
    pub result_types: SmallVec<[Type; 4]>,
    /// A name on the left that was taken already.
    pub redefines: Option<&'a str>,
    pub operands: SmallVec<[Operand<'a>; 2]>,
    pub attrs: Attrs,
    pub location: Location,
    pub block: Option<u32>,
}

pub(super) struct Operand<'a> {
    pub name: ValueRef<'a>,
    /// The type that was written for it.
    pub written: Option<Type>,
    /// Unset until it has been looked up, and found.
    pub value: ValueId,
}

/// One thread reads while another adds to the module, and they must share no cache line.
#[repr(align(128))]
pub(super) struct Statements<'c, 'a> {
    pub cursor: &'c mut Cursor<'a>,
    pub source: &'a Arc<Source>,
    pub registry: &'a Registry,
    /// The number of values in the file so far.
    pub values: usize,
    pub written: Written<'a>,
    /// What has been read, and what could not be.
    pub batch: Vec<Statement<'a>>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Statements<'_, 'a> {
    /// Reads this many statements, unless one is broken or the body ends.
    pub fn fill(&mut self, size: usize) {
        for _ in 0..size {
            if self.is_at_end() {
                return;
            }
            let (start, mut kind) = (self.cursor.position(), None);
            if let Err(fault) = self.statement(&mut kind) {
                let error = self.recover(start, kind, *fault);
                return self.errors.push(error);
            }
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.cursor.peek() == b'}' || self.cursor.is_done()
    }

    fn statement(&mut self, found: &mut Option<KindId>) -> Parsed<()> {
        let (start, mut results) = (self.cursor.position(), SmallVec::new());
        let count = self.result_names(&mut results)?;
        let (name_start, is_generic) = (self.cursor.position(), self.cursor.peek() == b'"');
        let name = self.cursor.name("an op")?;
        let kind =
            *found.insert(self.registry.find(&name).ok_or_else(|| self.unknown_op(&name, name_start))?);
        let written = &mut self.written;
        match is_generic {
            true => written.generic(self.cursor, count)?,
            false => written.custom(self.cursor, self.registry.kind(kind), count)?,
        }
        if written.result_types.contains(&None) {
            return fault(start..name_start, "it has fewer results than are named here");
        }
        let operand = |(&name, &written)| Operand { name, written, value: ValueId::UNSET };
        self.batch.push(Statement {
            kind,
            name: written.name.take(),
            results,
            result_types: written.result_types.iter().flatten().copied().collect(),
            redefines: None,
            operands: written.operands.iter().zip(&written.operand_types).map(operand).collect(),
            block: written.block,
            attrs: written.attrs().or_else(|key| given_twice(self.cursor.since(start), &key))?,
            location: self.cursor.location(start)?,
        });
        Ok(())
    }

    /// Reads `%a, %b:2 =`, and returns the number of results.
    fn result_names(&mut self, results: &mut SmallVec<[(ValueRef<'a>, u32); 1]>) -> Parsed<usize> {
        let (start, mut total) = (self.cursor.position(), 0);
        while if results.is_empty() { self.cursor.peek() == b'%' } else { self.cursor.eat(",") } {
            let at = self.cursor.position() as u32;
            let name = self.cursor.sigil_name(b'%', "the name of a result")?;
            let count = if self.cursor.eat(":") { self.cursor.count()? } else { 1 };
            results.push((ValueRef { name, index: 0, at }, count));
            total += count as usize;
        }
        // A short text can ask for any number of results.
        if self.values + total > MAX_VALUES.max(self.source.text().len()) {
            return fault(
                self.cursor.since(start),
                format!("the file is over the limit of {MAX_VALUES} values"),
            );
        }
        self.values += total;
        if !results.is_empty() {
            self.cursor.expect("=")?;
        }
        Ok(total)
    }

    fn unknown_op(&self, name: &str, start: usize) -> Box<Fault> {
        let known = self.registry.kinds().iter().map(|kind| kind.short_name());
        let nearest = nearest(name.strip_prefix("handshake.").unwrap_or(name), known);
        let advice =
            nearest.first().filter(|near| near.0 <= 2).map(|near| format!("; did you mean `{}`?", near.1));
        let message = format!("unknown op {}{}", quoted(name), advice.unwrap_or_default());
        Box::new(Fault { at: self.cursor.since(start), message })
    }

    /// Reports a broken op by name, and moves on to the next line that starts an op or closes the body.
    fn recover(&mut self, start: usize, kind: Option<KindId>, mut fault: Fault) -> Diagnostic {
        let text = self.source.text();
        let starts_op = |at: usize| {
            let mut line = Cursor::new(text[at..].lines().next().unwrap_or_default());
            let assigns =
                line.peek() == b'%' && line.rest().split('{').next().is_some_and(|head| head.contains('='));
            assigns
                || line.peek() == b'}'
                || line.name("").is_ok_and(|name| self.registry.find(&name).is_some())
        };
        let mut line_starts =
            memchr::memchr_iter(b'\n', &text.as_bytes()[start..]).map(|newline| start + newline + 1);
        let next = line_starts.find(|&at| starts_op(at)).unwrap_or(text.len());
        if let Some(kind) = kind {
            let named = text[start..next].split_once(NAME_KEY).map(|(_, after)| Cursor::new(after));
            let name = named.and_then(|mut after| after.eat("=").then(|| after.string().ok())?);
            let name = name.map(|name| format!(" {}", quoted(&name))).unwrap_or_default();
            fault.message = format!("{}{name}: {}", self.registry.kind(kind).mnemonic(), fault.message);
        }
        self.cursor.seek(next);
        fault.within(self.source)
    }
}
