//! The meaning of `lsq`, cycle for cycle as `templates/queue/` has it.

use std::collections::VecDeque;

use super::layout::{CACHE_LINES, Layout};
use crate::ir::Bits;
use crate::ir::contract::{Awaited, Io, Model, Side};

const MEM_START: usize = 1;

/// What one port has under way, oldest first.
#[derive(Clone, Default)]
struct Port {
    /// For each access that is allocated and not yet issued or announced, the number of stores before it.
    tags: VecDeque<usize>,
    addresses: VecDeque<usize>,
    /// A load's results, or a store's data.
    words: VecDeque<Bits>,
}

impl Port {
    /// The tag and address of the next access, once it has both.
    fn next(&self) -> Option<(usize, usize)> {
        Some((*self.tags.front()?, *self.addresses.front()?))
    }

    fn advance(&mut self) {
        self.tags.pop_front();
        self.addresses.pop_front();
    }
}

/// Where a load that is free to go gets its word.
enum Source {
    Memory,
    OldestStore,
    Cache(Bits),
}

/// What the queue tries in this cycle. It follows from the state alone.
#[derive(Default)]
struct Plan {
    /// A load port and its address.
    read: Option<(usize, usize)>,
    write: Option<(usize, Bits)>,
    /// The load ports that need no read.
    bypasses: Vec<(usize, Source)>,
}

pub(super) struct Queue {
    layout: Layout,
    loads: Vec<Port>,
    stores: Vec<Port>,
    /// The groups that are accepted and not yet allocated, lowest first.
    held: VecDeque<usize>,
    /// The port and address of each store that is announced and not yet written.
    window: VecDeque<(usize, usize)>,
    /// Counts of stores.
    allocated: usize,
    committed: usize,
    /// The load port that is first in line to read.
    turn: usize,
    /// In a slave, the load port whose newest word is only now coming from the controller.
    awaited: Option<usize>,
    cache: [Option<(usize, Bits)>; CACHE_LINES],
    running: bool,
    ended: bool,
    done: bool,
    plan: Plan,
}

impl Queue {
    pub fn new(layout: Layout) -> Self {
        Self {
            loads: vec![Port::default(); layout.loads.len()],
            stores: vec![Port::default(); layout.stores.len()],
            layout,
            held: VecDeque::new(),
            window: VecDeque::new(),
            allocated: 0,
            committed: 0,
            turn: 0,
            awaited: None,
            cache: Default::default(),
            running: false,
            ended: false,
            done: false,
            plan: Plan::default(),
        }
    }

    fn source(&self, load: usize) -> Option<Source> {
        let (tag, address) = self.loads[load].next()?;
        let earlier = Some(tag - self.committed).filter(|&earlier| earlier <= self.window.len())?;
        match self.window.range(..earlier).rposition(|store| store.1 == address) {
            Some(position) => (position == 0).then_some(Source::OldestStore),
            None => Some(match &self.cache[address % CACHE_LINES] {
                Some((cached, word))
                    if *cached == address && self.layout.has_cache(&self.layout.loads[load]) =>
                {
                    Source::Cache(word.clone())
                }
                _ => Source::Memory,
            }),
        }
    }

    fn make_plan(&mut self) {
        let awaits_load = self.loads.iter().any(|load| load.tags.front() == Some(&self.committed));
        let oldest = self.window.front().filter(|_| !awaits_load);
        self.plan.write =
            oldest.and_then(|&(port, address)| Some((address, self.stores[port].words.front()?.clone())));
        self.plan.read = None;
        for load in (self.turn..self.loads.len()).chain(0..self.turn) {
            match self.source(load) {
                Some(Source::Memory) => {
                    _ = self.plan.read.get_or_insert((load, self.loads[load].addresses[0]))
                }
                Some(source) => self.plan.bypasses.push((load, source)),
                None => {}
            }
        }
    }

    /// Accepts group tokens, and returns the group that is allocated in this cycle.
    fn next_group(&mut self, io: &Io<'_>) -> Option<usize> {
        let Layout { groups, loads, stores, .. } = &self.layout;
        self.held.extend((0..groups.len()).filter(|&group| io.taken(groups[group].operand).is_some()));
        let group = &groups[*self.held.front()?];
        let load_fits =
            |port: usize| self.loads[port].tags.len() + self.loads[port].words.len() < loads[port].capacity;
        let store_fits = |port: usize| self.stores[port].tags.len() < stores[port].capacity;
        (group.loads.clone().all(load_fits) && group.stores.clone().all(store_fits))
            .then(|| self.held.pop_front())?
    }

    fn allocate(&mut self, group: usize) {
        let Layout { groups, loads, stores, .. } = &self.layout;
        for port in groups[group].loads.clone() {
            self.loads[port].tags.push_back(self.allocated + loads[port].stores_before);
        }
        for port in groups[group].stores.clone() {
            self.stores[port].tags.push_back(self.allocated + stores[port].stores_before);
        }
        self.allocated += groups[group].stores.len();
    }

    /// Moves the next store's address into the window.
    fn announce(&mut self) -> bool {
        let number = self.committed + self.window.len();
        let next = self.stores.iter().position(|store| store.next().is_some_and(|(tag, _)| tag == number));
        let Some(port) = next.filter(|_| self.window.len() < self.layout.window) else { return false };
        self.window.push_back((port, self.stores[port].addresses[0]));
        self.stores[port].advance();
        true
    }

    /// Carries out as much of the plan as the memory allows.
    fn access(&mut self, io: &mut Io<'_>) -> bool {
        let (is_master, to_controller) = (self.layout.is_master, self.loads.len());
        let read = self.plan.read.filter(|_| is_master || io.sent(to_controller));
        let write = self.plan.write.take().filter(|_| is_master || io.sent(to_controller + 1));
        let mut active = read.is_some() || write.is_some();
        if let Some((port, _)) = self.plan.read {
            self.turn = port + usize::from(read.is_some());
        }
        let word =
            is_master.then(|| io.memory(0).access(read.map(|(_, address)| address), write.clone())).flatten();
        if let Some((port, _)) = read {
            self.awaited = word.is_none().then_some(port);
            self.loads[port].advance();
            self.loads[port].words.push_back(word.unwrap_or_default());
        }
        for (port, source) in self.plan.bypasses.drain(..) {
            let ((Source::Cache(word), _) | (_, Some((_, word)))) = (&source, &write) else { continue };
            self.loads[port].advance();
            self.loads[port].words.push_back(word.clone());
            active = true;
        }
        if let Some((address, word)) = write
            && let Some((port, _)) = self.window.pop_front()
        {
            self.stores[port].words.pop_front();
            self.cache[address % CACHE_LINES] = Some((address, word));
            self.committed += 1;
        }
        active
    }

    /// Exchanges addresses and words with the circuit.
    fn exchange(&mut self, io: &Io<'_>) -> bool {
        let mut active = false;
        for (_, load) in self.loads.iter_mut().enumerate().filter(|&(port, _)| io.sent(port)) {
            active |= load.words.pop_front().is_some();
        }
        let mask = (1 << self.layout.address_width) - 1;
        let loads = self.loads.iter_mut().zip(&self.layout.loads);
        for (port, access) in loads.chain(self.stores.iter_mut().zip(&self.layout.stores)) {
            let address = io.taken(access.operand).map(|address| (address.low() & mask) as usize);
            active |= address.is_some();
            port.addresses.extend(address);
        }
        for (port, access) in self.stores.iter_mut().zip(&self.layout.stores) {
            let word = io.taken(access.operand + 1).cloned();
            active |= word.is_some();
            port.words.extend(word);
        }
        active
    }

    /// A master's start and end.
    fn follow_run(&mut self, io: &Io<'_>, is_idle: bool) -> bool {
        let before = (self.running, self.ended, self.done);
        if self.done {
            self.cache.fill(None);
        }
        let stays = !io.sent(self.loads.len());
        self.ended = stays && (self.ended || io.valid(io.operands() - 1));
        self.done = stays && (self.done || self.running && self.ended && is_idle);
        self.running = stays && (self.running || io.valid(MEM_START));
        before != (self.running, self.ended, self.done)
    }
}

impl Model for Queue {
    fn offer(&self, io: &mut Io<'_>) {
        for (port, load) in self.loads.iter().enumerate() {
            let is_arriving = self.awaited == Some(port) && load.words.len() == 1;
            let arriving = is_arriving.then(|| io.input(io.operands() - 1)).flatten();
            io.offer(port, arriving.or(load.words.front()).cloned());
        }
        let next = self.loads.len();
        if self.layout.is_master {
            return io.offer(next, self.done.then_some(Bits::ZERO));
        }
        io.offer(next, self.plan.read.map(|(_, address)| (address as u64).into()));
        io.offer(next + 1, self.plan.write.as_ref().map(|&(address, _)| (address as u64).into()));
        io.offer(next + 2, self.plan.write.as_ref().map(|(_, word)| word.clone()));
    }

    fn accept(&self, io: &mut Io<'_>) {
        self.layout.groups.iter().for_each(|group| io.accept(group.operand, self.held.is_empty()));
        for (load, access) in self.loads.iter().zip(&self.layout.loads) {
            io.accept(access.operand, load.addresses.len() < access.capacity);
        }
        for (store, access) in self.stores.iter().zip(&self.layout.stores) {
            io.accept(access.operand, store.addresses.len() < access.capacity);
            io.accept(access.operand + 1, store.words.len() < access.capacity);
        }
        // A slave's last operand is the controller's word, which it always takes.
        io.accept(io.operands() - 1, !self.ended);
        if self.layout.is_master {
            io.accept(MEM_START, !self.running);
        }
    }

    /// Each step looks only at state that no earlier step has changed, as registers would.
    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        let was_holding = !self.held.is_empty();
        let group = self.next_group(io);
        let is_empty = self.allocated == self.committed && self.loads.iter().all(|load| load.tags.is_empty());
        let is_idle = is_empty && group.is_none() && self.held.is_empty();
        let mut active = group.is_some() || was_holding == self.held.is_empty();
        if let Some(word) = self.awaited.take().and_then(|port| self.loads[port].words.back_mut()) {
            *word = io.input(io.operands() - 1).cloned().unwrap_or_default();
            active = true;
        }
        active |= self.announce();
        active |= self.access(io);
        active |= self.exchange(io);
        if let Some(group) = group {
            self.allocate(group);
        }
        active |= self.layout.is_master && self.follow_run(io, is_idle);
        self.make_plan();
        active
    }

    fn awaited(&self, io: &Io<'_>, side: Side, port: usize) -> Option<Awaited> {
        let Layout { groups, loads, stores, .. } = &self.layout;
        if let Some((load, access)) = self.loads.iter().zip(loads).nth(port).filter(|_| side == Side::Result)
        {
            if load.addresses.is_empty() || !load.words.is_empty() {
                return Some(Awaited::new([access.operand]));
            } else if load.tags.is_empty() && self.held.is_empty() {
                return Some(Awaited::new([groups[access.group].operand]));
            }
        }
        // All else waits for the oldest accesses.
        let next_store = self.committed + self.window.len();
        let is_due = |port: &Port, tag| port.addresses.is_empty() && port.tags.front() == Some(&tag);
        let due_loads = self.loads.iter().zip(loads).filter(|(load, _)| is_due(load, self.committed));
        let due_stores = self.stores.iter().zip(stores).filter(|(store, _)| is_due(store, next_store));
        let mut operands: Vec<_> = due_loads.chain(due_stores).map(|(_, access)| access.operand).collect();
        let oldest = self.window.front().filter(|&&(store, _)| self.stores[store].words.is_empty());
        operands.extend(oldest.map(|&(store, _)| stores[store].operand + 1));
        Some(match (operands.is_empty(), side) {
            (false, _) => Awaited::new(operands).because("has accesses under way".into(), []),
            (true, Side::Result) if self.held.is_empty() && self.layout.is_master => {
                Awaited::new([if self.running { io.operands() - 1 } else { MEM_START }])
            }
            _ => return None,
        })
    }
}
