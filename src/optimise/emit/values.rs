//! The data path: logic, and the registers that keep values until they are read.

use super::{Emitter, Part, Wire};
use crate::diagnostic::Result;
use crate::dialect::arith::PREDICATE;
use crate::dialect::sync::{ChooseOp, DivideOp, OVERLAPS, ProductOp, RegisterOp, SliceOp};
use crate::frontend::cfg::{Arith, BlockId, Label};
use crate::ir::{Attr, Op, Type, ValueId};
use crate::optimise::program::{Id, Kind, WORD};
use crate::optimise::schedule::Slot;

impl Emitter<'_> {
    pub(super) fn slot(&self, id: Id) -> Slot {
        self.schedule.slots[id].expect("it is neither wiring nor a constant")
    }

    pub(super) fn is_constant(&self, id: Id) -> bool {
        matches!(self.program.kind(id), Kind::Const(_) | Kind::Undefined)
    }

    pub(super) fn label(&self, id: Id) -> Label {
        self.program[id].op_label()
    }

    /// The wire that a scheduled node itself drives.
    pub(super) fn own(&self, id: Id) -> Wire {
        if self.program.kind(id) == Kind::Param {
            Wire::Held(id, self.slot(id).held)
        } else {
            Wire::Fresh(id)
        }
    }

    /// The wire that has a value in this cycle of a block.
    ///
    /// A register is right until the next run of the value's block writes it again, so a reader that may come
    /// later than that takes the value from further down a row of registers, one for each interval.
    pub(super) fn read(&self, id: Id, block: BlockId, cycle: i32) -> Wire {
        let Some(slot) = self.schedule.slots[self.program.source(id)]
            .filter(|slot| slot.block != block || cycle >= slot.held)
        else {
            return Wire::Fresh(id);
        };
        let distances = &self.schedule.distances;
        let too_late =
            distances.between(block, slot.block).map_or(0, |next| cycle + 1 - next - slot.held).max(0);
        let interval = distances.interval(slot.block).unwrap_or(1);
        Wire::Held(id, slot.held + (too_late + interval - 1) / interval * interval)
    }

    pub(super) fn operand(&self, id: Id, position: usize) -> Wire {
        self.read(self.program.operand(id, position), self.slot(id).block, self.slot(id).start)
    }

    /// Wiring serves whoever wants those bits, so it is named after them: `sum_bits16to1`.
    fn slice(&mut self, id: Id, operand: Wire) -> Result<ValueId> {
        let Kind::Slice { from, signed } = self.program.kind(id) else { unreachable!("it is wiring") };
        let (source, top) = (self.program.source(id), from + self.program.width(id) as i32 - 1);
        let bits = match from {
            ..0 => format!("shl{}", -from),
            _ if from == top => format!("bit{top}"),
            _ => format!("bits{top}to{from}"),
        };
        let label = match operand {
            _ if self.program[id].is_original => self.label(id),
            Wire::Held(_, cycle) if self.own(source) != Wire::Held(source, cycle) => {
                self.label(source).with(&format!("at{cycle}_{bits}"))
            }
            _ => self.label(source).with(&bits),
        };
        let part = Part::new::<SliceOp>(label, [operand], Type::Raw(self.program[id].ty));
        self.value(
            part.count(SliceOp::UP, (-from).into())
                .count(SliceOp::DOWN, from.into())
                .flag(SliceOp::SIGNED, signed),
        )
    }

    /// The op that is named after an access, through which its word passes.
    fn access(&mut self, id: Id) -> Result<ValueId> {
        self.enter(self.slot(id).block);
        let word = if let Kind::Load(array) = self.program.kind(id) {
            Wire::Word(array)
        } else {
            self.operand(id, WORD)
        };
        self.value(Part::new::<SliceOp>(self.label(id), [word], Type::Raw(self.program[id].ty)))
    }

    pub(super) fn logic(&mut self, id: Id) -> Result<ValueId> {
        let (node, label) = (&self.program[id], self.label(id));
        self.schedule.slots[self.program.source(id)].into_iter().for_each(|slot| self.enter(slot.block));
        match node.kind {
            Kind::Slice { .. } => return self.slice(id, Wire::Fresh(node.operands[0])),
            Kind::Load(_) | Kind::Store(_) => return self.access(id),
            _ => {}
        }
        let (operands, ty) =
            ((0..node.operands.len()).map(|position| self.operand(id, position)), Type::Raw(node.ty));
        let name = node.kind.sync_name();
        let mut part = match node.kind {
            Kind::Select => Part::new::<ChooseOp>(label, operands, ty),
            Kind::Product => Part::new::<ProductOp>(label, operands, ty),
            Kind::Divide { signed, remainder } if self.schedule.is_serial(self.program, id) => {
                let part = Part::new::<DivideOp>(label, [self.start(id)].into_iter().chain(operands), ty);
                part.flag(DivideOp::SIGNED, signed).flag(DivideOp::REMAINDER, remainder)
            }
            _ => Part::named(&name, label, operands, ty)
                .count(Op::LATENCY, self.slot(id).latency.into())
                .flag(OVERLAPS, self.slot(id).overlaps),
        };
        part.attrs
            .extend(node.kind.core().and_then(Arith::predicate).map(|code| (PREDICATE, Attr::int(code))));
        self.value(part)
    }

    pub(super) fn register(&mut self, id: Id, cycle: i32) -> Result<ValueId> {
        let slot = self.slot(self.program.source(id));
        self.enter(slot.block);
        let (label, writes) = match self.program.kind(id) {
            Kind::Slice { .. } => return self.slice(id, Wire::Held(self.program.operand(id, 0), cycle)),
            Kind::Param if cycle == slot.held => (self.label(id), self.arguments(id, slot)),
            _ => {
                let earlier = cycle - self.schedule.distances.interval(slot.block).unwrap_or(1);
                let value = if cycle == slot.held { Wire::Fresh(id) } else { Wire::Held(id, earlier) };
                (
                    self.label(id).with(&format!("at{cycle}")),
                    vec![(Wire::Block(slot.block, cycle - 1), value)],
                )
            }
        };
        let operands = writes.iter().map(|write| write.0).chain(writes.iter().map(|write| write.1));
        self.value(Part::new::<RegisterOp>(label, operands, Type::Raw(self.program[id].ty)))
    }

    /// The strobe and the value with which each edge writes a parameter. Constants go first, to become resets.
    fn arguments(&self, param: Id, slot: Slot) -> Vec<(Wire, Wire)> {
        let program = self.program;
        let position =
            program[slot.block].params.iter().position(|&id| id == param).expect("its block lists it");
        let given =
            self.flow.incoming(slot.block).iter().map(|&edge| (edge, program.edge(edge).arguments[position]));
        let mut given: Vec<_> =
            given.filter(|&(_, id)| id != param && program.kind(id) != Kind::Undefined).collect();
        given.sort_by_key(|&(_, id)| !self.is_constant(id));
        let write = |(edge, id)| {
            let cycle = slot.start - 1;
            (Wire::Edge(edge, cycle), self.read(id, edge.0, self.schedule.distances.delay(edge) + cycle))
        };
        given.into_iter().map(write).collect()
    }
}
