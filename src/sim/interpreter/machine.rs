//! The ops' models, wired together and stepped by events: only what has a changed input runs again.

use crate::diagnostic::{Error, Result};
use crate::ir::Type;
use crate::ir::contract::{Awaited, Io, Memory, Model, Side, Signal, Wire};
use crate::netlist::{ChannelId, Netlist, NodeId, SignalGraph};

/// A unit, or a port of an instance.
struct Unit {
    node: NodeId,
    model: Box<dyn Model>,
    /// Its operands' and then its results' wires or memories.
    ports: Box<[u32]>,
    operands: usize,
    /// Its steps: offer, accept and clock.
    steps: [u32; 3],
}

/// What a meter counts of a channel that has no handshake.
#[derive(Clone, Copy)]
pub(in crate::sim) enum Tap {
    /// The reads and writes of the memory at this position.
    Memory(usize),
    /// The cycles in which the wire is high, as transfers.
    Bit,
    Nothing,
}

/// The model of an instance's port.
struct Through;

impl Model for Through {
    fn offer(&self, io: &mut Io<'_>) {
        io.pass(0, 0);
    }

    fn accept(&self, io: &mut Io<'_>) {
        io.accept(0, io.ready(0));
    }

    fn is_clocked(&self) -> bool {
        false
    }
}

/// Steps are numbered in the order in which they should run: every offer with the flow, every accept against it,
/// and then every clock. The last number is no step, and stands where nothing need run.
pub(in crate::sim) struct Machine {
    units: Vec<Unit>,
    pub wires: Vec<Wire>,
    pub memories: Vec<Memory>,
    /// The unit of each offer and accept step.
    owners: Vec<u32>,
    /// One bit for each step. Clock steps start at a word of their own.
    pending: Vec<u64>,
    first_clock_word: usize,
    edge: Vec<u64>,
    /// For each node, its first memory. A memory passed to an instance stays the same memory.
    memory_of: Vec<u32>,
}

impl Machine {
    pub fn new(netlist: &Netlist<'_>) -> Result<Self> {
        let graph = netlist.graph();
        let mut machine = Self {
            units: Vec::new(),
            wires: vec![Wire::default(); graph.edge_count()],
            memories: Vec::new(),
            owners: Vec::new(),
            pending: Vec::new(),
            first_clock_word: 0,
            edge: Vec::new(),
            memory_of: vec![0; graph.node_count()],
        };
        for node in graph.node_indices() {
            machine.memory_of[node.index()] = machine.memories.len() as u32;
            let is_memory =
                |&channel: &ChannelId| channel == ChannelId::end() || netlist.ty(channel).words().is_some();
            machine.memories.extend(
                netlist
                    .pins(node, Side::Result)
                    .iter()
                    .filter(|channel| is_memory(channel))
                    .map(|_| Memory::default()),
            );
        }
        let nodes = machine.add_units(netlist)?;
        machine.schedule(netlist, &nodes)?;
        for unit in 0..machine.units.len() {
            machine.with_io(unit, |model, io| model.power_up(io));
        }
        Ok(machine)
    }

    /// The memory that a node provides.
    pub fn memory(&mut self, node: NodeId) -> &mut Memory {
        &mut self.memories[self.memory_of[node.index()] as usize]
    }

    /// The ports of the bench: it drives wires as a unit does.
    pub fn io<'a>(&'a mut self, operands: &'a [u32], results: &'a [u32]) -> Io<'a> {
        Io {
            wires: &mut self.wires,
            memories: &mut self.memories,
            operands,
            results,
            pending: &mut self.pending,
        }
    }

    /// The channels whose bits in a meter's row are not valid and ready.
    pub fn taps(&self, netlist: &Netlist<'_>) -> Vec<(usize, Tap)> {
        let tap = |channel: ChannelId| match netlist.ty(channel) {
            Type::Memory(..) => Some(Tap::Memory(self.port(netlist, channel) as usize)),
            Type::BIT => Some(Tap::Bit),
            Type::Raw(_) => Some(Tap::Nothing),
            _ => None,
        };
        netlist.graph().edge_indices().filter_map(|channel| Some((channel.index(), tap(channel)?))).collect()
    }

    /// Writes a meter's row, and forgets what the memories did.
    pub fn sample(&mut self, taps: &[(usize, Tap)], row: &mut [u8]) {
        let state = |wire: &Wire| u8::from(wire.token.is_some()) << 1 | u8::from(wire.ready);
        for (byte, wires) in row.iter_mut().zip(self.wires.chunks(4)) {
            *byte = wires.iter().rfold(0, |byte, wire| byte << 2 | state(wire));
        }
        for &(channel, tap) in taps {
            let bits = match tap {
                Tap::Memory(memory) => self.memories[memory].used,
                Tap::Bit => 3 * self.wires[channel].token.as_ref().map_or(0, |bit| bit.low() as u8),
                Tap::Nothing => 0,
            };
            let (byte, shift) = (&mut row[channel / 4], 2 * (channel % 4));
            *byte = *byte & !(3 << shift) | bits << shift;
        }
        self.memories.iter_mut().for_each(|memory| memory.used = 0);
    }

    /// What a node's model says that one of its ports waits for.
    pub fn awaited(&mut self, node: NodeId, side: Side, port: usize) -> Option<Awaited> {
        let unit = self.units.binary_search_by_key(&node, |unit| unit.node).ok()?;
        self.with_io(unit, |model, io| model.awaited(io, side, port))
    }

    /// Runs combinational steps until none is pending. That ends, because no signal depends on itself.
    pub fn settle(&mut self) {
        let count = self.units.len();
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for word in 0..self.first_clock_word {
                while self.pending[word] != 0 {
                    let step = 64 * word + self.pending[word].trailing_zeros() as usize;
                    self.pending[word] &= self.pending[word] - 1;
                    self.with_io(self.owners[step] as usize, |model, io| {
                        if step < count { model.offer(io) } else { model.accept(io) }
                    });
                    is_settled = false;
                }
            }
        }
    }

    /// Takes a clock edge in every unit whose state or ports have changed.
    pub fn clock(&mut self) {
        let words = self.first_clock_word..self.first_clock_word + self.edge.len();
        self.edge.copy_from_slice(&self.pending[words.clone()]);
        self.pending[words].fill(0);
        for word in 0..self.edge.len() {
            let mut bits = self.edge[word];
            while bits != 0 {
                let unit = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                if self.with_io(unit, |model, io| model.clock(io)) {
                    Wire::wake(&mut self.pending, self.units[unit].steps);
                }
            }
        }
    }

    #[inline]
    fn with_io<T>(&mut self, unit: usize, act: impl FnOnce(&mut dyn Model, &mut Io<'_>) -> T) -> T {
        let Unit { model, ports, operands, .. } = &mut self.units[unit];
        let (operands, results) = ports.split_at(*operands);
        act(
            &mut **model,
            &mut Io {
                wires: &mut self.wires,
                memories: &mut self.memories,
                operands,
                results,
                pending: &mut self.pending,
            },
        )
    }

    fn add_units(&mut self, netlist: &Netlist<'_>) -> Result<Vec<NodeId>> {
        let (mut nodes, mut errors) = (Vec::new(), Vec::new());
        for node in netlist.graph().node_indices().filter(|&node| !netlist.is_outer_port(node)) {
            let (operands, results) = (netlist.pins(node, Side::Operand), netlist.pins(node, Side::Result));
            let model = match netlist.op(node) {
                Some(op) if op.callee().is_some() => Err(op
                    .error("the interpreter cannot run an external function's RTL")
                    .note("use `handloom sim`")),
                Some(op) => op.model(),
                None if netlist.ty(operands[0]).is_handshake() => Ok(Box::new(Through) as _),
                None => continue,
            };
            let mut own_memories = self.memory_of[node.index()]..;
            let operand_ports = operands.iter().map(|&channel| self.port(netlist, channel));
            let result_ports = results.iter().map(|&channel| {
                match channel != ChannelId::end() && netlist.ty(channel).words().is_none() {
                    true => channel.index() as u32,
                    false => own_memories.next().unwrap_or_default(),
                }
            });
            let ports = operand_ports.chain(result_ports).collect();
            match model {
                Ok(model) => {
                    self.units.push(Unit { node, model, ports, operands: operands.len(), steps: [0; 3] })
                }
                Err(error) => errors.push(error),
            }
            nodes.push(node);
        }
        Error::check(errors).map(|()| nodes)
    }

    /// An operand's wire or, behind any instances' ports, its memory.
    fn port(&self, netlist: &Netlist<'_>, mut channel: ChannelId) -> u32 {
        if netlist.ty(channel).words().is_none() {
            return channel.index() as u32;
        }
        loop {
            let provider = netlist.ends(channel).0;
            match (netlist.op(provider), netlist.pins(provider, Side::Operand)) {
                (None, &[outer]) => channel = outer,
                _ => {
                    let earlier =
                        netlist.pins(provider, Side::Result).iter().take_while(|&&result| result != channel);
                    let memories = earlier.filter(|&&result| {
                        result == ChannelId::end() || netlist.ty(result).words().is_some()
                    });
                    return self.memory_of[provider.index()] + memories.count() as u32;
                }
            }
        }
    }

    /// Numbers the steps, and tells each wire which of them read it.
    fn schedule(&mut self, netlist: &Netlist<'_>, nodes: &[NodeId]) -> Result<()> {
        let signals = SignalGraph::new(netlist);
        let mut ranks = vec![[0; 2]; netlist.graph().node_count()];
        for (rank, id) in signals.order()?.into_iter().enumerate() {
            if let (Some((channel, signal)), Some(driver)) = (signals.signal(id), signals.driver(id))
                && (signal == Signal::Data || !matches!(netlist.ty(channel), Type::Raw(_)))
            {
                ranks[driver.index()][usize::from(signal == Signal::Ready)] = rank;
            }
        }
        let count = self.units.len();
        for phase in [0, 1] {
            let mut order: Vec<_> = (0..count as u32).collect();
            order.sort_by_key(|&unit| ranks[nodes[unit as usize].index()][phase]);
            self.owners.extend(order);
        }
        (0..)
            .zip(&self.owners)
            .for_each(|(step, &unit)| self.units[unit as usize].steps[step as usize / count] = step);
        self.first_clock_word = (2 * count).div_ceil(64);
        self.edge = vec![0; count.div_ceil(64)];
        self.pending = vec![0; self.first_clock_word + self.edge.len() + 1];
        let nothing = 64 * self.pending.len() as u32 - 1;
        self.wires.iter_mut().for_each(|wire| (wire.on_token, wire.on_ready) = ([nothing; 3], [nothing; 3]));
        for (number, (unit, &node)) in self.units.iter_mut().zip(nodes).enumerate() {
            unit.steps[2] =
                if unit.model.is_clocked() { (64 * self.first_clock_word + number) as u32 } else { nothing };
            Wire::wake(&mut self.pending, unit.steps);
            let mut listen = |side, channels: &[ChannelId], phase: usize| {
                for wire in channels.iter().filter(|&&channel| channel != ChannelId::end()) {
                    let wire = &mut self.wires[wire.index()];
                    (if side == Side::Operand { &mut wire.on_token } else { &mut wire.on_ready })[phase] =
                        unit.steps[phase];
                }
            };
            [Side::Operand, Side::Result]
                .into_iter()
                .for_each(|side| listen(side, netlist.pins(node, side), 2));
            for path in &netlist.shape(node).paths {
                for (from, to) in path.from.iter().flat_map(|from| path.to.first().map(|to| (from, to))) {
                    let channels = netlist.pins(node, from.side);
                    listen(
                        from.side,
                        &channels[from.positions(channels.len())],
                        usize::from(to.side == Side::Operand),
                    );
                }
            }
        }
        Ok(())
    }
}
