//! The one sentence that says what to look at.

use super::{LoopProfile, Profile};
use crate::diagnostic::quoted;
use crate::ir::contract::Side;
use crate::netlist::{ChannelId, NodeId};
use crate::sim::words::{list, located, port};
use crate::throughput::{Interval, Limit};

/// A measured interval within this factor of the predicted one has the predicted cause.
const AGREEMENT: f64 = 1.1;
/// How far a wait is followed back, which also ends the walk on a ring.
const MOST_STEPS: usize = 16;

impl Profile<'_> {
    /// The position of the loop that takes the most cycles outside its inner loops, and those cycles.
    fn busiest_loop(&self) -> Option<(usize, u64)> {
        let mut own: Vec<_> = self.loops.iter().map(|measured| measured.cycles).collect();
        for (measured, parent) in self
            .loops
            .iter()
            .zip(&self.outline.loops)
            .filter_map(|(measured, own)| Some((measured, own.parent?)))
        {
            own[parent] = own[parent].saturating_sub(measured.cycles);
        }
        own.into_iter()
            .enumerate()
            .filter(|&(at, _)| self.loops[at].interval.is_some())
            .max_by_key(|&(_, cycles)| cycles)
    }

    /// What limits the run most.
    pub fn bottleneck(&self) -> String {
        let Some((position, cycles)) = self.busiest_loop() else {
            let wait = self.longest_wait(|_| true).map(|wait| format!(", and {wait}"));
            return format!(
                "no loop repeats, so the time is that of the longest path{}.",
                wait.unwrap_or_default()
            );
        };
        let measured = &self.loops[position];
        let (name, share) = (located(self.netlist, measured.header), self.percent(cycles));
        let wait = self.longest_wait(|channel| {
            let (consumer, transfers) =
                (self.netlist.ends(channel).1, self.channels[channel.index()].transfers);
            // A token that enters a loop waits for all its iterations, which says nothing.
            let loops = [self.netlist.ends(channel).0, consumer].map(|end| self.outline.loop_of[end.index()]);
            loops[0] == Some(position) && (loops[1] == loops[0] || 2 * transfers > measured.iterations)
        });
        let wait = wait.map(|wait| format!("; {wait}")).unwrap_or_default();
        let interval = measured.interval.unwrap_or_default();
        let pace =
            format!("the loop at {name} takes {share}% of the run, at {interval:.2} cycles an iteration");
        match self.predicted_cause(measured) {
            _ if self.outline.loops.iter().any(|inner| inner.parent == Some(position)) => {
                format!("the loop at {name} spends {share}% of the run outside its inner loops{wait}.")
            }
            _ if interval <= AGREEMENT => format!("{pace}, so only fewer iterations would make it faster."),
            Some(Limit::Recurrence(nodes)) => {
                format!("{pace}, because each needs a value that goes round {}.", self.slow_ops(nodes))
            }
            Some(Limit::Slots(_)) => format!("{pace}, for lack of slots, which --rebuffer would add{wait}."),
            Some(&Limit::ReadPort(node, loads)) => {
                format!("{pace}, because {loads} loads share the read port of {}.", self.memory_of(node))
            }
            Some(&Limit::WritePort(node, stores)) => {
                format!("{pace}, because {stores} stores share the write port of {}.", self.memory_of(node))
            }
            Some(Limit::FullRate) | None => format!("{pace}, which is slower than predicted{wait}."),
        }
    }

    /// The limit of the fastest way through a loop that is slow enough to explain what was measured.
    fn predicted_cause<'p>(&self, measured: &'p LoopProfile) -> Option<&'p Limit> {
        let predicted = measured.predicted.as_ref()?;
        let explains = |interval: Interval| measured.interval <= Some(AGREEMENT * interval.value());
        let mut paces = predicted.fastest.iter().chain([&predicted.slowest]);
        paces.find(|pace| pace.interval.is_some_and(explains)).map(|pace| &pace.limit)
    }

    /// The ops of a cycle that take time.
    fn slow_ops(&self, nodes: &[NodeId]) -> String {
        let slow: Vec<_> =
            nodes.iter().copied().filter(|&node| self.netlist.shape(node).latency > 0).collect();
        list(self.netlist, if slow.is_empty() { nodes } else { &slow }.iter().copied())
    }

    /// The memory behind an interface.
    fn memory_of(&self, interface: NodeId) -> String {
        quoted(self.netlist.name(self.netlist.memory_behind(interface)))
    }

    /// The op that holds up a token the longest by itself, or the one that it waits for, and the operand that it lacks.
    fn longest_wait(&self, counts: impl Fn(ChannelId) -> bool) -> Option<String> {
        let (netlist, mut own_stalls) = (self.netlist, vec![0; self.channels.len()]);
        self.working_channels()
            .filter(|&channel| counts(channel))
            .for_each(|channel| own_stalls[channel.index()] = self.own_stalls(channel));
        let worst = netlist
            .graph()
            .edge_indices()
            .max_by_key(|channel| own_stalls[channel.index()])
            .filter(|channel| own_stalls[channel.index()] > 0)?;
        let operands = |node| netlist.pins(node, Side::Operand).iter().copied();
        let late = |channel: ChannelId| {
            let others = operands(netlist.ends(channel).1)
                .filter(|&other| other != channel && netlist.ty(other).is_handshake());
            // A memory's interface has operands of other accesses, which are idle or always ready.
            let is_partner = |other: &ChannelId| {
                self.channels[other.index()].transfers.abs_diff(self.channels[channel.index()].transfers)
                    <= self.channels[channel.index()].transfers / 2
            };
            let starved = |other: &ChannelId| self.channels[other.index()].starved;
            others
                .filter(is_partner)
                .max_by_key(starved)
                .filter(|other| 2 * starved(other) >= own_stalls[channel.index()])
        };
        let earlier = |&channel: &ChannelId| {
            operands(netlist.ends(late(channel)?).0)
                .find(|other| 2 * own_stalls[other.index()] > own_stalls[worst.index()])
        };
        let channel = std::iter::successors(Some(worst), earlier).take(MOST_STEPS).last()?;
        let late = late(channel).map(|late| {
            format!(
                ", waiting for {} from {}",
                port(netlist, late, Side::Operand),
                quoted(netlist.name(netlist.ends(late).0))
            )
        });
        let (op, port) = (located(netlist, netlist.ends(channel).1), port(netlist, channel, Side::Operand));
        Some(format!(
            "{op} stalls {port} for {} cycles{}",
            own_stalls[channel.index()],
            late.unwrap_or_default()
        ))
    }
}
