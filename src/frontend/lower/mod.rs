//! The plain lowering to Handshake, which is right for every graph.
//!
//! One control token walks the blocks. Every live value walks with it: through a `mux` where paths meet, and a
//! `cond_br` where they part.

mod liveness;
mod memory;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
pub use memory::{Group, Port};
use smol_str::format_smolstr;

use super::analysis::Analysis;
use super::cfg::{BlockId, Cfg, Edge, Exit, Kind, Label, Value};
use super::circuit::Circuit;
use super::tidy;
use crate::diagnostic::Result;
use crate::dialect::steering::{BrOp, CondBrOp, ControlMergeOp, JoinOp, MuxOp, SelectOp, SourceOp};
use crate::ir::{Module, Op, Registry, Type, Use, ValueId, index_width};

/// The function as a valid module with no forks, sinks or buffers.
pub fn dynamic(mut cfg: Cfg, registry: &Arc<Registry>) -> Result<Module> {
    tidy::single_return(&mut cfg)?;
    let analysis = Analysis::new(&cfg);
    let mut lowering = Lowering {
        cfg: &cfg,
        live: liveness::live_in(&analysis)?,
        circuit: Circuit::new(&cfg, registry)?,
        analysis: &analysis,
        arrivals: HashMap::default(),
        merges: Vec::new(),
        controls: SecondaryMap::with_default(ValueId::UNSET),
        channels: HashMap::default(),
        ports: Vec::new(),
        results: Vec::new(),
    };
    let mut last = Cfg::ENTRY;
    for &block in &analysis.dominators.order {
        lowering.block(block)?;
        last = if matches!(cfg[block].exit, Exit::Return(_)) { block } else { last };
    }
    lowering.finish(last)
}

struct Lowering<'a> {
    cfg: &'a Cfg,
    analysis: &'a Analysis<'a>,
    /// The values that each block needs from before it, its parameters apart.
    live: SecondaryMap<BlockId, Vec<Value>>,
    circuit: Circuit<'a>,
    /// What each edge carries: control, the arguments, and the live values.
    arrivals: HashMap<(BlockId, usize), Vec<ValueId>>,
    /// Each operand of a merge or mux, with its edge and its position in what that carries.
    merges: Vec<(Use, (BlockId, usize), usize)>,
    controls: SecondaryMap<BlockId, ValueId>,
    /// The channel of each value in the block being lowered.
    channels: HashMap<Value, ValueId>,
    /// Each access with its block and its op, in program order.
    ports: Vec<(Value, BlockId, Port)>,
    results: Vec<ValueId>,
}

impl Lowering<'_> {
    fn block(&mut self, block: BlockId) -> Result<()> {
        self.circuit.block = Some(self.analysis.dominators.rank(block));
        let values: Vec<_> = self.cfg[block].params.iter().chain(&self.live[block]).copied().collect();
        let entered = match self.analysis.dominators.predecessors[block][..] {
            [] => [self.circuit.start]
                .into_iter()
                .chain(values.iter().map(|&v| self.circuit.scalar(v)))
                .collect(),
            [only] => self.arrivals[&only].clone(),
            _ => self.merge(block, &values)?,
        };
        self.controls[block] = entered[0];
        self.channels = values.into_iter().zip(entered[1..].iter().copied()).collect();
        for &value in &self.cfg[block].body {
            self.instruction(block, value)?;
        }
        self.exit(block)
    }

    /// What a block calls an op that steers a value, or else its control.
    fn steering(&self, block: BlockId, value: Option<Value>, role: &str) -> Label {
        let Label { name, location } = &self.cfg[block].label;
        let name = match value.map(|value| self.cfg.variable(value)) {
            Some(variable) if variable.starts_with(&format!("{name}_")) => {
                format_smolstr!("{variable}_{role}")
            }
            Some(variable) => format_smolstr!("{name}_{variable}_{role}"),
            None => format_smolstr!("{name}_{role}"),
        };
        Label { name, location: location.clone() }
    }

    fn merge(&mut self, block: BlockId, values: &[Value]) -> Result<Vec<ValueId>> {
        let edges = &self.analysis.dominators.predecessors[block];
        let (unset, index) = (vec![ValueId::UNSET; edges.len()], Type::int(index_width(edges.len())));
        let label = self.steering(block, None, "merge");
        let merge = self.circuit.add::<ControlMergeOp>(&label, unset.clone(), [Type::CONTROL, index])?;
        let (mut ops, index) = (vec![(merge.id(), 0)], merge.result(1));
        for &value in values {
            let (label, ty) = (self.steering(block, Some(value), "mux"), Type::channel(self.cfg[value].ty));
            ops.push((
                self.circuit.add::<MuxOp>(&label, [index].iter().chain(&unset).copied(), [ty])?.id(),
                1,
            ));
        }
        for (position, &(op, first)) in ops.iter().enumerate() {
            let operands = edges.iter().zip(first..);
            self.merges.extend(operands.map(|(&edge, operand)| (Use { op, operand }, edge, position)));
        }
        Ok(ops.into_iter().map(|(op, _)| self.circuit.module.op(op).result(0)).collect())
    }

    /// A value's channel. A constant comes once for each run of the block or, if its user waits for
    /// something else, whenever it is wanted.
    fn channel(&mut self, block: BlockId, value: Value, user: &Label, is_free: bool) -> Result<ValueId> {
        let Some(bits) = self.cfg.bits(value) else { return Ok(self.channels[&value]) };
        let trigger = match is_free {
            true => self.circuit.add::<SourceOp>(&user.with("source"), [], [Type::CONTROL])?.result(0),
            false => self.controls[block],
        };
        self.circuit.constant(&user.with("constant"), trigger, bits.clone(), self.cfg[value].ty)
    }

    fn instruction(&mut self, block: BlockId, value: Value) -> Result<()> {
        let node = &self.cfg[value];
        let is_variable = |&operand: &Value| self.cfg.bits(operand).is_none();
        let is_free = match node.kind {
            Kind::Binary(_, operands) => operands.iter().any(is_variable),
            Kind::Select([condition, ..]) => is_variable(&condition),
            _ => false,
        };
        let operands = node.kind.operands().iter();
        let operands: Vec<_> = operands
            .map(|&operand| self.channel(block, operand, &node.label, is_free))
            .collect::<Result<_>>()?;
        let result = match node.kind {
            Kind::Unary(op, _) | Kind::Binary(op, _) => {
                self.circuit.arith(&node.label, op, operands, node.ty)?
            }
            Kind::Load(array, _) | Kind::Store(array, _) => {
                let port = self.circuit.access(&node.label, array, operands[0], operands.get(1).copied())?;
                self.ports.push((value, block, port));
                self.circuit.module.op(port.op).result(1)
            }
            _ => self.circuit.add::<SelectOp>(&node.label, operands, [Type::channel(node.ty)])?.result(0),
        };
        self.channels.insert(value, result);
        Ok(())
    }

    /// The values that an edge carries, each with the value whose name it takes.
    fn carried(&self, edge: &Edge) -> Vec<(Value, Value)> {
        let arguments = edge.arguments.iter().copied().zip(self.cfg[edge.to].params.iter().copied());
        arguments.chain(self.live[edge.to].iter().map(|&value| (value, value))).collect()
    }

    fn exit(&mut self, block: BlockId) -> Result<()> {
        let (exit, control, label) = (&self.cfg[block].exit, self.controls[block], &self.cfg[block].label);
        let own = exit.own_operands().iter().map(|&value| self.channel(block, value, label, false));
        let own: Vec<_> = own.collect::<Result<_>>()?;
        let condition = match exit {
            Exit::Return(_) => {
                self.results = own;
                return Ok(());
            }
            _ => own.first().copied(),
        };
        let label = self.steering(block, None, "branch");
        // Even a jump has an op, so that no two blocks share a fork of the control token.
        let controls = match condition {
            Some(condition) => self.branch(&label, condition, control)?,
            None => [self.circuit.add::<BrOp>(&label, [control], [Type::CONTROL])?.result(0); 2],
        };
        let mut steered = HashMap::<Value, [ValueId; 2]>::default();
        for (position, edge) in exit.edges().iter().enumerate() {
            let mut arrivals = vec![controls[position]];
            for (value, namesake) in self.carried(edge) {
                if let Entry::Vacant(entry) = steered.entry(value) {
                    let label = self.steering(block, Some(namesake), "branch");
                    let channel = self.channel(block, value, &label, false)?;
                    entry.insert(condition.map_or(Ok([channel; 2]), |on| self.branch(&label, on, channel))?);
                }
                arrivals.push(steered[&value][position]);
            }
            self.arrivals.insert((block, position), arrivals);
        }
        Ok(())
    }

    fn branch(&mut self, label: &Label, condition: ValueId, data: ValueId) -> Result<[ValueId; 2]> {
        let ty = self.circuit.module.ty(data);
        let branch: Op<'_> = self.circuit.add::<CondBrOp>(label, [condition, data], [ty, ty])?;
        Ok([branch.result(0), branch.result(1)])
    }

    fn finish(mut self, last: BlockId) -> Result<Module> {
        for (at, edge, position) in self.merges {
            self.circuit.module.set_operand(at, self.arrivals[&edge][position]);
        }
        let mut by_array = SecondaryMap::<_, Vec<_>>::new();
        self.ports.iter().for_each(|entry| by_array[entry.2.array].push(*entry));
        for array in self.cfg.arrays.keys() {
            let accesses: Vec<_> = by_array[array].iter().map(|entry| entry.0).collect();
            let hazards: foldhash::HashSet<_> = self.analysis.hazards(&accesses).into_iter().collect();
            let group = |ports: &[(Value, BlockId, Port)]| Group {
                label: self.cfg[ports[0].1].label.clone(),
                block: self.analysis.dominators.rank(ports[0].1),
                control: self.controls[ports[0].1],
                ports: ports.iter().map(|&(access, _, port)| (port, hazards.contains(&access))).collect(),
            };
            let groups: Vec<_> = by_array[array].chunk_by(|a, b| a.1 == b.1).map(group).collect();
            self.circuit.connect(array, &groups, self.controls[last])?;
        }
        self.circuit.block = Some(self.analysis.dominators.rank(last));
        close(self.circuit, self.results, self.controls[last])
    }
}

/// Adds the outputs, given the results and the token that says that the last block has run.
///
/// `end` waits for `done` and for the stores to arrays inside, which the next call may read. It holds `start`
/// until then, so that the next call cannot enter early.
fn close(mut circuit: Circuit<'_>, mut outputs: Vec<ValueId>, done: ValueId) -> Result<Module> {
    outputs.extend(circuit.lent_arrays().filter_map(|id| circuit.lent[id]).map(|lent| lent.end));
    let mut awaited: Vec<_> =
        [circuit.start, done].into_iter().chain(std::mem::take(&mut circuit.settled)).collect();
    awaited.dedup();
    outputs.push(match awaited[..] {
        [only] => only,
        _ => circuit.add::<JoinOp>(&circuit.cfg.label.with("done"), awaited, [Type::CONTROL])?.result(0),
    });
    circuit.close(outputs)
}
