//! What the head of a loop says of it, for `timing`, profiles and pictures.

use super::{Emitter, Wire};
use crate::dialect::sync::EnterOp;
use crate::ir::{Attr, Op};
use crate::optimise::schedule::{Limit, Pace};

impl Emitter<'_> {
    pub(super) fn describe_loop(&mut self, pace: &Pace) {
        let driver = |wire| self.circuit.module.producer(*self.built.get(&wire)?);
        let name = |wire| driver(wire).map(|op| Attr::String(op.label().into()));
        let Some(head) = driver(Wire::Block(pace.head, 0)).map(Op::id) else { return };
        let blocks = pace.blocks.iter().map(|&block| Attr::int(self.flow.rank(block) as u64));
        let mut attrs = vec![
            (EnterOp::BLOCKS, Attr::Array(blocks.collect())),
            (EnterOp::INTERVALS, Attr::Array(pace.intervals.map(|cycles| Attr::int(cycles as u64)).into())),
        ];
        match &pace.limit {
            Limit::Port(accesses) => {
                let kind = self.program.kind(accesses[0]);
                let side = if kind.is_store() { EnterOp::STORES } else { EnterOp::LOADS };
                attrs.push((side, Attr::int(accesses.len() as u64)));
                attrs.extend(kind.array().and_then(|array| Some((EnterOp::PORT, name(Wire::Word(array))?))));
            }
            Limit::Recurrence(nodes) if nodes.is_empty() => {}
            Limit::Recurrence(nodes) => {
                let names = nodes.iter().filter_map(|&id| name(self.own(id)));
                attrs.push((EnterOp::RECURRENCE, Attr::Array(names.collect())));
            }
        }
        attrs.into_iter().for_each(|(key, value)| self.circuit.module.attrs_mut(head).set(key, value));
    }
}
