//! Reading a function's ops. Values may be used above their definitions, so they are resolved last.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use super::cursor::{Cursor, Fault, Parsed};
use super::op::ValueRef;
use super::statement::{Statement, Statements};
use crate::diagnostic::{Diagnostic, Source};
use crate::ir::{FuncId, Module, Naming, NewOp, Registry, Type, Use, ValueId};

/// The usual length of an op's text, to size tables by.
pub(super) const BYTES_PER_OP: usize = 110;
/// Ops read at a time.
const BATCH: usize = 2048;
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

    fn add_all(
        &mut self,
        module: &mut Module,
        func: FuncId,
        batch: &mut Vec<Statement<'a>>,
        errors: &mut Vec<Diagnostic>,
    ) {
        errors.extend(batch.drain(..).filter_map(|statement| self.add(module, func, statement).err()));
    }

    fn add(&mut self, module: &mut Module, func: FuncId, statement: Statement<'a>) -> Result<(), Diagnostic> {
        let Statement { kind, name, results, result_types, operands, attrs, location } = statement;
        let resolved =
            operands.iter().map(|&(operand, ty)| self.resolve(module, operand, ty).unwrap_or(ValueId::UNSET));
        let naming = name.as_deref().map_or(Naming::Later, Naming::Exact);
        let mut next = module.value_count() as u32;
        let op = module.add_kind(
            kind,
            func,
            NewOp { naming, operands: resolved.collect(), results: result_types, attrs, location },
        )?;
        for ((operand, &value), &(name, ty)) in (0..).zip(module.op(op).operands()).zip(&operands) {
            if value == ValueId::UNSET {
                self.waiting.push((Use { op, operand }, name, ty));
            }
        }
        for (name, count) in results {
            self.define(name, ValueId::from_u32(next), count)
                .map_err(|fault| module.op(op).error(fault.message))?;
            next += count;
        }
        Ok(())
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
    /// Reads ops up to and including the closing brace. One batch is read while the one before joins the module.
    pub fn body(&mut self, func: FuncId, mut body: Body<'a>) -> Parsed<()> {
        let (errors_before, opened) = (self.errors.len(), self.cursor.position());
        let Self { cursor, source, registry, module, errors } = self;
        let mut text = Statements {
            cursor,
            source,
            registry,
            values: module.value_count(),
            written: Default::default(),
        };
        let (mut read, mut reading, mut misread) = (Vec::new(), Vec::new(), Vec::new());
        text.fill(&mut read, BATCH, errors);
        if !text.is_at_end() {
            let rest = text.cursor.rest();
            let length = memchr::memmem::find(rest.as_bytes(), b"handshake.func").unwrap_or(rest.len());
            body.values.reserve(length / BYTES_PER_OP);
        }
        while !text.is_at_end() && errors.len() < MAX_ERRORS {
            rayon::join(
                || text.fill(&mut reading, BATCH, &mut misread),
                || body.add_all(module, func, &mut read, errors),
            );
            errors.append(&mut misread);
            std::mem::swap(&mut read, &mut reading);
        }
        body.add_all(module, func, &mut read, errors);
        let is_closed = self.cursor.eat("}");
        // After an error, values and braces are missing through no fault of their own.
        if self.errors.len() > errors_before {
            if !is_closed || self.errors.len() >= MAX_ERRORS {
                self.cursor.seek(self.source.text().len());
            }
        } else if !is_closed {
            return self.cursor.expected("`}`");
        } else if self.module.func(func).is_external() {
            return Fault::new(self.cursor.since(opened), "a function's body needs an `end`");
        } else {
            self.resolve(&body);
        }
        Ok(())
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
