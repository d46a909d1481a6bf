//! An op's meaning, cycle by cycle.

use super::Side;
use crate::ir::Bits;

/// The behaviour of one op in the interpreter.
///
/// `offer` and `accept` are its combinational logic. They run again only when its state changes, or a signal
/// that its [`Shape`](super::Shape) says they depend on.
pub trait Model {
    /// Drives the valid and data of its results.
    fn offer(&self, _io: &mut Io<'_>) {}

    /// Drives the ready of its operands.
    fn accept(&self, _io: &mut Io<'_>) {}

    /// Takes a clock edge. Returns true if its state may have changed, or may change at the next edge.
    fn clock(&mut self, _io: &mut Io<'_>) -> bool {
        false
    }

    /// Whether it has state. If not, `clock` is never called.
    fn is_clocked(&self) -> bool {
        true
    }

    /// Runs once, before the first cycle.
    fn power_up(&self, _io: &mut Io<'_>) {}

    /// In a deadlock, what keeps a token from moving at one of its ports.
    ///
    /// By default a port needs every operand that the op's shape ties to it. An op that chooses says more.
    fn awaited(&self, _io: &Io<'_>, _side: Side, _port: usize) -> Option<Awaited> {
        None
    }
}

/// What one port of a stopped op depends on.
#[derive(Clone, Debug, Default)]
pub struct Awaited {
    /// The operands that must have tokens, whether or not they do.
    pub operands: Vec<usize>,
    /// Its state, to follow its name in a sentence: "has index 1".
    pub state: Option<String>,
    /// The operands whose values made that state.
    pub deciders: Vec<usize>,
}

impl Awaited {
    /// These operands.
    pub fn new(operands: impl IntoIterator<Item = usize>) -> Self {
        Self { operands: operands.into_iter().collect(), ..Self::default() }
    }

    /// Adds the state that makes it so, and the operands whose values made that.
    pub fn because(self, state: String, deciders: impl IntoIterator<Item = usize>) -> Self {
        Self { state: Some(state), deciders: deciders.into_iter().collect(), ..self }
    }
}

/// A memory with one read port and one write port.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// Its contents.
    pub words: Vec<Bits>,
    /// Whether a read of the address being written gives the new word.
    pub write_first: bool,
    /// Since a meter last looked: 2 if it was read, and 1 if it was written.
    pub(crate) used: u8,
}

impl Memory {
    /// One clock edge; returns the word read. Past the end, reads give zero and writes are lost.
    pub fn access(&mut self, read: Option<usize>, write: Option<(usize, Bits)>) -> Option<Bits> {
        self.used |= u8::from(read.is_some()) << 1 | u8::from(write.is_some());
        let word = read.map(|address| match &write {
            Some((written, word))
                if self.write_first && *written == address && address < self.words.len() =>
            {
                word.clone()
            }
            _ => self.words.get(address).cloned().unwrap_or_default(),
        });
        if let Some((address, word)) = write
            && let Some(slot) = self.words.get_mut(address)
        {
            *slot = word;
        }
        word
    }
}

/// A channel's signals, and the interpreter's steps that must run when they change.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wire {
    pub token: Option<Bits>,
    pub ready: bool,
    pub on_token: [u32; 3],
    pub on_ready: [u32; 3],
}

impl Wire {
    /// Whether a token moves at the next edge.
    #[inline]
    pub fn moves(&self) -> bool {
        self.ready && self.token.is_some()
    }

    #[inline]
    pub fn wake(pending: &mut [u64], steps: [u32; 3]) {
        for step in steps {
            pending[step as usize / 64] |= 1 << (step % 64);
        }
    }
}

/// An op's ports, as its [`Model`] sees them.
pub struct Io<'a> {
    pub(crate) wires: &'a mut [Wire],
    pub(crate) memories: &'a mut [Memory],
    /// Indices into `wires` or, for a memref, into `memories`.
    pub(crate) operands: &'a [u32],
    pub(crate) results: &'a [u32],
    /// One bit for each step.
    pub(crate) pending: &'a mut [u64],
}

impl Io<'_> {
    /// The number of operands.
    #[inline]
    pub fn operands(&self) -> usize {
        self.operands.len()
    }

    /// The number of results.
    #[inline]
    pub fn results(&self) -> usize {
        self.results.len()
    }

    /// The token on offer at an operand.
    #[inline]
    pub fn input(&self, operand: usize) -> Option<&Bits> {
        self.wires[self.operands[operand] as usize].token.as_ref()
    }

    /// Whether an operand is valid.
    #[inline]
    pub fn valid(&self, operand: usize) -> bool {
        self.input(operand).is_some()
    }

    /// Whether a result's consumer is ready.
    #[inline]
    pub fn ready(&self, result: usize) -> bool {
        self.wires[self.results[result] as usize].ready
    }

    /// The token that enters an operand at this edge.
    #[inline]
    pub fn taken(&self, operand: usize) -> Option<&Bits> {
        let wire = &self.wires[self.operands[operand] as usize];
        wire.token.as_ref().filter(|_| wire.ready)
    }

    /// Whether a token leaves a result at this edge.
    #[inline]
    pub fn sent(&self, result: usize) -> bool {
        self.wires[self.results[result] as usize].moves()
    }

    /// Drives a result: a token, or none for not valid.
    #[inline]
    pub fn offer(&mut self, result: usize, token: Option<Bits>) {
        let wire = &mut self.wires[self.results[result] as usize];
        if wire.token != token {
            wire.token = token;
            Wire::wake(self.pending, wire.on_token);
        }
    }

    /// Offers at a result whatever is on offer at an operand.
    #[inline]
    pub fn pass(&mut self, operand: usize, result: usize) {
        self.offer(result, self.input(operand).cloned());
    }

    /// Drives an operand's ready.
    #[inline]
    pub fn accept(&mut self, operand: usize, ready: bool) {
        let wire = &mut self.wires[self.operands[operand] as usize];
        if wire.ready != ready {
            wire.ready = ready;
            Wire::wake(self.pending, wire.on_ready);
        }
    }

    /// Joins all operands: each is ready when `ready` holds and the others are valid.
    #[inline]
    pub fn accept_together(&mut self, ready: bool) {
        let missing = (0..self.operands()).filter(|&operand| !self.valid(operand)).count();
        for operand in 0..self.operands() {
            self.accept(operand, ready && missing == usize::from(!self.valid(operand)));
        }
    }

    /// Whether every operand is valid.
    #[inline]
    pub fn all_valid(&self) -> bool {
        (0..self.operands()).all(|operand| self.valid(operand))
    }

    /// The memory at a memref operand.
    pub fn memory(&mut self, operand: usize) -> &mut Memory {
        &mut self.memories[self.operands[operand] as usize]
    }

    /// The memory that a memref result provides.
    pub fn own_memory(&mut self, result: usize) -> &mut Memory {
        &mut self.memories[self.results[result] as usize]
    }
}
