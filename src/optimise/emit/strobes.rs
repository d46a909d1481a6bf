//! Control: the strobes of blocks, edges and accesses.

use super::{Emitter, Part, Wire};
use crate::diagnostic::Result;
use crate::dialect::arith::{AndIOp, Bare};
use crate::dialect::sync::{EnterOp, StepOp};
use crate::frontend::cfg::{BlockId, Label};
use crate::ir::{Type, ValueId};
use crate::optimise::program::{EdgeId, GUARD, Id};

impl Emitter<'_> {
    /// The one name that is used for all the names of a strobe.
    pub(super) fn plainest(&self, mut wire: Wire) -> Wire {
        let program = self.program;
        let always = |condition: Id| program.value(condition) == Some(1);
        loop {
            wire = match wire {
                Wire::Block(block, cycle) if self.flow.incoming(block).len() == 1 => {
                    Wire::Edge(self.flow.incoming(block)[0], cycle)
                }
                Wire::Edge(edge, cycle) if always(program.edge(edge).condition) => {
                    Wire::Block(edge.0, self.schedule.distances.delay(edge) + cycle)
                }
                Wire::Enable(id) if always(program.operand(id, GUARD)) => self.start(id),
                _ => return wire,
            };
        }
    }

    /// The strobe of the cycle in which a node reads its operands.
    pub(super) fn start(&self, id: Id) -> Wire {
        Wire::Block(self.slot(id).block, self.slot(id).start)
    }

    /// A strobe of the exit that no other comes after. One that outlived its call would read and write the
    /// registers of the next.
    pub(super) fn last_strobe(&self) -> Wire {
        let exit = self.program.exit;
        let strobes = self.built.keys().filter_map(|&wire| match wire {
            Wire::Block(block, cycle) => Some((block, cycle)),
            Wire::Edge(edge, cycle) => Some((self.program.edge(edge).to, cycle)),
            _ => None,
        });
        let lead = |block| if block == exit { Some(0) } else { self.schedule.distances.between(block, exit) };
        let cycles = strobes.filter_map(|(block, cycle)| Some(cycle - lead(block)?));
        Wire::Block(exit, cycles.fold(self.schedule.finish - 1, i32::max))
    }

    fn block_label(&self, block: BlockId, role: &str) -> Label {
        self.program[block].label.with(role)
    }

    /// A loop's place is that of its test.
    fn head_label(&self, block: BlockId, repeats: &[EdgeId]) -> Label {
        let mut tests = repeats.iter().map(|&edge| self.program.edge(edge).condition);
        let test = tests.rfind(|&test| !self.is_constant(test)).map(|test| &self.program[test].label);
        let own = &self.program[block].label;
        Label { name: own.name.clone(), location: test.unwrap_or(own).location.clone() }
    }

    fn edge_label(&self, edge: EdgeId, role: &str) -> Label {
        match self.program.edge(edge).to {
            to if to == edge.0 => self.block_label(to, &format!("again{role}")),
            to => self.block_label(edge.0, &format!("to_{}{role}", self.program[to].label.name)),
        }
    }

    pub(super) fn strobe(&mut self, wire: Wire) -> Result<ValueId> {
        let (block, part) = match wire {
            Wire::Block(block, 0) => {
                let repeats: Vec<_> = self.flow.back_edges(block).collect();
                let entries = self.flow.incoming(block).iter().filter(|edge| !repeats.contains(edge));
                let edges = entries.chain(&repeats).map(|&edge| Wire::Edge(edge, 0));
                let part = Part::new::<EnterOp>(self.head_label(block, &repeats), edges, Type::BIT);
                (block, part.count(EnterOp::REPEATS, repeats.len() as i64))
            }
            Wire::Block(block, cycle) => {
                let label = self.block_label(block, &format!("at{cycle}"));
                (block, Part::new::<StepOp>(label, [Wire::Block(block, cycle - 1)], Type::BIT))
            }
            Wire::Edge(edge, 0) => {
                let (block, cycle) = (edge.0, self.schedule.distances.delay(edge));
                let operands =
                    [Wire::Block(block, cycle), self.read(self.program.edge(edge).condition, block, cycle)];
                (block, Part::new::<Bare<AndIOp>>(self.edge_label(edge, ""), operands, Type::BIT))
            }
            Wire::Edge(edge, cycle) => {
                let label = self.edge_label(edge, &format!("_at{cycle}"));
                (
                    self.program.edge(edge).to,
                    Part::new::<StepOp>(label, [Wire::Edge(edge, cycle - 1)], Type::BIT),
                )
            }
            Wire::Enable(id) => {
                let (label, operands) =
                    (self.label(id).with("enable"), [self.start(id), self.operand(id, GUARD)]);
                (self.slot(id).block, Part::new::<Bare<AndIOp>>(label, operands, Type::BIT))
            }
            _ => unreachable!("it is no strobe"),
        };
        self.enter(block);
        self.value(part)
    }
}
