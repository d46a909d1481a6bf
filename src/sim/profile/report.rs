//! A profile as text, as JSON, and as annotations.

use std::cmp::Reverse;
use std::fmt;

use serde_json::{Value, json};
use smol_str::SmolStr;

use super::{LoopProfile, Profile};
use crate::diagnostic::printable;
use crate::ir::Type;
use crate::netlist::{ChannelId, NodeId};
use crate::sim::Traffic;
use crate::throughput::{Interval, Pace};
use crate::timing::{Annotations, Count};

/// The most rows of one table in the text. The JSON has them all.
const MOST_ROWS: usize = 8;

impl LoopProfile {
    /// The predicted intervals of the fastest and the slowest way through it.
    fn predictions(&self) -> Option<[f64; 2]> {
        let (predicted, value) = (self.predicted.as_ref()?, |pace: &Pace| pace.interval.map(Interval::value));
        Some([value(predicted.fastest.as_ref().unwrap_or(&predicted.slowest))?, value(&predicted.slowest)?])
    }
}

impl Profile<'_> {
    /// The counts by op name. An op of a function with several instances gets their sum.
    pub fn annotations(&self) -> Annotations {
        let netlist = self.netlist;
        let mut annotations = Annotations::of(netlist.module().func(netlist.top()).name());
        let mut note = |node, key: Count<'_>, count: u64, combine: fn(u64, u64) -> u64| {
            if let Some(op) = netlist.op(node) {
                let known = annotations.entry(op).profile.entry(key.to_string()).or_default();
                *known = combine(*known, count);
            }
        };
        for (channel, ports) in netlist.graph().edge_indices().zip(netlist.port_names()) {
            let traffic = self.channels[channel.index()];
            let (Traffic { transfers, stalled, starved }, (reads, writes)) =
                (traffic, traffic.reads_and_writes());
            for (node, port) in <[_; 2]>::from(netlist.ends(channel)).into_iter().zip(&ports) {
                let counts = match netlist.ty(channel) {
                    Type::Memory(..) => &[(Count::Reads(port), reads), (Count::Writes(port), writes)][..],
                    Type::Raw(_) => &[],
                    _ => &[
                        (Count::Transfers(port), transfers),
                        (Count::Stalled(port), stalled),
                        (Count::Starved(port), starved),
                    ],
                };
                counts.iter().for_each(|&(key, count)| note(node, key, count, u64::saturating_add));
            }
        }
        netlist
            .graph()
            .node_indices()
            .for_each(|node| note(node, Count::Cycles, self.cycles, u64::saturating_add));
        self.peaks.iter().for_each(|&(node, peak)| note(node, Count::Peak, peak, u64::max));
        for measured in &self.loops {
            note(measured.header, Count::LoopIterations, measured.iterations, u64::saturating_add);
            note(measured.header, Count::LoopCycles, measured.cycles, u64::saturating_add);
        }
        annotations
    }

    /// Everything that was measured.
    pub fn json(&self) -> Value {
        let (netlist, ports) = (self.netlist, self.netlist.port_names());
        let channel = |channel: ChannelId| {
            let (Traffic { transfers, stalled, starved }, (from, to)) =
                (self.channels[channel.index()], netlist.ends(channel));
            let (name, from, to) = (self.channel_name(channel, &ports), netlist.name(from), netlist.name(to));
            json!({ "name": name, "from": from, "to": to, "transfers": transfers, "stalled": stalled, "starved": starved })
        };
        let buffer = |&(node, peak): &(NodeId, u64)| json!({ "name": netlist.name(node), "slots": netlist.shape(node).capacity, "peak": peak });
        let memory = |channel: ChannelId| {
            let (reads, writes) = self.channels[channel.index()].reads_and_writes();
            json!({ "name": netlist.name(netlist.ends(channel).0), "reads": reads, "writes": writes })
        };
        let one_loop = |measured: &LoopProfile| {
            let LoopProfile { header, iterations, cycles, interval, .. } = measured;
            let (name, predicted) = (netlist.name(*header), measured.predictions());
            json!({ "name": name, "iterations": iterations, "cycles": cycles, "interval": interval, "predicted": predicted })
        };
        let handshakes = netlist.graph().edge_indices().filter(|&channel| netlist.ty(channel).is_handshake());
        json!({
            "cycles": self.cycles,
            "loops": Value::from_iter(self.loops.iter().map(one_loop)),
            "memories": Value::from_iter(self.memories().map(memory)),
            "buffers": Value::from_iter(self.peaks.iter().map(buffer)),
            "channels": Value::from_iter(handshakes.map(channel)),
            "bottleneck": self.bottleneck(),
        })
    }

    /// As the module names it, but with the ports of wide ops at hand.
    fn channel_name(&self, channel: ChannelId, ports: &[[SmolStr; 2]]) -> String {
        let (into, [result, operand]) = (self.netlist.graph()[channel].into, &ports[channel.index()]);
        match <[_; 2]>::from(self.netlist.ends(channel)).map(|end| self.netlist.op(end)) {
            [Some(from), Some(to)] => format!("{}_{result}_{operand}_{}", from.label(), to.label()),
            _ => self.netlist.module().channel_name(into.op, into.operand as usize),
        }
    }

    fn share(&self, count: u64) -> String {
        format!("{count} ({}%)", self.percent(count))
    }

    pub(super) fn percent(&self, cycles: u64) -> f64 {
        (100.0 * cycles as f64 / self.cycles.max(1) as f64).round()
    }

    /// The positions of the loops, each followed by those inside it.
    fn nested_order(&self) -> Vec<usize> {
        let mut inner = vec![Vec::new(); self.loops.len() + 1];
        for (position, own) in self.outline.loops.iter().enumerate().rev() {
            inner[own.parent.unwrap_or(self.loops.len())].push(position);
        }
        let mut due = inner.pop().unwrap_or_default();
        std::iter::from_fn(|| due.pop().inspect(|&position| due.append(&mut inner[position]))).collect()
    }
}

/// The rows with the highest keys, in their own order, under a heading.
fn table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    heading: [&str; N],
    rows: impl Iterator<Item = (u64, [String; N])>,
) -> fmt::Result {
    let mut rows: Vec<_> = rows.enumerate().collect();
    rows.sort_by_key(|&(_, (key, _))| Reverse(key));
    let hidden = rows.split_off(MOST_ROWS.min(rows.len())).len();
    rows.sort_by_key(|&(position, _)| position);
    let rows: Vec<_> = [heading.map(String::from)]
        .into_iter()
        .chain(rows.into_iter().map(|(_, (_, cells))| cells))
        .collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for row in rows.iter().filter(|_| rows.len() > 1) {
        write!(f, "\n{:1$}", row[0], widths[0].min(60))?;
        (1..N).try_for_each(|column| write!(f, "  {:>1$}", row[column], widths[column]))?;
    }
    match (rows.len(), hidden) {
        (1, _) => Ok(()),
        (_, 0) => writeln!(f),
        _ => writeln!(f, "\nand {hidden} more"),
    }
}

impl fmt::Display for Profile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (netlist, name) = (self.netlist, |node| printable(self.netlist.name(node)));
        let loops = self.nested_order().into_iter().map(|position| {
            let (measured, own) = (&self.loops[position], &self.outline.loops[position]);
            let predicted = match measured.predictions() {
                Some([fastest, slowest]) if fastest < slowest => format!("{fastest:.2} to {slowest:.2}"),
                Some([_, slowest]) => format!("{slowest:.2}"),
                None => "-".into(),
            };
            let name = "  ".repeat(own.depth.clamp(1, 8) - 1) + &name(measured.header);
            let interval = measured.interval.map_or("-".into(), |interval| format!("{interval:.2}"));
            (
                measured.cycles,
                [name, measured.iterations.to_string(), self.share(measured.cycles), interval, predicted],
            )
        });
        table(f, ["loop at", "iterations", "cycles", "II", "predicted"], loops)?;
        let memories = self.memories().map(|channel| {
            let (reads, writes) = self.channels[channel.index()].reads_and_writes();
            (reads.max(writes), [name(netlist.ends(channel).0), self.share(reads), self.share(writes)])
        });
        table(f, ["memory", "reads", "writes"], memories)?;
        let mut stalled: Vec<_> =
            self.working_channels().filter(|&channel| self.own_stalls(channel) > 0).collect();
        // One token that waits for the whole run, as a result's may, holds nothing up.
        stalled.retain(|channel| self.channels[channel.index()].transfers > 1);
        stalled.sort_by_key(|&channel| Reverse(self.own_stalls(channel)));
        let ports = netlist.port_names();
        let channels = stalled.into_iter().map(|channel| {
            let Traffic { transfers, stalled, starved } = self.channels[channel.index()];
            (
                self.own_stalls(channel),
                [
                    printable(&self.channel_name(channel, &ports)),
                    transfers.to_string(),
                    self.share(stalled),
                    self.share(starved),
                ],
            )
        });
        table(f, ["stalls begin at", "transfers", "stalled", "starved"], channels)?;
        let slots = |node| u64::from(netlist.shape(node).capacity);
        let buffers = self.peaks.iter().filter(|&&(node, _)| slots(node) > 1);
        table(
            f,
            ["buffer", "slots", "peak"],
            buffers
                .map(|&(node, peak)| (slots(node), [name(node), slots(node).to_string(), peak.to_string()])),
        )?;
        write!(f, "\nbottleneck: {}", self.bottleneck())
    }
}
