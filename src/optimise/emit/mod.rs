//! From a scheduled program to ops of the `sync` dialect.
//!
//! Wires are asked for by what they mean. Each is built once, when it is first wanted, so nothing is built that
//! nothing reads.

mod loops;
mod shell;
mod strobes;
mod values;

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use super::Plan;
use super::analysis::Flow;
use super::program::{EdgeId, Id, Program};
use super::schedule::{Pace, Schedule};
use crate::diagnostic::Result;
use crate::dialect::steering::ConstantOp;
use crate::dialect::sync::LiteralOp;
use crate::frontend::cfg::{ArrayId, BlockId, Cfg, Label};
use crate::frontend::circuit::Circuit;
use crate::ir::contract::OpDef;
use crate::ir::{Attr, Bits, IBig, Module, OpId, Registry, Scalar, Type, Use, ValueId};
use crate::passes::PERIOD;

/// What a wire means.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wire {
    /// One that is there already.
    Built(ValueId),
    /// High so many cycles after a block starts.
    Block(BlockId, i32),
    /// High so many cycles after an edge is taken.
    Edge(EdgeId, i32),
    /// High in the last cycle of a call.
    Done,
    /// High when an access uses its port.
    Enable(Id),
    /// A node's value, straight from its logic.
    Fresh(Id),
    /// A node's value, from the register that holds it from this cycle of its source's block.
    Held(Id, i32),
    /// The word that an array has just read.
    Word(ArrayId),
}

/// An op to add.
struct Part<'a> {
    name: &'a str,
    label: Label,
    operands: Vec<Wire>,
    results: Vec<Type>,
    attrs: Vec<(&'static str, Attr)>,
}

impl<'a> Part<'a> {
    fn new<T: OpDef>(label: Label, operands: impl IntoIterator<Item = Wire>, result: Type) -> Self {
        Self::named(T::NAME, label, operands, result)
    }

    fn named(name: &'a str, label: Label, operands: impl IntoIterator<Item = Wire>, result: Type) -> Self {
        Self {
            name,
            label,
            operands: operands.into_iter().collect(),
            results: vec![result],
            attrs: Vec::new(),
        }
    }

    fn count(mut self, key: &'static str, count: i64) -> Self {
        self.attrs.extend((count > 0).then(|| (key, Attr::int(count as u64))));
        self
    }

    fn flag(mut self, key: &'static str, is_set: bool) -> Self {
        self.attrs.extend(is_set.then_some((key, Attr::Unit)));
        self
    }

    fn and_result(mut self, result: Option<Type>) -> Self {
        self.results.extend(result);
        self
    }
}

struct Emitter<'a> {
    program: &'a Program,
    flow: &'a Flow,
    schedule: &'a Schedule,
    circuit: Circuit<'a>,
    built: HashMap<Wire, ValueId>,
    /// Operands that are yet to be connected.
    open: VecDeque<(Use, Wire)>,
}

/// The function as a valid module, with no fanouts yet.
pub fn emit(cfg: &Cfg, plan: &Plan, paces: &[Pace], registry: &Arc<Registry>) -> Result<Module> {
    let Plan { program, flow, schedule } = plan;
    let circuit = Circuit::new(cfg, registry)?;
    let mut emitter =
        Emitter { program, flow, schedule, circuit, built: HashMap::default(), open: VecDeque::new() };
    let outputs = emitter.shell()?;
    // The instructions go first, so that they keep their names and their order.
    for &id in flow.nodes.iter().filter(|&&id| schedule.slots[id].is_some()) {
        emitter.wire(emitter.own(id), None)?;
    }
    // When a call is done depends on which strobes there are.
    let (done, others) = emitter.open.drain(..).partition(|open| open.1 == Wire::Done);
    emitter.connect(others)?;
    let last = emitter.last_strobe();
    emitter.connect(done.into_iter().map(|(at, _)| (at, last)).collect())?;
    paces.iter().for_each(|pace| emitter.describe_loop(pace));
    emitter.enter(program.exit);
    let Circuit { module, func, .. } = &mut emitter.circuit;
    module.func_mut(*func).attrs.set(PERIOD, Attr::float(schedule.period));
    emitter.circuit.close(outputs)
}

impl Emitter<'_> {
    fn add(&mut self, part: Part<'_>) -> Result<OpId> {
        let kind = self.circuit.module.registry().require(part.name)?;
        let op = self.circuit.new_op(&part.label, part.operands.iter().map(|_| ValueId::UNSET), part.results);
        let op = part.attrs.into_iter().fold(op, |op, (key, value)| op.attr(key, value));
        let op = self.circuit.module.add_kind(kind, self.circuit.func, op)?;
        self.open.extend((0..).zip(part.operands).map(|(operand, wire)| (Use { op, operand }, wire)));
        Ok(op)
    }

    /// Connects these operands, and those of every op that is built for them.
    fn connect(&mut self, open: VecDeque<(Use, Wire)>) -> Result<()> {
        self.open = open;
        while let Some((at, wire)) = self.open.pop_front() {
            let value = self.wire(wire, Some(at.op))?;
            self.circuit.module.set_operand(at, value);
        }
        Ok(())
    }

    fn result(&self, op: OpId, position: usize) -> ValueId {
        self.circuit.module.op(op).result(position)
    }

    fn value(&mut self, part: Part<'_>) -> Result<ValueId> {
        self.add(part).map(|op| self.result(op, 0))
    }

    fn wire(&mut self, wire: Wire, reader: Option<OpId>) -> Result<ValueId> {
        let wire = self.plainest(wire);
        if let Some(&value) = self.built.get(&wire) {
            return Ok(value);
        }
        let value = match wire {
            Wire::Built(value) => value,
            Wire::Fresh(id) if self.is_constant(id) => return self.literal(id, reader),
            Wire::Fresh(id) => self.logic(id)?,
            Wire::Held(id, cycle) => self.register(id, cycle)?,
            _ => self.strobe(wire)?,
        };
        self.built.insert(wire, value);
        Ok(value)
    }

    /// Each reader has a constant of its own, which its core can take as a parameter.
    fn literal(&mut self, id: Id, reader: Option<OpId>) -> Result<ValueId> {
        let ty: Scalar = self.program[id].ty;
        let bits = Bits::wrap(IBig::from(self.program.value(id).unwrap_or(0)), ty.width());
        let reader = reader.map(|reader| self.circuit.module.op(reader));
        let label = reader.map(|op| Label { name: op.label().into(), location: op.location().clone() });
        let mut part = Part::new::<LiteralOp>(label.unwrap_or_default().with("constant"), [], Type::Raw(ty));
        part.attrs.push((ConstantOp::VALUE, Attr::Number(bits, ty)));
        self.value(part)
    }

    /// The ops that are added next belong to this block.
    fn enter(&mut self, block: BlockId) {
        self.circuit.block = Some(self.flow.rank(block) as u32);
    }
}
