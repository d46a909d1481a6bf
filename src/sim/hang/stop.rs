//! What is known of a stopped circuit.

use super::Deadlock;
use super::wiring::{handshakes, tied_operands};
use crate::ir::contract::{Awaited, Side};
use crate::netlist::{ChannelId, Netlist, NodeId};
use crate::sim::interpreter::{self, Machine};
use crate::sim::{Call, Ending, Outcome, Settings};

/// The transfers on one channel.
#[derive(Clone, Copy, Default)]
pub(super) struct Past {
    pub tokens: u64,
    pub last_cycle: Option<u64>,
}

pub(super) struct Stop<'a> {
    pub netlist: &'a Netlist<'a>,
    pub deadlock: Deadlock,
    free: Vec<bool>,
    /// Both are missing if the interpreter cannot run the design, or does not stop as the RTL did.
    machine: Option<Machine>,
    past: Vec<Past>,
}

impl<'a> Stop<'a> {
    /// Knows nothing of the past.
    pub fn new(netlist: &'a Netlist<'a>, deadlock: Deadlock, machine: Option<Machine>) -> Self {
        Self { netlist, deadlock, free: netlist.free_running(), machine, past: Vec::new() }
    }

    /// Runs to the deadlock again, for the ops' states and the channels' past.
    pub fn replay(netlist: &'a Netlist<'a>, calls: &[Call], outcome: &Outcome, deadlock: &Deadlock) -> Self {
        let stop = Self::new(netlist, deadlock.clone(), None);
        let max_cycles = outcome.cycles + 2 * crate::sim::bench::patience(netlist);
        match Self::run(netlist, calls, Settings { max_cycles, ..outcome.settings }) {
            Some((Outcome { ending: Ending::Deadlock(_), cycles, .. }, machine, past))
                if cycles == outcome.cycles =>
            {
                Self { machine: Some(machine), past, ..stop }
            }
            _ => stop,
        }
    }

    fn run(
        netlist: &Netlist<'_>,
        calls: &[Call],
        settings: Settings,
    ) -> Option<(Outcome, Machine, Vec<Past>)> {
        let mut machine = Machine::new(netlist).ok()?;
        let mut past = vec![Past::default(); machine.wires.len()];
        let outcome = interpreter::watch(&mut machine, netlist, calls, settings, |cycle, machine| {
            for (past, _) in past.iter_mut().zip(&machine.wires).filter(|(_, wire)| wire.moves()) {
                *past = Past { tokens: past.tokens + 1, last_cycle: Some(cycle) };
            }
        });
        Some((outcome, machine, past))
    }

    pub fn is_replayed(&self) -> bool {
        self.machine.is_some()
    }

    pub fn past(&self, channel: ChannelId) -> Past {
        self.past.get(channel.index()).copied().unwrap_or_default()
    }

    pub fn is_valid(&self, channel: ChannelId) -> bool {
        self.deadlock.channels[channel.index()].0
    }

    pub fn is_ready(&self, channel: ChannelId) -> bool {
        self.deadlock.channels[channel.index()].1
    }

    /// Whether it offers a token that is not taken. A source's tokens never run out, and so do not count.
    pub fn is_stalled(&self, channel: ChannelId) -> bool {
        self.is_valid(channel) && !self.is_ready(channel) && !self.free[channel.index()]
    }

    /// The operands of a node that are stalled.
    pub fn held(&self, node: NodeId) -> impl Iterator<Item = (usize, ChannelId)> {
        handshakes(self.netlist, node, Side::Operand).filter(|&(_, channel)| self.is_stalled(channel))
    }

    /// What a port depends on, by its op's model or else by its shape.
    pub fn awaited(&mut self, node: NodeId, side: Side, port: usize) -> Awaited {
        let stated = self.machine.as_mut().and_then(|machine| machine.awaited(node, side, port));
        stated.unwrap_or_else(|| Awaited::new(tied_operands(self.netlist, node, side, port)))
    }
}
