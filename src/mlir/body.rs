//! Reading a function's ops. Values may be used above their definitions, so they are resolved last.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use super::NAME_KEY;
use super::cursor::{Cursor, Fault, Parsed};
use super::op::{ValueRef, Written};
use crate::diagnostic::{Diagnostic, Source, quoted};
use crate::ir::{FuncId, KindId, Module, Naming, NewOp, Registry, Type, Use, ValueId};

/// The most results that one op may have.
const MAX_RESULTS: usize = 1 << 22;
/// Reading stops after this many errors.
const MAX_ERRORS: usize = 100;

/// The state of reading one file.
pub(super) struct Reader<'a> {
    pub cursor: Cursor<'a>,
    pub source: &'a Arc<Source>,
    pub registry: &'a Registry,
    pub module: Module,
    pub errors: Vec<Diagnostic>,
}

/// The state of reading one function.
#[derive(Default)]
pub(super) struct Body<'a> {
    /// The first value and the number of values under each name.
    values: HashMap<&'a str, (ValueId, u32)>,
    /// Operands that could not be resolved when they were read, with the type written for each.
    waiting: Vec<(Use, ValueRef<'a>, Option<Type>)>,
    results: Vec<(ValueRef<'a>, u32)>,
    written: Written<'a>,
}

impl<'a> Body<'a> {
    pub fn define(&mut self, name: ValueRef<'a>, first: ValueId, count: u32) -> Parsed<()> {
        match self.values.entry(name.name) {
            Entry::Occupied(_) => Fault::new(name.span(), format!("`{}` is defined twice", name.name)),
            Entry::Vacant(entry) => {
                entry.insert((first, count));
                Ok(())
            }
        }
    }

    fn resolve(
        &self,
        module: &Module,
        operand: ValueRef<'_>,
        written: Option<Type>,
    ) -> Result<ValueId, Unresolved> {
        let &(first, count) = self.values.get(operand.name).ok_or(Unresolved::Undefined)?;
        if operand.index >= count {
            return Err(Unresolved::Only(count));
        }
        let value = ValueId::from_u32(first.as_u32() + operand.index);
        match written {
            Some(written) if written != module.ty(value) => Err(Unresolved::Types(module.ty(value), written)),
            _ => Ok(value),
        }
    }
}

enum Unresolved {
    Undefined,
    Only(u32),
    Types(Type, Type),
}

impl ValueRef<'_> {
    fn span(self) -> std::ops::Range<usize> {
        self.at as usize..self.at as usize + self.name.len()
    }
}

impl<'a> Reader<'a> {
    /// Reads ops up to and including the closing brace.
    pub fn body(&mut self, func: FuncId, mut body: Body<'a>) -> Parsed<()> {
        let errors_before = self.errors.len();
        let opened = self.cursor.position();
        while !self.cursor.eat("}") {
            if self.cursor.is_done() || self.errors.len() >= MAX_ERRORS {
                let all_well = self.errors.len() == errors_before;
                self.cursor.seek(self.source.text().len());
                return if all_well { self.cursor.expected("`}`") } else { Ok(()) };
            }
            let (start, mut kind) = (self.cursor.position(), None);
            if let Err(fault) = self.op(func, &mut body, &mut kind) {
                self.recover(start, kind, *fault);
            }
        }
        // After a syntax error, values are missing through no fault of their users.
        if self.errors.len() == errors_before {
            if self.module.func(func).is_external() {
                return Fault::new(self.cursor.since(opened), "a function's body needs an `end`");
            }
            self.resolve(&body);
        }
        Ok(())
    }

    fn op(&mut self, func: FuncId, body: &mut Body<'a>, found: &mut Option<KindId>) -> Parsed<()> {
        let start = self.cursor.position();
        let results = self.result_names(body)?;
        let (name_start, is_generic) = (self.cursor.position(), self.cursor.peek() == b'"');
        let name = self.cursor.name("an op")?;
        let kind = found.insert(self.registry.find(&name).ok_or_else(|| self.unknown_op(&name, name_start))?);
        match is_generic {
            true => body.written.generic(&mut self.cursor, results)?,
            false => body.written.custom(&mut self.cursor, self.registry.kind(*kind), results)?,
        }
        let Some(result_types) = body.written.result_types.iter().copied().collect() else {
            return Fault::new(start..name_start, "it has fewer results than are named here");
        };
        let operands = body.written.operands.iter().zip(&body.written.operand_types);
        let operands = operands
            .map(|(&operand, &ty)| body.resolve(&self.module, operand, ty).unwrap_or(ValueId::UNSET))
            .collect();
        let op = NewOp {
            naming: body.written.name.as_deref().map_or(Naming::Later, Naming::Exact),
            operands,
            results: result_types,
            attrs: std::mem::take(&mut body.written.attrs),
            location: self.cursor.location(start)?,
        };
        let mut next = self.module.value_count() as u32;
        let op = match self.module.add_kind(*kind, func, op) {
            Ok(op) => op,
            Err(duplicate) => {
                self.errors.push(duplicate);
                return Ok(());
            }
        };
        for (index, _) in
            self.module.op(op).operands().iter().enumerate().filter(|(_, value)| **value == ValueId::UNSET)
        {
            body.waiting.push((
                Use { op, operand: index as u32 },
                body.written.operands[index],
                body.written.operand_types[index],
            ));
        }
        for index in 0..body.results.len() {
            let (name, count) = body.results[index];
            body.define(name, ValueId::from_u32(next), count)?;
            next += count;
        }
        Ok(())
    }

    /// Reads `%a, %b:2 =`, and returns the number of results.
    fn result_names(&mut self, body: &mut Body<'a>) -> Parsed<usize> {
        body.results.clear();
        let (start, mut total) = (self.cursor.position(), 0);
        while if body.results.is_empty() { self.cursor.peek() == b'%' } else { self.cursor.eat(",") } {
            let at = self.cursor.position() as u32;
            let name = self.cursor.sigil_name(b'%', "the name of a result")?;
            let count = if self.cursor.eat(":") { self.cursor.count()? } else { 1 };
            body.results.push((ValueRef { name, index: 0, at }, count));
            total += count as usize;
        }
        // A short text can ask for any number of results.
        if self.module.value_count() + total > MAX_RESULTS.max(self.source.text().len()) {
            return Fault::new(
                self.cursor.since(start),
                format!("the file is over the limit of {MAX_RESULTS} values"),
            );
        }
        if !body.results.is_empty() {
            self.cursor.expect("=")?;
        }
        Ok(total)
    }

    fn unknown_op(&self, name: &str, start: usize) -> Box<Fault> {
        let distance =
            |known: &&str| strsim::levenshtein(known, name.strip_prefix("handshake.").unwrap_or(name));
        let nearest = self.registry.kinds().iter().map(|kind| kind.short_name()).min_by_key(distance);
        let advice =
            nearest.filter(|known| distance(known) <= 2).map(|known| format!("; did you mean `{known}`?"));
        let message = format!("unknown op {}{}", quoted(name), advice.unwrap_or_default());
        Box::new(Fault { at: self.cursor.since(start), message })
    }

    /// Reports a broken op by name, and moves on to the next line that starts an op or closes the body.
    fn recover(&mut self, start: usize, kind: Option<KindId>, mut fault: Fault) {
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
        self.errors.push(fault.within(self.source));
        self.cursor.seek(next);
    }

    fn resolve(&mut self, body: &Body<'a>) {
        for &(at, operand, written) in &body.waiting {
            let cause = match body.resolve(&self.module, operand, written) {
                Ok(value) => {
                    self.module.set_operand(at, value);
                    continue;
                }
                Err(Unresolved::Undefined) => "is not defined".to_owned(),
                Err(Unresolved::Only(count)) => format!("has no result #{}: it names {count}", operand.index),
                Err(Unresolved::Types(defined, written)) => {
                    format!("has type {defined}, but is used as {written}")
                }
            };
            let message = format!("{}: `{}` {cause}", self.module.op(at.op).describe(), operand.name);
            self.errors.push(Diagnostic::new(message).at(self.source, operand.span()));
        }
    }
}
