//! Static timing over the graph of single signals.

use petgraph::visit::EdgeRef;

use super::{Delays, Device, End, Leg};
use crate::diagnostic::Result;
use crate::ir::contract::Signal;
use crate::ir::{Op, OpId};
use crate::netlist::{Netlist, NodeId, SignalGraph, SignalId};

/// The point where every path begins.
pub(super) const LAUNCH: usize = 0;
/// The point where every path ends.
pub(super) const CAPTURE: usize = 1;

/// A leg of a unit between two points. With no unit it gathers signals at a hub, and takes no time.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: u32,
    pub to: u32,
    pub leg: Option<(NodeId, Leg)>,
}

/// One unit's part of a path.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The unit or port.
    pub node: NodeId,
    /// The way through it.
    pub leg: Leg,
    /// How long that takes.
    pub delay: f64,
}

/// A path from a register to a register.
#[derive(Clone, Debug)]
pub struct Path {
    /// The sum of its steps.
    pub delay: f64,
    /// Its steps, in order.
    pub steps: Vec<Step>,
}

/// The longest paths of a netlist, through data, valid, ready and the memory ports.
pub struct Timing<'n, 'm> {
    pub(super) netlist: &'n Netlist<'m>,
    /// Each comes after all the links into its start.
    pub(super) links: Vec<Link>,
    pub(super) delays: Vec<Delays>,
    /// For each point, the longest time from a clock edge, and the longest to the next.
    pub(super) before: Vec<f64>,
    pub(super) after: Vec<f64>,
}

impl<'n, 'm> Timing<'n, 'm> {
    /// Times a netlist. Fails if it has a combinational loop.
    pub fn new(netlist: &'n Netlist<'m>, device: &Device) -> Result<Self> {
        let signals = SignalGraph::new(netlist);
        let (links, points) = links(netlist, &signals, signals.order()?);
        let (before, after) = (vec![0.0; points], vec![0.0; points]);
        let mut timing = Self { netlist, links, delays: node_delays(netlist, device), before, after };
        timing.propagate();
        Ok(timing)
    }

    /// The shortest clock period.
    pub fn period(&self) -> f64 {
        self.before[CAPTURE]
    }

    /// The longest path through each node, by its index. A period less this is the node's slack.
    pub fn longest_by_node(&self) -> Vec<f64> {
        let mut longest = vec![0.0_f64; self.delays.len()];
        for link in &self.links {
            if let Some((node, _)) = link.leg {
                longest[node.index()] = longest[node.index()].max(self.longest_through(link));
            }
        }
        longest
    }

    /// Each op with the longest path through it, worst first. A period less this is the op's slack.
    pub fn longest_by_op(&self) -> Vec<(Op<'m>, f64)> {
        let mut longest = std::collections::BTreeMap::<OpId, f64>::new();
        for (node, delay) in self.netlist.graph().node_indices().zip(self.longest_by_node()) {
            if let Some(op) = self.netlist.op(node) {
                longest.entry(op.id()).and_modify(|worst| *worst = worst.max(delay)).or_insert(delay);
            }
        }
        let mut ops: Vec<_> =
            longest.into_iter().map(|(op, delay)| (self.netlist.module().op(op), delay)).collect();
        ops.sort_by(|a, b| b.1.total_cmp(&a.1));
        ops
    }

    /// The longest paths, worst first, no two of which end in the same unit.
    pub fn worst_paths(&self, count: usize) -> Vec<Path> {
        let reach = |link: &Link| self.before[link.from as usize] + self.delay(link);
        let mut latest = vec![None::<&Link>; self.before.len()];
        for link in &self.links {
            let best = &mut latest[link.to as usize];
            *best = best.filter(|best| reach(best) > reach(link)).or(Some(link));
        }
        let mut ends: Vec<_> = self.links.iter().filter(|link| link.to as usize == CAPTURE).collect();
        ends.sort_by(|a, b| reach(b).total_cmp(&reach(a)));
        let mut seen = vec![false; self.delays.len()];
        ends.retain(|link| {
            link.leg.is_some_and(|(node, _)| !std::mem::replace(&mut seen[node.index()], true))
        });
        let path = |end| {
            let backwards = std::iter::successors(Some(end), |link: &&Link| latest[link.from as usize]);
            let step = |link: &Link| link.leg.map(|(node, leg)| Step { node, leg, delay: self.delay(link) });
            let mut steps: Vec<_> = backwards.filter_map(step).collect();
            steps.reverse();
            Path { delay: reach(end), steps }
        };
        ends.into_iter().take(count).map(path).collect()
    }

    #[inline]
    pub(super) fn delay(&self, link: &Link) -> f64 {
        link.leg.map_or(0.0, |(node, leg)| self.delays[node.index()][leg])
    }

    pub(super) fn longest_through(&self, link: &Link) -> f64 {
        self.before[link.from as usize] + self.delay(link) + self.after[link.to as usize]
    }

    /// Brings the times up to date with the delays.
    pub(super) fn propagate(&mut self) {
        self.before.fill(0.0);
        self.after.fill(0.0);
        for link in &self.links {
            let time = self.before[link.from as usize] + self.delay(link);
            self.before[link.to as usize] = self.before[link.to as usize].max(time);
        }
        for link in self.links.iter().rev() {
            let time = self.after[link.to as usize] + self.delay(link);
            self.after[link.from as usize] = self.after[link.from as usize].max(time);
        }
    }
}

fn node_delays(netlist: &Netlist<'_>, device: &Device) -> Vec<Delays> {
    let delays = netlist.graph().node_indices().map(|node| match netlist.op(node) {
        Some(op) => device.delays(op),
        None if netlist.is_outer_port(node) => device.port_delays(),
        None => Delays::default(),
    });
    delays.collect()
}

/// A link and its delay. Channel `c` has the points `3 * c + signal`, and none stands for a register.
pub(crate) struct Hop {
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub delay: f64,
}

/// The links of a netlist that may still have combinational loops, in no order, and the number of points.
pub(crate) fn hops(netlist: &Netlist<'_>, device: &Device) -> (Vec<Hop>, usize) {
    let (signals, delays) = (SignalGraph::new(netlist), node_delays(netlist, device));
    // Hubs have the last numbers, and must come before what they feed.
    let (links, points) = links(netlist, &signals, signals.graph().node_indices().rev());
    let hop = |link: Link| Hop {
        from: (link.from as usize).checked_sub(2),
        to: (link.to as usize).checked_sub(2),
        delay: link.leg.map_or(0.0, |(node, leg)| delays[node.index()][leg]),
    };
    (links.into_iter().map(hop).collect(), points - 2)
}

fn point(signal: SignalId) -> usize {
    2 + signal.index()
}

/// The links in order, and the number of points. A hub is three points, one for each signal that may enter it.
fn links(
    netlist: &Netlist<'_>,
    signals: &SignalGraph<'_, '_>,
    order: impl IntoIterator<Item = SignalId>,
) -> (Vec<Link>, usize) {
    let first_hub = 3 * netlist.graph().edge_count();
    let hub = |id: SignalId, signal: Signal| 2 + first_hub + 3 * (id.index() - first_hub) + signal as usize;
    let mut is_entered = vec![false; 2 + first_hub + 3 * (signals.graph().node_count() - first_hub)];
    let mut links = Vec::with_capacity(signals.graph().edge_count() + 3 * first_hub);
    let mut add = |from: usize, to: usize, leg| links.push(Link { from: from as u32, to: to as u32, leg });
    for id in order {
        let sources = signals.graph().edges_directed(id, petgraph::Incoming).map(|edge| edge.source());
        let Some((channel, signal)) = signals.signal(id) else {
            for (source, from) in sources.filter_map(|source| Some((source, signals.signal(source)?.1))) {
                is_entered[hub(id, from)] = true;
                add(point(source), hub(id, from), None);
            }
            continue;
        };
        if signal == Signal::Data && netlist.ty(channel).width() == 0 {
            continue;
        }
        let (producer, consumer) = netlist.ends(channel);
        let (driver, reader) =
            if signal == Signal::Ready { (consumer, producer) } else { (producer, consumer) };
        let into = |from: End| Some((driver, Leg(from, signal.into())));
        add(LAUNCH, point(id), into(End::Register));
        for source in sources.filter(|_| !netlist.is_outer_port(driver)) {
            if let Some((_, from)) = signals.signal(source) {
                add(point(source), point(id), into(from.into()));
                continue;
            }
            let entered = Signal::ALL.into_iter().filter(|&from| is_entered[hub(source, from)]);
            entered.for_each(|from| add(hub(source, from), point(id), into(from.into())));
        }
        add(point(id), CAPTURE, Some((reader, Leg(signal.into(), End::Register))));
    }
    netlist.graph().node_indices().for_each(|node| add(LAUNCH, CAPTURE, Some((node, Leg::INTERNAL))));
    (links, is_entered.len())
}
