//! One op's model with nothing around it, to hold against its RTL.

use crate::diagnostic::Result;
use crate::ir::contract::{Io, Memory, Model, Wire};
use crate::ir::{Bits, Op};

/// A model whose ports are driven by hand. Ports are numbered operands first, and then results.
pub struct Solo {
    model: Box<dyn Model>,
    wires: Vec<Wire>,
    memories: Vec<Memory>,
    ports: Vec<u32>,
    operands: usize,
    /// As in a whole design, a model is left alone until a port changes or it says that its state has.
    is_awake: bool,
}

impl Solo {
    /// The op's model, after reset.
    pub fn new(op: Op<'_>) -> Result<Self> {
        let count = op.operands().len() + op.results().len();
        let mut solo = Self {
            model: op.model()?,
            wires: vec![Wire::default(); count],
            memories: vec![Memory::default(); count],
            ports: (0..count as u32).collect(),
            operands: op.operands().len(),
            is_awake: true,
        };
        solo.with_io(|model, io| model.power_up(io));
        Ok(solo)
    }

    /// The memory at a port.
    pub fn memory(&mut self, port: usize) -> &mut Memory {
        &mut self.memories[port]
    }

    /// Drives an operand's token, or a result's ready.
    pub fn drive(&mut self, port: usize, token: Option<Bits>, ready: bool) {
        let wire = &mut self.wires[port];
        self.is_awake |= match port < self.operands {
            true => std::mem::replace(&mut wire.token, token) != wire.token,
            false => std::mem::replace(&mut wire.ready, ready) != ready,
        };
    }

    /// Runs one cycle, up to and including its edge.
    pub fn step(&mut self) {
        if self.is_awake {
            self.is_awake = self.with_io(|model, io| {
                model.offer(io);
                model.accept(io);
                model.is_clocked() && model.clock(io)
            });
        }
    }

    /// The token and the ready that were on a port in that cycle.
    pub fn sense(&self, port: usize) -> (Option<&Bits>, bool) {
        (self.wires[port].token.as_ref(), self.wires[port].ready)
    }

    fn with_io<T>(&mut self, act: impl FnOnce(&mut dyn Model, &mut Io<'_>) -> T) -> T {
        let (operands, results) = self.ports.split_at(self.operands);
        let (wires, memories) = (&mut self.wires, &mut self.memories);
        act(&mut *self.model, &mut Io { wires, memories, operands, results, pending: &mut [0] })
    }
}
