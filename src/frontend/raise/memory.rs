//! The array of each load and store, and the order that queues give them.

use cranelift_entity::SecondaryMap;
use foldhash::HashSet;

use super::ports::Memories;
use super::regions::Regions;
use super::{Raised, label};
use crate::dialect::memory::{LoadOp, LsqOp, MemControllerOp, RamOp, Role, StoreOp};
use crate::frontend::cfg::{Array, ArrayId, Cfg, Home};
use crate::ir::{FuncId, Module, Op, OpId, Type};

#[derive(Default)]
pub(super) struct Accesses {
    arrays: SecondaryMap<OpId, Option<ArrayId>>,
    /// The access before each in its queue's group.
    pub follows: SecondaryMap<OpId, Option<OpId>>,
}

impl Accesses {
    /// Adds the arrays that live inside to `cfg`.
    pub fn find(
        module: &Module,
        func: FuncId,
        regions: &Regions,
        mut memories: Memories,
        cfg: &mut Cfg,
    ) -> Raised<Self> {
        for ram in module.ops_of(func).filter(|op| op.is::<RamOp>()) {
            let contents = RamOp::contents(ram).map_err(|cause| ram.error(cause))?;
            if let Type::Memory(words, word) = ram.result_type(0) {
                let home = Home::Static(contents.words.as_slice().into());
                memories
                    .insert(ram.result(0), cfg.arrays.push(Array { label: label(ram), word, words, home }));
            }
        }
        let mut accesses = Self::default();
        for op in module.ops_of(func).filter(|op| op.is::<MemControllerOp>() || op.is::<LsqOp>()) {
            memories.get(&op.operand(0)).map_or(Ok(()), |&array| accesses.serve(op, array, regions))?;
        }
        Ok(accesses)
    }

    pub fn array(&self, access: Op<'_>) -> Raised<ArrayId> {
        self.arrays[access.id()].ok_or_else(|| access.error("no memory serves it"))
    }

    /// Notes the accesses of an interface, and those of a queue behind it.
    fn serve(&mut self, interface: Op<'_>, array: ArrayId, regions: &Regions) -> Raised {
        let (module, is_queue) = (interface.module(), interface.is::<LsqOp>());
        let roles = if is_queue { LsqOp::roles(interface) } else { MemControllerOp::roles(interface) };
        let origin = |operand: usize| regions.origin(interface.operand(operand));
        let (mut answers, mut grouped) = (interface.results(), HashSet::default());
        let (mut group, mut before) = (None, None);
        for (operand, role) in roles {
            let refuse = || interface.error(format!("operand {operand} does not follow its block"));
            let from = module.producer(origin(operand));
            let answer = (role == Role::Load).then(|| answers.next()).flatten();
            match (role, from) {
                (Role::Control, _) => {
                    (group, before) = (regions.of[interface.operand(operand)], None);
                    // Two groups of one block could be in either order.
                    group.filter(|&group| !is_queue || grouped.insert(group)).ok_or_else(refuse)?;
                }
                (Role::Load, Some(queue)) if queue.is::<LsqOp>() && !is_queue => {
                    self.serve(queue, array, regions)?
                }
                (Role::Store, Some(queue)) if queue.is::<LsqOp>() && !is_queue => {}
                (_, Some(access)) if access.is::<LoadOp>() || access.is::<StoreOp>() => {
                    let is_paired = match answer {
                        Some(answer) => regions.origin(access.operand(1)) == answer,
                        None => origin(operand + 1) == access.result(1),
                    };
                    let is_new = self.arrays[access.id()].replace(array).is_none();
                    let is_in_step = !is_queue || regions.of_op(access) == group;
                    (is_paired && is_new && is_in_step).then_some(()).ok_or_else(refuse)?;
                    self.follows[access.id()] = before.replace(access.id()).filter(|_| is_queue);
                }
                _ => return Err(refuse()),
            }
        }
        Ok(())
    }
}
