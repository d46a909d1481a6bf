//! From Handshake IR back to a control-flow graph, so that the optimiser can work on it.
//!
//! A circuit whose tokens follow one thread of control may run that thread's blocks one after the other: that is one
//! of the orders that its handshakes allow. [`regions`] finds the blocks, [`ports`] the inputs and [`memory`] the
//! arrays. Whatever does not fit is refused, and is then built as it stands.

mod memory;
mod ports;
mod regions;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use memory::Accesses;
use regions::{Onward, Regions, Role};

use super::cfg::{BlockId, Cfg, Edge, Exit, Kind, Label, Value};
use super::tidy;
use crate::diagnostic::Diagnostic;
use crate::dialect::steering::ConstantOp;
use crate::ir::{FuncId, Module, Op, OpId, ValueId};

/// A result, or why the circuit is no control-flow graph.
type Raised<T = ()> = Result<T, Diagnostic>;

/// The graph of a valid function whose ops all have names. Its instructions have those names, and its ports are
/// those that lowering gives back.
pub fn graph(module: &Module, func: FuncId) -> Raised<Cfg> {
    let own = module.func(func);
    let mut cfg = Cfg::new(Label { name: own.name().into(), location: own.location.clone() });
    cfg.source = module.source.clone();
    let mut values = SecondaryMap::new();
    let memories = ports::declare(module, func, &mut cfg, &mut values)?;
    let regions = Regions::find(module, func, &mut cfg)?;
    let accesses = Accesses::find(module, func, &regions, memories, &mut cfg)?;
    let mut raiser = Raiser { module, cfg, regions, accesses, values, choices: SecondaryMap::new() };
    raiser.order(func)?.into_iter().try_for_each(|op| raiser.translate(module.op(op)))?;
    raiser.connect(func)?;
    let mut cfg = raiser.cfg;
    cfg.verify().map_err(|_| module.func_error(func, "its values do not follow its control"))?;
    tidy::simplify(&mut cfg);
    Ok(cfg)
}

fn label(op: Op<'_>) -> Label {
    Label { name: op.label().into(), location: op.location().clone() }
}

struct Raiser<'m> {
    module: &'m Module,
    cfg: Cfg,
    regions: Regions,
    accesses: Accesses,
    /// What each channel with data carries.
    values: SecondaryMap<ValueId, Option<Value>>,
    /// For each parameter of each block, the op that it stands for and which of its results.
    choices: SecondaryMap<BlockId, Vec<(OpId, usize)>>,
}

impl Raiser<'_> {
    /// The order of the text, but for what must wait for an operand or for its turn in a queue.
    fn order(&self, func: FuncId) -> Raised<Vec<OpId>> {
        let ops: Vec<_> = self.module.ops_of(func).collect();
        let (mut waits, mut followers) =
            (SecondaryMap::<OpId, u32>::new(), SecondaryMap::<OpId, Vec<OpId>>::new());
        for &op in &ops {
            let producers = Role::of(op)?.reads(op).iter().filter_map(|&value| self.module.producer(value));
            for before in producers.map(Op::id).chain(self.accesses.follows[op.id()]) {
                waits[op.id()] += 1;
                followers[before].push(op.id());
            }
        }
        let mut ready: BinaryHeap<_> =
            ops.iter().map(|op| op.id()).filter(|&op| waits[op] == 0).map(Reverse).collect();
        let mut order = Vec::new();
        while let Some(Reverse(op)) = ready.pop() {
            order.push(op);
            for &next in &followers[op] {
                waits[next] -= 1;
                ready.extend((waits[next] == 0).then_some(Reverse(next)));
            }
        }
        ops.iter().find(|op| waits[op.id()] > 0).map_or(Ok(order), |op| Err(op.error("it waits for itself")))
    }

    fn value(&self, op: Op<'_>, channel: ValueId) -> Raised<Value> {
        self.values[channel].ok_or_else(|| op.error("it reads something that is no value of the program"))
    }

    fn translate(&mut self, op: Op<'_>) -> Raised {
        let operand = |at: usize| self.value(op, op.operand(at));
        let (kind, result) = match Role::of(op)? {
            Role::Wire | Role::Branch => {
                let carried = self.values[op.operand(op.operands().len() - 1)];
                op.results().for_each(|result| self.values[result] = carried);
                return Ok(());
            }
            Role::Merge | Role::Mux => {
                self.add_params(op);
                return Ok(());
            }
            Role::Constant => {
                let bits = ConstantOp::value(op).map_err(|cause| op.error(cause))?.clone();
                self.values[op.result(0)] = op.result_type(0).scalar().map(|ty| self.cfg.constant(bits, ty));
                return Ok(());
            }
            Role::Arith(arith) if arith.is_binary() => (Kind::Binary(arith, [operand(0)?, operand(1)?]), 0),
            Role::Arith(arith) => (Kind::Unary(arith, operand(0)?), 0),
            Role::Select => (Kind::Select([operand(0)?, operand(1)?, operand(2)?]), 0),
            Role::Load => (Kind::Load(self.accesses.array(op)?, operand(0)?), 1),
            Role::Store => (Kind::Store(self.accesses.array(op)?, [operand(0)?, operand(1)?]), 1),
            Role::Join | Role::Interface | Role::Terminal => return Ok(()),
        };
        let ty = op.result_type(result).scalar().ok_or_else(|| op.error("it has no data"))?;
        let block = self.regions.of_op(op).unwrap_or(Cfg::ENTRY);
        self.values[op.result(result)] = Some(self.cfg.append(block, kind, ty, label(op)));
        Ok(())
    }

    fn add_params(&mut self, op: Op<'_>) {
        for (position, result) in op.results().enumerate() {
            let Some((ty, block)) = self.module.ty(result).scalar().zip(self.regions.of[result]) else {
                continue;
            };
            self.values[result] = Some(self.cfg.add_param(block, ty, label(op)));
            self.choices[block].push((op.id(), position));
        }
    }

    /// Gives each block its exit.
    fn connect(&mut self, func: FuncId) -> Raised {
        let end =
            self.module.terminator(func).ok_or_else(|| self.module.func_error(func, "it has no body"))?;
        for block in self.cfg.blocks.keys() {
            self.cfg[block].exit = match self.regions.onward[block] {
                Some(Onward::Split(branch, arms)) => {
                    let branch = self.module.op(branch);
                    Exit::Branch(self.value(branch, branch.operand(0))?, arms.map(Edge::plain))
                }
                Some(Onward::Join(to)) => {
                    let arguments =
                        self.choices[to].clone().into_iter().map(|choice| self.argument(block, choice));
                    Exit::Jump(Edge { to, arguments: arguments.collect::<Raised<_>>()? })
                }
                None => {
                    let results = end.operands()[..self.cfg.results.len()].iter();
                    Exit::Return(results.map(|&result| self.value(end, result)).collect::<Raised<_>>()?)
                }
            };
        }
        Ok(())
    }

    /// What a merge or a mux gives as a result when control comes from a block.
    fn argument(&mut self, from: BlockId, (op, result): (OpId, usize)) -> Raised<Value> {
        let op = self.module.op(op);
        let (position, channel) = self.regions.input_from(op, from)?;
        match op.result_type(result).scalar().filter(|_| result > 0) {
            Some(index) => Ok(self.cfg.int(position, index)),
            None => self.value(op, channel),
        }
    }
}
