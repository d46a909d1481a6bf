//! The models of storage.

use std::collections::VecDeque;

use super::Buffer;
use crate::ir::Bits;
use crate::ir::contract::{Io, Model};

/// Slots between one operand and one result: every buffer type but the shift register and the counter.
pub(in crate::dialect) struct Fifo {
    tokens: VecDeque<Bits>,
    slots: usize,
    bypass: bool,
    cuts_ready: bool,
    operand: usize,
    result: usize,
}

impl Fifo {
    pub fn new(buffer: Buffer, operand: usize, result: usize) -> Self {
        let (bypass, cuts_ready) = (!buffer.kind.cuts_tokens(), buffer.kind.cuts_ready());
        Self { tokens: VecDeque::new(), slots: buffer.slots as usize, bypass, cuts_ready, operand, result }
    }

    pub fn holding(mut self, token: Bits) -> Self {
        self.tokens.push_back(token);
        self
    }
}

impl Model for Fifo {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(
            self.result,
            self.tokens.front().or_else(|| io.input(self.operand).filter(|_| self.bypass)).cloned(),
        );
    }

    fn accept(&self, io: &mut Io<'_>) {
        io.accept(self.operand, self.tokens.len() < self.slots || !self.cuts_ready && io.ready(self.result));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        match (io.taken(self.operand), io.sent(self.result)) {
            (None, false) => return false,
            (Some(_), true) if self.tokens.is_empty() => return false,
            (entering, leaves) => {
                if leaves {
                    self.tokens.pop_front();
                }
                entering.into_iter().for_each(|token| self.tokens.push_back(token.clone()));
            }
        }
        true
    }
}

/// One token, offered a fixed time after it was taken.
pub(super) struct Timer {
    latency: u32,
    token: Option<Bits>,
    wait: u32,
}

impl Timer {
    pub fn new(latency: u32) -> Self {
        Self { latency, token: None, wait: 0 }
    }
}

impl Model for Timer {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, self.token.clone().filter(|_| self.wait == 0));
    }

    fn accept(&self, io: &mut Io<'_>) {
        io.accept(0, self.token.is_none() || self.wait == 0 && io.ready(0));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        match io.taken(0) {
            Some(token) => (self.token, self.wait) = (Some(token.clone()), self.latency - 1),
            None if io.sent(0) => self.token = None,
            None if self.wait > 0 => self.wait -= 1,
            None => return false,
        }
        true
    }
}
