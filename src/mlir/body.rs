//! Reading a function's ops. Values may be used above their definitions, so they are resolved last.

use std::sync::Arc;

use super::cursor::Cursor;
use super::op::ValueRef;
use super::statement::{Operand, Statement, Statements};
use crate::diagnostic::{Diagnostic, Parsed, Source, fault};
use crate::ir::{FuncId, Module, NameTable, Naming, NewOp, Registry, Type, Use, ValueId};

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

/// The names of one function's values.
pub(super) struct Body {
    /// The first value and the number of values under each name.
    values: NameTable<(ValueId, u32)>,
}

/// An operand that could not be resolved when it was read, with the type written for it.
type Waiting<'a> = (Use, ValueRef<'a>, Option<Type>);

impl Body {
    /// With room for the values of the function that `text` starts in.
    pub fn new(text: &str) -> Self {
        let length = memchr::memmem::find(text.as_bytes(), b"handshake.func").unwrap_or(text.len());
        Self { values: NameTable::with_capacity(length / BYTES_PER_OP) }
    }

    pub fn define(&mut self, name: ValueRef<'_>, first: ValueId, count: u32) -> Parsed<()> {
        let claimed = self.values.claim(name.name, (first, count));
        claimed.map(drop).or_else(|_| fault(name.span(), defined_twice(name.name)))
    }

    /// Gives each result the id that it will get, counting from `next`, and looks the operands up.
    /// Short loops let the processor wait for several misses of its cache at once.
    fn look_up(&mut self, batch: &mut [Statement<'_>], next: &mut u32) {
        for statement in batch.iter_mut() {
            let mut first = *next;
            for &(name, count) in &statement.results {
                let is_new = self.define(name, ValueId::from_u32(first), count).is_ok();
                statement.redefines = statement.redefines.or((!is_new).then_some(name.name));
                first += count;
            }
            *next += statement.result_types.len() as u32;
        }
        for operand in batch.iter_mut().flat_map(|statement| &mut statement.operands) {
            operand.value = self.find(operand.name).unwrap_or(ValueId::UNSET);
        }
    }

    fn find(&self, operand: ValueRef<'_>) -> Result<ValueId, Unresolved> {
        let (first, count) = self.values.get(operand.name).ok_or(Unresolved::Undefined)?;
        match operand.index < count {
            true => Ok(ValueId::from_u32(first.as_u32() + operand.index)),
            false => Err(Unresolved::Only(count)),
        }
    }
}

fn defined_twice(name: &str) -> String {
    format!("`{name}` is defined twice")
}

fn add<'a>(
    module: &mut Module,
    func: FuncId,
    statement: Statement<'a>,
    waiting: &mut Vec<Waiting<'a>>,
) -> Result<(), Diagnostic> {
    let Statement { kind, name, redefines, result_types: results, operands, attrs, location, block, .. } =
        statement;
    let known = |&Operand { value, written, .. }: &Operand<'_>| {
        let is_there = (value.as_u32() as usize) < module.value_count();
        if is_there && written.is_none_or(|written| written == module.ty(value)) {
            value
        } else {
            ValueId::UNSET
        }
    };
    let naming = name.as_deref().map_or(Naming::Later, Naming::Exact);
    let new =
        NewOp { naming, operands: operands.iter().map(known).collect(), results, attrs, location, block };
    let op = module.add_kind(kind, func, new)?;
    for ((operand, &value), read) in (0..).zip(module.op(op).operands()).zip(&operands) {
        waiting.extend((value == ValueId::UNSET).then_some((Use { op, operand }, read.name, read.written)));
    }
    redefines.map_or(Ok(()), |name| Err(module.op(op).error(defined_twice(name))))
}

enum Unresolved {
    Undefined,
    Only(u32),
}

impl ValueRef<'_> {
    fn span(self) -> std::ops::Range<usize> {
        self.at as usize..self.at as usize + self.name.len()
    }
}

impl<'a> Reader<'a> {
    /// Reads ops up to and including the closing brace. One batch is read while the one before joins the module.
    pub fn body(&mut self, func: FuncId, mut body: Body) -> Parsed<()> {
        let (errors_before, opened) = (self.errors.len(), self.cursor.position());
        let Self { cursor, source, registry, module, errors } = self;
        let mut text = Statements {
            cursor,
            source,
            registry,
            values: module.value_count(),
            written: Default::default(),
            batch: Vec::new(),
            errors: Vec::new(),
        };
        let (mut read, mut waiting, mut next) = (Vec::new(), Vec::new(), module.value_count() as u32);
        let mut add_all = |batch: &mut Vec<Statement<'a>>, errors: &mut Vec<_>| {
            body.look_up(batch, &mut next);
            errors.extend(
                batch.drain(..).filter_map(|statement| add(module, func, statement, &mut waiting).err()),
            );
        };
        text.fill(BATCH);
        loop {
            errors.append(&mut text.errors);
            std::mem::swap(&mut read, &mut text.batch);
            if text.is_at_end() || errors.len() >= MAX_ERRORS {
                break add_all(&mut read, errors);
            }
            rayon::join(|| text.fill(BATCH), || add_all(&mut read, errors));
        }
        let is_closed = self.cursor.eat("}");
        // After an error, values and braces are missing through no fault of their own.
        if self.errors.len() > errors_before {
            if !is_closed || self.errors.len() >= MAX_ERRORS {
                self.cursor.seek(self.source.text().len());
            }
        } else if !is_closed {
            return self.cursor.expected("`}`");
        } else if self.module.func(func).is_external() {
            return fault(self.cursor.since(opened), "a function's body needs an `end`");
        } else {
            self.resolve(&body, waiting);
        }
        Ok(())
    }

    fn resolve(&mut self, body: &Body, waiting: Vec<Waiting<'a>>) {
        for (at, operand, written) in waiting {
            let cause = match body.find(operand).map(|value| (value, self.module.ty(value))) {
                Ok((value, defined)) => match written.filter(|&written| written != defined) {
                    Some(written) => format!("has type {defined}, but is used as {written}"),
                    None => {
                        self.module.set_operand(at, value);
                        continue;
                    }
                },
                Err(Unresolved::Undefined) => "is not defined".to_owned(),
                Err(Unresolved::Only(count)) => format!("has no result #{}: it names {count}", operand.index),
            };
            let message = format!("{}: `{}` {cause}", self.module.op(at.op).describe(), operand.name);
            self.errors.push(Diagnostic::new(message).at(self.source, operand.span()));
        }
    }
}
