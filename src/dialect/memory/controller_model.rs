//! The meaning of `mem_controller`.

use super::controller::Layout;
use crate::ir::Bits;
use crate::ir::contract::{Awaited, Io, Model, Side};

pub(super) struct Controller {
    layout: Layout,
    address_mask: u64,
    /// The word on offer at each load port.
    words: Vec<Option<Bits>>,
    /// Stores announced less stores made.
    balance: i64,
    running: bool,
    ended: bool,
}

impl Controller {
    pub fn new(layout: Layout, address_width: u32) -> Self {
        let words = vec![None; layout.loads.len()];
        Self {
            layout,
            address_mask: (1 << address_width) - 1,
            words,
            balance: 0,
            running: false,
            ended: false,
        }
    }

    /// How far the balance may go either way before counts or stores are held back.
    fn limit(&self) -> i64 {
        1 << (self.layout.balance_width - 2)
    }

    fn address(&self, token: &Bits) -> usize {
        (token.low() & self.address_mask) as usize
    }
}

impl Model for Controller {
    fn offer(&self, io: &mut Io<'_>) {
        self.words.iter().enumerate().for_each(|(port, word)| io.offer(port, word.clone()));
        let settled = self.balance == 0 && !self.layout.counts.iter().any(|&count| io.valid(count));
        io.offer(self.words.len(), (self.running && self.ended && settled).then_some(Bits::ZERO));
    }

    fn accept(&self, io: &mut Io<'_>) {
        io.accept(1, !self.running);
        io.accept(io.operands() - 1, !self.ended);
        self.layout.counts.iter().for_each(|&count| io.accept(count, self.balance < self.limit()));
        let mut free = true;
        for (port, &load) in self.layout.loads.iter().enumerate() {
            io.accept(load, free && io.ready(port));
            free &= !(io.valid(load) && io.ready(port));
        }
        free = self.balance >= -self.limit();
        for &store in &self.layout.stores {
            let granted = free && io.valid(store) && io.valid(store + 1);
            (store..store + 2).for_each(|operand| io.accept(operand, granted));
            free &= !granted;
        }
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        let before = (self.balance, self.running, self.ended);
        let read = self
            .layout
            .loads
            .iter()
            .enumerate()
            .find_map(|(port, &load)| Some((port, self.address(io.taken(load)?))));
        let write = self
            .layout
            .stores
            .iter()
            .find_map(|&store| Some((self.address(io.taken(store)?), io.taken(store + 1)?.clone())));
        if !self.layout.counts.is_empty() {
            let announced: u64 =
                self.layout.counts.iter().filter_map(|&count| io.taken(count)).map(Bits::low).sum();
            self.balance += announced as i64 - i64::from(write.is_some());
        }
        let mut active = read.is_some() || write.is_some();
        for (_, word) in self.words.iter_mut().enumerate().filter(|&(port, _)| io.sent(port)) {
            (*word, active) = (None, true);
        }
        let word = io.memory(0).access(read.map(|(_, address)| address), write);
        if let Some((port, _)) = read {
            self.words[port] = word;
        }
        let finished = io.sent(self.words.len());
        self.running = !finished && (self.running || io.valid(1));
        self.ended = !finished && (self.ended || io.valid(io.operands() - 1));
        active || before != (self.balance, self.running, self.ended)
    }

    fn awaited(&self, io: &Io<'_>, side: Side, port: usize) -> Option<Awaited> {
        let Layout { counts, loads, stores, .. } = &self.layout;
        let store = stores.iter().find(|&&store| side == Side::Operand && (store..store + 2).contains(&port));
        let load =
            if side == Side::Result { loads.get(port) } else { loads.iter().find(|&&load| load == port) };
        let count = self.balance.abs();
        Some(match (load, store) {
            (Some(&load), _) => Awaited::new([load]),
            (_, Some(&store)) if self.balance >= -self.limit() => Awaited::new([store, store + 1]),
            _ if side == Side::Result && !self.running => Awaited::new([1]),
            _ if side == Side::Result && !self.ended => Awaited::new([io.operands() - 1]),
            _ if self.balance > 0 => Awaited::new(stores.iter().flat_map(|&store| [store, store + 1]))
                .because(
                    format!("has made fewer stores than its counts announced, by {count}"),
                    counts.clone(),
                ),
            _ if self.balance < 0 => Awaited::new(counts.clone()).because(
                format!("has made more stores than its counts announced, by {count}"),
                counts.clone(),
            ),
            _ => Awaited::new([1, io.operands() - 1]),
        })
    }
}
