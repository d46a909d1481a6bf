//! The modules that ops instantiate: one for each distinct unit, and the parts that those use.

use std::cell::RefCell;
use std::collections::BTreeMap;

use askama::Template;
use foldhash::HashMap;
use rayon::prelude::*;
use smol_str::{SmolStr, format_smolstr};

use super::header::Header;
use super::{Load, Pin};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::ir::contract::{ADDRESS_PARAM, Class, Frame, Param, Port, PortName, Ports, Unit, WORD_PARAM};
use crate::ir::{Module, Op, OpId, Type};

/// An op's unit, with the parameters of its ports.
pub(super) struct Instance<'a> {
    op: Op<'a>,
    names: Ports<'a>,
    pub unit: Unit,
    has_data: bool,
}

impl<'a> Instance<'a> {
    pub fn of(op: Op<'a>) -> Result<Self, Diagnostic> {
        let (mut unit, names) = (op.unit()?, op.ports());
        let (mut widths, mut has_data) = (0, true);
        let mut add = |name: &'static str, width: u32| {
            if !unit.params[..widths].iter().any(|param| param.0 == name) {
                unit.params.insert(widths, (name, Param::Int(width)));
                widths += 1;
            }
        };
        for (name, ty) in names.typed(op) {
            match (name.port.width, ty.address_width()) {
                (_, Some(address)) => [(ADDRESS_PARAM, address), (WORD_PARAM, ty.width())]
                    .into_iter()
                    .for_each(|(name, width)| add(name, width)),
                (Some(_), _) if ty.width() == 0 => has_data = false,
                (Some(param), _) => add(param, ty.width()),
                (None, _) => {}
            }
        }
        if !has_data {
            unit.name = format_smolstr!("{}_ctl", unit.name);
        }
        Ok(Self { op, names, unit, has_data })
    }

    /// The ports of its module, operands first. A terminator has an output for each operand.
    pub fn ports(&self) -> impl Iterator<Item = (PortName<'a>, Type)> {
        let outputs = if self.op.kind().is_terminator { 0..self.op.operands().len() as u32 } else { 0..0 };
        let output = |number| PortName { port: Port::new("outs", Class::Any), number: Some(number) };
        self.names.typed(self.op).chain(outputs.map(output).zip(self.op.operand_types()))
    }

    fn header(&self, name: &str) -> askama::Result<String> {
        let mut header = Header::new(name, &self.unit.params);
        if self.unit.is_clocked {
            header.clock();
        }
        for (position, (name, ty)) in self.ports().enumerate() {
            let range = |pin: Pin| {
                let param = match (pin.load, ty) {
                    (Load::Flag, _) => None,
                    (Load::Address, _) => Some(ADDRESS_PARAM),
                    (Load::Word, Type::Memory(..)) => Some(WORD_PARAM),
                    (Load::Word, _) => name.port.width,
                };
                param.map_or_else(
                    || if ty.width() > 1 { pin.range(ty) } else { String::new() },
                    |param| format!("[{param}-1:0]"),
                )
            };
            header.value(&name.to_string(), ty, position < self.op.operands().len(), range);
        }
        header.render()
    }
}

/// The text of every module that these ops need, by its full name.
pub(super) fn write_modules(module: &Module, ops: &[OpId], prefix: &str) -> Result<BTreeMap<String, String>> {
    let frame = |name: &str, header, has_data| Frame {
        name: format!("{prefix}{name}"),
        header,
        has_data,
        prefix: prefix.into(),
        parts: RefCell::default(),
    };
    let write = |(name, op): (SmolStr, OpId)| {
        let (op, full_name) = (module.op(op), format!("{prefix}{name}"));
        let instance = Instance::of(op)?;
        let frame = frame(&name, instance.header(&full_name)?, instance.has_data);
        Ok((full_name, (op.kind().write_module)(op, &frame)?, frame.parts.take()))
    };
    let units: Vec<_> = representatives(module, ops)?.into_par_iter().map(write).collect::<Result<_>>()?;
    let (mut modules, mut parts, mut written) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (name, text, uses) in units {
        modules.insert(name, text);
        parts.extend(uses);
    }
    while let Some(part) = parts.pop() {
        if !written.contains(&part.name) {
            let frame = frame(part.name, String::new(), true);
            if modules.insert(frame.name.clone(), (part.write)(&frame)?).is_some() {
                return Err(Error::new(format!("a unit and a part are both called `{}`", part.name)));
            }
            written.push(part.name);
            parts.extend(frame.parts.take());
        }
    }
    Ok(modules)
}

/// The first op of each distinct unit.
fn representatives(module: &Module, ops: &[OpId]) -> Result<Vec<(SmolStr, OpId)>> {
    let survey = |chunk: &[OpId]| {
        let (mut firsts, mut errors) = (HashMap::default(), Vec::new());
        for op in chunk.iter().map(|&op| module.op(op)).filter(|op| op.callee().is_none()) {
            match Instance::of(op) {
                Ok(instance) => _ = firsts.entry((instance.unit.name, op.kind().handle)).or_insert(op.id()),
                Err(error) => errors.push(error),
            }
        }
        (firsts, errors)
    };
    let (chunks, errors): (Vec<_>, Vec<_>) = ops.par_chunks(4096).map(survey).unzip();
    Error::check(errors.into_iter().flatten())?;
    let mut firsts = BTreeMap::new();
    for ((name, _), op) in chunks.into_iter().flatten() {
        let first = module.op(*firsts.entry(name.clone()).or_insert(op));
        if first.kind().handle != module.op(op).kind().handle {
            return Err(module
                .op(op)
                .error(format!("its unit `{name}` has the name of the unit of {}", first.describe()))
                .into());
        }
    }
    Ok(firsts.into_iter().collect())
}
