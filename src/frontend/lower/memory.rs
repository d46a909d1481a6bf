//! Loads, stores and the interfaces that serve them: a queue for those that must keep their order, and a
//! controller for the rest.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::dialect::memory::{LoadOp, LsqOp, MemControllerOp, RamOp, StoreOp};
use crate::frontend::cfg::{Arith, ArrayId, Home, Label};
use crate::frontend::circuit::{Circuit, Lent};
use crate::ir::{Attr, Bits, Dense, OpId, Scalar, Type, Use, ValueId};

const COUNT: Scalar = Scalar::Int(32);

/// A `load` or a `store` that waits for its interface.
#[derive(Clone, Copy)]
pub struct Port {
    /// The op. A load's word is its second result.
    pub op: OpId,
    /// The array.
    pub array: ArrayId,
    is_store: bool,
}

/// The accesses that one block makes to one array.
pub struct Group {
    /// The block's name and place.
    pub label: Label,
    /// Its `handshake.bb`.
    pub block: u32,
    /// One token for each run of it.
    pub control: ValueId,
    /// The accesses in program order, each with whether it goes through the queue.
    pub ports: Vec<(Port, bool)>,
}

/// The operands that some accesses give to an interface, and the loads that it answers.
#[derive(Default)]
struct Requests {
    operands: Vec<ValueId>,
    loads: Vec<OpId>,
    /// For a controller its blocks, and for a queue the sizes of its groups.
    list: Vec<Attr>,
}

fn number(count: usize) -> Attr {
    Attr::Number((count as u64).into(), COUNT)
}

impl Circuit<'_> {
    /// Adds a load or, given a word, a store. [`Self::connect`] completes it.
    pub fn access(
        &mut self,
        label: &Label,
        array: ArrayId,
        index: ValueId,
        word: Option<ValueId>,
    ) -> Result<Port> {
        let (from, to) = (self.module.ty(index).width(), self.cfg[array].address_width());
        let cast = if from > to { Arith::TruncI } else { Arith::ExtUi };
        let address = if from == to {
            index
        } else {
            self.arith(&label.with("address"), cast, [index], Scalar::Int(to))?
        };
        let results = [Type::int(to), Type::channel(self.cfg[array].word)];
        let op = match word {
            Some(word) => self.add::<StoreOp>(label, [address, word], results)?,
            None => self.add::<LoadOp>(label, [address, ValueId::UNSET], results)?,
        };
        Ok(Port { op: op.id(), array, is_store: word.is_some() })
    }

    /// Gives an array's accesses their interfaces. `done` comes once, after every group's control.
    pub fn connect(&mut self, id: ArrayId, groups: &[Group], done: ValueId) -> Result<()> {
        if groups.is_empty() {
            return Ok(());
        }
        self.block = None;
        let (memory, start) = match self.lent[id] {
            Some(lent) => (lent.memory, lent.start),
            None => (self.ram(id)?, self.start),
        };
        let mut queued = Requests::default();
        for group in groups.iter().filter(|group| group.ports.iter().any(|port| port.1)) {
            queued.operands.push(group.control);
            let size = self.request(&mut queued, group, true);
            queued.list.push(number(size));
        }
        let end = if groups.iter().flat_map(|group| &group.ports).all(|port| port.1) {
            queued.operands.splice(..0, [memory, start]);
            let queue = self.queue(id, queued, done, &[Type::CONTROL])?;
            self.last_result(queue)
        } else {
            self.controller(id, groups, queued, [memory, start, done])?
        };
        match self.lent[id] {
            Some(lent) => self.lent[id] = Some(Lent { end, ..lent }),
            None if groups.iter().flat_map(|group| &group.ports).any(|port| port.0.is_store) => {
                self.settled.push(end)
            }
            None => {}
        }
        Ok(())
    }

    fn last_result(&self, op: OpId) -> ValueId {
        self.module.op(op).result(self.module.op(op).results().len() - 1)
    }

    /// Adds the `ram` of an array that lives inside.
    pub fn ram(&mut self, id: ArrayId) -> Result<ValueId> {
        let array = &self.cfg[id];
        let words = match &array.home {
            Home::Static(words) if words.iter().any(|word| *word != words[0]) => words.to_vec(),
            Home::Static(words) => vec![words[0].clone()],
            Home::Local | Home::Outside => vec![Bits::ZERO],
        };
        let contents = Dense { scalar: array.word, shape: vec![array.words], words, is_memref: false };
        let label = array.label.with("ram");
        let op = self.new_op(&label, [], [Type::Memory(array.words, array.word)]);
        Ok(self.push::<RamOp>(op.attr(RamOp::CONTENTS, Attr::Dense(Arc::new(contents))))?.result(0))
    }

    /// Adds a group's queued accesses, or else its others, and returns how many.
    fn request(&self, requests: &mut Requests, group: &Group, queued: bool) -> usize {
        let ports = group.ports.iter().filter(|port| port.1 == queued);
        for (port, _) in ports.clone() {
            requests.operands.extend(self.module.op(port.op).results().take(1 + usize::from(port.is_store)));
            requests.loads.extend((!port.is_store).then_some(port.op));
        }
        ports.count()
    }

    fn answer(&mut self, loads: &[OpId], interface: OpId) {
        for (&op, word) in loads.iter().zip(self.module.op(interface).results()) {
            self.module.set_operand(Use { op, operand: 1 }, word);
        }
    }

    fn queue(&mut self, id: ArrayId, requests: Requests, last: ValueId, more: &[Type]) -> Result<OpId> {
        let (label, word) = (self.cfg[id].label.with("queue"), Type::channel(self.cfg[id].word));
        let results = requests.loads.iter().map(|_| word).chain(more.iter().copied());
        let op = self.new_op(&label, requests.operands.into_iter().chain([last]), results);
        let queue = self.push::<LsqOp>(op.attr(LsqOp::GROUP_SIZES, Attr::Array(requests.list.into())))?.id();
        self.answer(&requests.loads, queue);
        Ok(queue)
    }

    /// Adds a controller, with a queue behind it if any access needs one, and returns its `memEnd`.
    fn controller(
        &mut self,
        id: ArrayId,
        groups: &[Group],
        queued: Requests,
        [memory, start, done]: [ValueId; 3],
    ) -> Result<ValueId> {
        let array = &self.cfg[id];
        let mut direct = Requests { operands: vec![memory, start], ..Requests::default() };
        for group in groups {
            let stores = group.ports.iter().filter(|port| port.0.is_store).count() as u64;
            if stores > 0 {
                self.block = Some(group.block);
                let label = group.label.with(&format!("{}_stores", array.label.name));
                direct.operands.push(self.constant(&label, group.control, stores.into(), COUNT)?);
            }
            if self.request(&mut direct, group, false) > 0 || stores > 0 {
                direct.list.push(number(group.block as usize));
            }
        }
        self.block = None;
        let (address, word) = (Type::int(array.address_width()), Type::channel(array.word));
        let has_queue = !queued.operands.is_empty();
        let queue = has_queue
            .then(|| self.queue(id, queued, ValueId::UNSET, &[address, address, word]))
            .transpose()?;
        direct.operands.extend(queue.iter().flat_map(|&queue| {
            let results = self.module.op(queue).results();
            results.clone().skip(results.len() - 3)
        }));
        let (label, words) = (array.label.with("controller"), direct.loads.len() + usize::from(has_queue));
        let results = std::iter::repeat_n(word, words).chain([Type::CONTROL]);
        let op = self.new_op(&label, direct.operands.into_iter().chain([done]), results);
        let op = self
            .push::<MemControllerOp>(op.attr(MemControllerOp::BLOCKS, Attr::Array(direct.list.into())))?
            .id();
        self.answer(&direct.loads, op);
        if let Some(queue) = queue {
            let at = Use { op: queue, operand: self.module.op(queue).operands().len() as u32 - 1 };
            self.module.set_operand(at, self.module.op(op).result(words - 1));
        }
        Ok(self.last_result(op))
    }
}
