//! Making and mending SSA form.

use std::hash::Hash;

use cranelift_entity::SecondaryMap;
use foldhash::{HashMap, HashSet};

use super::dead::retain_params;
use crate::frontend::cfg::{BlockId, Cfg, Predecessors, Value};
use crate::ir::Bits;

/// Values that stand for others.
#[derive(Default)]
pub struct Aliases(SecondaryMap<Value, Option<Value>>);

impl Aliases {
    /// Lets `old` stand for `new`.
    pub fn set(&mut self, old: Value, new: Value) {
        self.0[old] = Some(new);
    }

    fn has(&self, value: Value) -> bool {
        self.0[value].is_some()
    }

    /// What a value stands for in the end.
    pub fn resolve(&mut self, mut value: Value) -> Value {
        let real = std::iter::successors(Some(value), |&value| self.0[value]).last().unwrap_or(value);
        while value != real {
            value = self.0[value].replace(real).unwrap_or(real);
        }
        real
    }
}

/// Replaces each parameter that can have only one value by that value.
pub(super) fn forward_params(cfg: &mut Cfg) {
    let order = cfg.order();
    let (predecessors, mut aliases, mut changed) = (cfg.predecessors(&order), Aliases::default(), true);
    while std::mem::take(&mut changed) {
        for &block in &order {
            for (position, &param) in cfg[block].params.iter().enumerate() {
                if aliases.has(param) {
                    continue;
                }
                let edges = predecessors[block].iter().map(|&(from, edge)| &cfg[from].exit.edges()[edge]);
                let mut others =
                    edges.map(|edge| aliases.resolve(edge.arguments[position])).filter(|&v| v != param);
                if let Some(only) = others.next().filter(|&first| others.all(|other| other == first)) {
                    aliases.set(param, only);
                    changed = true;
                }
            }
        }
    }
    retain_params(cfg, &order, |param| !aliases.has(param));
    order.iter().for_each(|&block| cfg.map_uses(block, |value| aliases.resolve(value)));
}

/// Turns variables into block parameters. First `define` what each block leaves in them, then `read`, then `finish`.
pub struct Variables<V> {
    predecessors: Predecessors,
    at_end: HashMap<(V, BlockId), Value>,
    at_start: HashMap<(V, BlockId), Value>,
    /// New parameters, in order, whose edges have no arguments yet.
    unfilled: Vec<(V, BlockId, Value)>,
}

impl<V: Copy + Eq + Hash> Variables<V> {
    /// For a graph whose edges will not change.
    pub fn new(cfg: &Cfg) -> Self {
        let (at_end, at_start, unfilled) = Default::default();
        Self { predecessors: cfg.predecessors(&cfg.order()), at_end, at_start, unfilled }
    }

    /// Says what a variable holds at the end of a block.
    pub fn define(&mut self, variable: V, block: BlockId, value: Value) {
        self.at_end.insert((variable, block), value);
    }

    /// What a variable holds at the start of a block; zero if nothing set it. It has the type and label of `like`.
    pub fn read(&mut self, cfg: &mut Cfg, variable: V, mut block: BlockId, like: Value) -> Value {
        let mut passed = Vec::new();
        let value = loop {
            if let Some(&value) = self.at_start.get(&(variable, block)) {
                break value;
            }
            passed.push(block);
            match self.predecessors[block][..] {
                [] => break cfg.constant(Bits::ZERO, cfg[like].ty),
                [(only, _)] => block = only,
                _ => {
                    let param = cfg.add_param(block, cfg[like].ty, cfg[like].label.clone());
                    cfg.variables[param] = cfg.variables[like].clone();
                    self.unfilled.push((variable, block, param));
                    break param;
                }
            }
            if let Some(&value) = self.at_end.get(&(variable, block)) {
                break value;
            }
        };
        self.at_start.extend(passed.into_iter().map(|block| ((variable, block), value)));
        value
    }

    /// Gives the new parameters their arguments.
    pub fn finish(mut self, cfg: &mut Cfg) {
        let mut done = 0;
        while let Some(&(variable, block, param)) = self.unfilled.get(done) {
            for (from, edge) in self.predecessors[block].clone() {
                let left = self.at_end.get(&(variable, from)).copied();
                let value = left.unwrap_or_else(|| self.read(cfg, variable, from, param));
                cfg[from].exit.edges_mut()[edge].arguments.push(value);
            }
            done += 1;
        }
    }
}

/// Copies blocks, and afterwards lets each use of their values see whichever copy ran last.
#[derive(Default)]
pub struct Copies {
    /// Each value that was copied, with the block of a copy and the copy.
    made: Vec<(Value, BlockId, Value)>,
}

impl Copies {
    /// A copy of a block, with the same edges out and none in.
    pub fn copy(&mut self, cfg: &mut Cfg, block: BlockId) -> BlockId {
        let (mut new, id, mut copies) = (cfg[block].clone(), cfg.blocks.next_key(), HashMap::default());
        for value in new.params.iter_mut().chain(&mut new.body) {
            let copy = cfg.nodes.push(cfg[*value].clone());
            cfg.variables[copy] = cfg.variables[*value].clone();
            copies.insert(*value, copy);
            self.made.push((std::mem::replace(value, copy), id, copy));
        }
        cfg.blocks.push(new);
        cfg.map_uses(id, |value| *copies.get(&value).unwrap_or(&value));
        id
    }

    /// Mends the graph, once its edges are in place.
    pub fn finish(self, cfg: &mut Cfg) {
        let order = cfg.order();
        let (owners, mut variables) = (cfg.owners(&order), Variables::new(cfg));
        let copied: HashSet<_> = self.made.iter().map(|made| made.0).collect();
        for (original, block, copy) in self.made {
            variables.define(original, block, copy);
            owners[original].into_iter().for_each(|owner| variables.define(original, owner, original));
        }
        for &block in &order {
            let mut wanted = Vec::new();
            cfg.map_uses(block, |value| {
                wanted.extend(
                    Some(value).filter(|value| copied.contains(value) && owners[*value] != Some(block)),
                );
                value
            });
            let found: HashMap<_, _> =
                wanted.into_iter().map(|v| (v, variables.read(cfg, v, block, v))).collect();
            cfg.map_uses(block, |value| *found.get(&value).unwrap_or(&value));
        }
        variables.finish(cfg);
    }
}
