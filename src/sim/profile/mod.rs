//! Where a run's cycles went: by channel, buffer, memory and loop.

mod bottleneck;
mod report;

use super::meter::{CHANNELS_IN_WORD, Laps};
use super::{Meter, Settings, Traffic};
use crate::ir::contract::Side;
use crate::netlist::{ChannelId, Netlist, NodeId};
use crate::throughput::{self, LoopPace, Outline};

/// Sets up a meter for a profile, and reads it after the run.
pub struct Profiler<'a> {
    /// Hand this to either simulator's `measure`.
    pub meter: Meter,
    netlist: &'a Netlist<'a>,
    outline: Outline,
    buffers: Vec<NodeId>,
}

/// What one run measured.
pub struct Profile<'a> {
    netlist: &'a Netlist<'a>,
    outline: Outline,
    /// The cycles counted.
    pub cycles: u64,
    /// For each channel. A memory's reads and writes are there too.
    pub channels: Vec<Traffic>,
    /// Each op that stores tokens between one operand and one result, and the most that it held.
    pub peaks: Vec<(NodeId, u64)>,
    /// Outer loops first.
    pub loops: Vec<LoopProfile>,
}

/// What one loop did.
#[derive(Clone, Debug)]
pub struct LoopProfile {
    /// The op that names it.
    pub header: NodeId,
    /// How many iterations began.
    pub iterations: u64,
    /// The cycles that they took, inner loops included.
    pub cycles: u64,
    /// The mean cycles from one iteration to the next, once it is under way; none if it never repeated.
    pub interval: Option<f64>,
    /// What static analysis expects, if it holds no other loop.
    pub predicted: Option<LoopPace>,
}

impl<'a> Profiler<'a> {
    /// For a run with these settings.
    pub fn new(netlist: &'a Netlist<'a>, settings: Settings) -> Self {
        let (mut meter, outline) = (Meter::throughout(netlist, settings), Outline::new(netlist));
        let mut buffers = Vec::new();
        for node in netlist.graph().node_indices() {
            if let (&[operand], &[result], capacity @ 1..) = (
                netlist.pins(node, Side::Operand),
                netlist.pins(node, Side::Result),
                netlist.shape(node).capacity,
            ) {
                meter.add_level([operand, result], capacity);
                buffers.push(node);
            }
        }
        let free = netlist.free_running();
        for (node, op) in netlist.units() {
            for lane in (op.kind().lanes)(op).iter().filter(|lane| lane.choices().is_empty()) {
                let operands =
                    lane.operands.iter().map(|&operand| netlist.pins(node, Side::Operand)[operand as usize]);
                let operands: Vec<_> = operands
                    .filter(|&channel| netlist.ty(channel).is_handshake() && !free[channel.index()])
                    .collect();
                for (at, &channel) in operands.iter().enumerate() {
                    let near = operands
                        .iter()
                        .skip(at.saturating_sub(CHANNELS_IN_WORD))
                        .take(2 * CHANNELS_IN_WORD + 1);
                    near.for_each(|&partner| meter.add_partner(channel, partner));
                }
            }
        }
        outline.loops.iter().flat_map(|own| &own.heads).for_each(|head| meter.add_laps(head.iter().copied()));
        Self { meter, netlist, outline, buffers }
    }

    /// Reads the meter.
    pub fn finish(self) -> Profile<'a> {
        let Self { meter, netlist, outline, buffers } = self;
        let mut paces: foldhash::HashMap<_, _> = throughput::predict(netlist)
            .into_iter()
            .filter(|pace| pace.is_innermost)
            .map(|pace| (pace.header, pace))
            .collect();
        let mut laps = meter.laps.iter();
        let measured = outline.loops.iter().map(|own| {
            // Some values may run ahead for a while; the loop is as fast as its slowest.
            let heads = laps.by_ref().take(own.heads.len());
            let slowest =
                heads.max_by(|a, b| a.interval().unwrap_or(0.0).total_cmp(&b.interval().unwrap_or(0.0)));
            let laps = slowest.cloned().unwrap_or_default();
            let last_laps = laps.entries as f64 * laps.interval().unwrap_or(1.0);
            LoopProfile {
                header: own.header,
                iterations: laps.entries + laps.counts[0] + laps.counts[1],
                cycles: laps.cycles[0] + laps.cycles[1] + last_laps as u64,
                interval: laps.interval(),
                predicted: paces.remove(&own.header),
            }
        });
        let mut loops: Vec<_> = measured.collect();
        // The last lap is not seen to end, and may have been longer than the others.
        let mut inner_cycles = vec![0; loops.len()];
        for (position, own) in outline.loops.iter().enumerate().rev() {
            loops[position].cycles = loops[position].cycles.max(inner_cycles[position]).min(meter.cycles());
            own.parent.into_iter().for_each(|parent| inner_cycles[parent] += loops[position].cycles);
        }
        let peaks = buffers.into_iter().zip(meter.levels.iter().map(|level| level.peak())).collect();
        Profile { netlist, outline, cycles: meter.cycles(), channels: meter.traffic(), peaks, loops }
    }
}

impl Laps {
    fn interval(&self) -> Option<f64> {
        let kind = self.counts.iter().rposition(|&count| count > 0)?;
        Some(self.cycles[kind] as f64 / self.counts[kind] as f64)
    }
}

impl Profile<'_> {
    /// The channels that carry the circuit's own tokens: no memory, and no source's, which wait all the time.
    fn working_channels(&self) -> impl Iterator<Item = ChannelId> {
        let free = self.netlist.free_running();
        self.netlist
            .graph()
            .edge_indices()
            .filter(move |&channel| self.netlist.ty(channel).is_handshake() && !free[channel.index()])
    }

    /// The pins of each memory, where they enter its interface.
    fn memories(&self) -> impl Iterator<Item = ChannelId> {
        let channels = self.netlist.graph().edge_indices();
        channels.filter(|&channel| {
            self.netlist.ty(channel).words().is_some()
                && self.netlist.op(self.netlist.ends(channel).1).is_some()
        })
    }

    /// The cycles in which a channel is stalled and its consumer's results are not, so that the consumer is the reason.
    fn own_stalls(&self, channel: ChannelId) -> u64 {
        let results = self.netlist.pins(self.netlist.ends(channel).1, Side::Result);
        let passed_on = results
            .iter()
            .filter_map(|result| self.channels.get(result.index()))
            .map(|traffic| traffic.stalled)
            .max();
        self.channels[channel.index()].stalled.saturating_sub(passed_on.unwrap_or(0))
    }
}
