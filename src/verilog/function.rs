//! The module of one function: its wires, and an instance for each op.

use std::io::{self, Write};

use askama::Template;

use super::header::Header;
use super::units::Instance;
use super::{Pin, Rtl, external, ident};
use crate::ir::contract::Param;
use crate::ir::{FuncId, Op, OpId, Type, ValueId};
use crate::parallel;

#[derive(Template)]
#[template(path = "design/function.sv")]
struct Opening<'a> {
    name: String,
    header: Header<'a>,
}

#[derive(Template)]
#[template(path = "design/wires.sv")]
struct Wires<'a> {
    name: &'a str,
    ty: Type,
}

#[derive(Template)]
#[template(path = "design/idle_memory.sv")]
struct IdleMemory<'a> {
    name: &'a str,
}

/// One value on one port. `number` follows `port`.
pub(super) struct Connection<'a> {
    pub port: &'a str,
    pub number: Option<u32>,
    pub wire: &'a str,
    pub pins: &'static [Pin],
}

#[derive(Template)]
#[template(path = "design/instance.sv")]
pub(super) struct Instantiation<'a> {
    pub comment: String,
    /// The module's name, in two parts.
    pub module: [&'a str; 2],
    pub params: &'a [(&'static str, Param)],
    pub name: &'a str,
    pub is_clocked: bool,
    pub connections: Vec<Connection<'a>>,
}

impl Rtl<'_> {
    pub(super) fn write_function(&self, func: FuncId, out: &mut dyn Write) -> io::Result<()> {
        let module = self.netlist.module();
        let name = ident::comment(module.func(func).name());
        Opening { name, header: self.function_header(func) }.write_into(out)?;
        let ops: Vec<_> = module.ops_in_order(func).collect();
        // Rendering into a string cannot fail, and every unit was checked when the design was made.
        parallel::write_all(out, &ops, |&op, text| {
            for value in module.op(op).results() {
                Wires { name: self.names.wire(value), ty: module.ty(value) }
                    .render_into(text)
                    .expect("wires render");
            }
        })?;
        for memory in self.idle_memories(func, &ops) {
            IdleMemory { name: self.names.wire(memory) }.write_into(out)?;
        }
        parallel::write_all(out, &ops, |&op, text| {
            self.instantiate(module.op(op), text).expect("units render")
        })?;
        out.write_all(b"\nendmodule\n")
    }

    /// Dynamatic's ports, in its order.
    fn function_header(&self, func: FuncId) -> Header<'_> {
        let (module, interface) = (self.netlist.module(), self.names.interface(func));
        let mut header = Header::new(&interface.module, &[]);
        let arguments = module.func(func).arguments().iter().map(|argument| module.ty(argument.value));
        for (name, ty) in interface.arguments.iter().zip(arguments) {
            header.value(name, ty, true, |pin| pin.range(ty));
        }
        header.clock();
        for (name, result) in interface.results.iter().zip(&module.func(func).results) {
            header.value(name, result.ty, false, |pin| pin.range(result.ty));
        }
        header.inputs_first();
        header
    }

    /// The memories that no op uses.
    fn idle_memories(&self, func: FuncId, ops: &[OpId]) -> impl Iterator<Item = ValueId> {
        let module = self.netlist.module();
        let is_memory = |value: &ValueId| module.ty(*value).words().is_some();
        let ops = || ops.iter().map(|&op| module.op(op));
        let used: foldhash::HashSet<_> = ops().flat_map(Op::operands).copied().filter(is_memory).collect();
        let arguments = module.func(func).arguments().iter().map(|argument| argument.value);
        let idle: Vec<_> = arguments
            .chain(ops().flat_map(Op::results))
            .filter(|value| is_memory(value) && !used.contains(value))
            .collect();
        idle.into_iter()
    }

    fn instantiate(&self, op: Op<'_>, text: &mut String) -> crate::diagnostic::Result<()> {
        let outputs =
            if op.kind().is_terminator { &self.names.interface(op.func()).results[..] } else { &[] };
        let wires = op.operands().iter().copied().chain(op.results()).map(|value| self.names.wire(value));
        self.write_instance(op, wires.chain(outputs.iter().map(String::as_str)), text)
    }

    /// Appends an op's instance, with its operands and then its results on these wires.
    pub fn write_instance<'w>(
        &'w self,
        op: Op<'w>,
        wires: impl Iterator<Item = &'w str>,
        text: &mut String,
    ) -> crate::diagnostic::Result<()> {
        let (name, comment) = (self.names.instance(op.id()), self.comment(op));
        if external::is_external(op) {
            let mut instance = external::Instantiation::of(op, wires).map_err(|cause| op.error(cause))?;
            (instance.name, instance.comment) = (name, comment);
            return Ok(instance.render_into(text)?);
        } else if let Some(callee) = op.callee() {
            let interface = self.names.interface(callee);
            let ports = interface
                .arguments
                .iter()
                .chain(&interface.results)
                .zip(op.operand_types().chain(op.result_types()));
            let connections = ports.zip(wires).map(|((port, ty), wire)| Connection {
                port,
                number: None,
                wire,
                pins: Pin::of(ty),
            });
            let module = [&interface.module, ""];
            return Ok(Instantiation {
                comment,
                module,
                params: &[],
                name,
                is_clocked: true,
                connections: connections.collect(),
            }
            .render_into(text)?);
        }
        let instance = Instance::of(op)?;
        let (unit, mut connections) =
            (&instance.unit, Vec::with_capacity(op.operands().len() + op.results().len()));
        connections.extend(instance.ports().zip(wires).map(|((name, ty), wire)| Connection {
            port: name.port.name,
            number: name.number,
            wire,
            pins: Pin::of(ty),
        }));
        let (module, is_clocked) = ([&self.names.prefix, unit.name.as_str()], unit.is_clocked);
        Ok(Instantiation { comment, module, params: &unit.params, name, is_clocked, connections }
            .render_into(text)?)
    }

    /// What the instance does not say: the op's name if that was mapped, and its place in the program.
    fn comment(&self, op: Op<'_>) -> String {
        let renamed = (self.names.instance(op.id()) != op.label())
            .then(|| format!("op {}", ident::comment(op.label())));
        let origin = op
            .location()
            .origin
            .as_ref()
            .map(|origin| format!("from {}", ident::comment(&origin.to_string())));
        renamed
            .into_iter()
            .chain(origin)
            .reduce(|first, second| format!("{first} {second}"))
            .unwrap_or_default()
    }
}
