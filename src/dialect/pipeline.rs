//! The model of a row of stages that all move or stall together.

use std::collections::VecDeque;

use crate::ir::Bits;
use crate::ir::contract::{Io, Model, Shape};

/// The deepest pipeline accepted.
pub(super) const MAX_LATENCY: u32 = 1024;

/// Joins its operands, applies `function`, and offers the value `latency` cycles later.
pub(super) struct Pipeline<F> {
    function: F,
    /// The last stage is at the front.
    stages: VecDeque<Option<Bits>>,
    tokens: usize,
}

pub(super) fn shape(latency: u32, operands: usize) -> Shape {
    let shape = Shape::new().holding(latency, latency).passing_ready().joining(operands);
    if latency == 0 { shape.passing_tokens() } else { shape }
}

impl<F: Fn(&Io<'_>) -> Option<Bits>> Pipeline<F> {
    /// `function` gives nothing unless every operand is valid.
    pub fn new(latency: u32, function: F) -> Self {
        Self { function, stages: vec![None; latency as usize].into(), tokens: 0 }
    }

    fn advances(&self, io: &Io<'_>) -> bool {
        io.ready(0) || matches!(self.stages.front(), Some(None))
    }
}

impl<F: Fn(&Io<'_>) -> Option<Bits>> Model for Pipeline<F> {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, self.stages.front().map_or_else(|| (self.function)(io), Clone::clone));
    }

    fn accept(&self, io: &mut Io<'_>) {
        io.accept_together(self.advances(io));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        if !self.advances(io) {
            return false;
        }
        let entering = (self.function)(io);
        self.tokens += usize::from(entering.is_some());
        let moved = self.tokens > 0;
        self.tokens -= usize::from(self.stages.pop_front().flatten().is_some());
        self.stages.push_back(entering);
        moved
    }

    fn is_clocked(&self) -> bool {
        !self.stages.is_empty()
    }
}
