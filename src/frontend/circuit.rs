//! A Handshake function under construction, with the ports that a graph's function has.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
use smol_str::{SmolStr, format_smolstr};

use crate::diagnostic::Result;
use crate::dialect::steering::ConstantOp;
use crate::dialect::structure::EndOp;
use crate::frontend::cfg::{Arith, ArrayId, Cfg, Input, Label, Value};
use crate::ir::contract::OpDef;
use crate::ir::{
    self, Attr, Bits, Func, FuncId, FuncResult, Module, Naming, NewOp, Op, Registry, Scalar, Type, ValueId,
};

/// The channels of an array that lives outside.
#[derive(Clone, Copy)]
pub(super) struct Lent {
    pub memory: ValueId,
    pub start: ValueId,
    /// Until an interface takes `start`, it goes straight out again.
    pub end: ValueId,
}

/// The function, and what every lowering does to it.
pub struct Circuit<'a> {
    /// The graph that it is made from.
    pub cfg: &'a Cfg,
    /// The module that holds it.
    pub module: Module,
    /// The function.
    pub func: FuncId,
    /// The token that starts a call.
    pub start: ValueId,
    /// The `handshake.bb` of the ops that are added next.
    pub block: Option<u32>,
    scalars: HashMap<Value, ValueId>,
    pub(super) lent: SecondaryMap<ArrayId, Option<Lent>>,
    /// Says of each array inside that its stores are done.
    pub(super) settled: Vec<ValueId>,
}

impl<'a> Circuit<'a> {
    /// A function with the graph's inputs, an `<array>_start` for each array among them, and `start`.
    pub fn new(cfg: &'a Cfg, registry: &Arc<Registry>) -> Result<Self> {
        let mut module = Module::with_capacity(registry.clone(), 2 * cfg.nodes.len());
        module.source = cfg.source.clone();
        let func = module.add_func(&cfg.label.name, cfg.label.location.clone())?;
        if !cfg.unsigned.is_empty() {
            let names = cfg.unsigned.iter().cloned().map(Attr::String).collect();
            module.func_mut(func).attrs.set(Func::UNSIGNED, Attr::Array(names));
        }
        let mut add = |label: &Label, ty| {
            let argument = module.add_argument(func, label.name.clone(), ty);
            argument.location = label.location.clone();
            argument.value
        };
        let (mut scalars, mut memories, mut lent) = (HashMap::default(), Vec::new(), SecondaryMap::new());
        for &input in &cfg.inputs {
            match input {
                Input::Scalar(value) => {
                    _ = scalars.insert(value, add(&cfg[value].label, Type::channel(cfg[value].ty)))
                }
                Input::Array(id) => {
                    memories.push((id, add(&cfg[id].label, Type::Memory(cfg[id].words, cfg[id].word))))
                }
            }
        }
        for (id, memory) in memories {
            let start = add(&own_port(cfg, format_smolstr!("{}_start", cfg[id].label.name)), Type::CONTROL);
            lent[id] = Some(Lent { memory, start, end: start });
        }
        let start = add(&own_port(cfg, "start".into()), Type::CONTROL);
        Ok(Self { cfg, module, func, start, block: None, scalars, lent, settled: Vec::new() })
    }

    /// The channel of a scalar input.
    pub fn scalar(&self, param: Value) -> ValueId {
        self.scalars[&param]
    }

    /// An op to add, with this label and the current block.
    pub fn new_op<'l>(
        &self,
        label: &'l Label,
        operands: impl IntoIterator<Item = ValueId>,
        results: impl IntoIterator<Item = Type>,
    ) -> NewOp<'l> {
        let naming = if label.name.is_empty() { Naming::Later } else { Naming::Stem(&label.name) };
        NewOp { naming, location: label.location.clone(), block: self.block, ..NewOp::new(operands, results) }
    }

    /// Adds a `T`.
    pub fn push<T: OpDef>(&mut self, op: NewOp<'_>) -> Result<Op<'_>> {
        let added: T = self.module.add(self.func, op)?;
        Ok(self.module.op(added.id()))
    }

    /// Adds a `T` that needs no attribute.
    pub fn add<T: OpDef>(
        &mut self,
        label: &Label,
        operands: impl IntoIterator<Item = ValueId>,
        results: impl IntoIterator<Item = Type>,
    ) -> Result<Op<'_>> {
        self.push::<T>(self.new_op(label, operands, results))
    }

    /// Adds an arithmetic op.
    pub fn arith(
        &mut self,
        label: &Label,
        op: Arith,
        operands: impl IntoIterator<Item = ValueId>,
        ty: Scalar,
    ) -> Result<ValueId> {
        let new = self.new_op(label, operands, [Type::channel(ty)]);
        let id = op.add(&mut self.module, self.func, new)?;
        Ok(self.module.op(id).result(0))
    }

    /// Adds a constant that comes once for each token of `trigger`.
    pub fn constant(&mut self, label: &Label, trigger: ValueId, bits: Bits, ty: Scalar) -> Result<ValueId> {
        let op = self
            .new_op(label, [trigger], [Type::channel(ty)])
            .attr(ConstantOp::VALUE, Attr::Number(bits, ty));
        Ok(self.push::<ConstantOp>(op)?.result(0))
    }

    /// The arrays that live outside, in the order of their ports.
    pub fn lent_arrays(&self) -> impl Iterator<Item = ArrayId> + use<'a> {
        self.cfg.inputs.iter().filter_map(|input| if let Input::Array(id) = *input { Some(id) } else { None })
    }

    /// An array's memory: its argument, or else a new `ram`.
    pub fn memory(&mut self, id: ArrayId) -> Result<ValueId> {
        self.lent[id].map_or_else(|| self.ram(id), |lent| Ok(lent.memory))
    }

    /// The names and types of the results: `out0` and so on, an `<array>_end` for each array outside, and `end`.
    pub fn results(&self) -> impl Iterator<Item = (SmolStr, Type)> {
        let data =
            self.cfg.results.iter().zip(0..).map(|(&ty, at)| (format_smolstr!("out{at}"), Type::channel(ty)));
        let ends = self.lent_arrays().map(|id| format_smolstr!("{}_end", self.cfg[id].label.name));
        let all = data.chain(ends.chain(["end".into()]).map(|name| (name, Type::CONTROL)));
        all.map(|(name, ty)| (own_port(self.cfg, name).name, ty))
    }

    /// Drives the results, and verifies.
    pub fn close(mut self, outputs: Vec<ValueId>) -> Result<Module> {
        self.module.func_mut(self.func).results =
            self.results().map(|(name, ty)| FuncResult { name, ty }).collect();
        self.add::<EndOp>(&self.cfg.label.with("return"), outputs, [])?;
        ir::verify(&self.module)?;
        Ok(self.module)
    }
}

/// A port of the protocol's. Where one of the user's inputs has its name, it gets a `_` at its end.
fn own_port(cfg: &Cfg, mut name: SmolStr) -> Label {
    let named = |input: &Input| match *input {
        Input::Scalar(value) => &cfg[value].label.name,
        Input::Array(array) => &cfg[array].label.name,
    };
    while cfg.inputs.iter().map(named).any(|taken| *taken == name) {
        name = format_smolstr!("{name}_");
    }
    Label { name, location: cfg.label.location.clone() }
}
