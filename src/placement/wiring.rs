//! The delays of the ops and of chains of buffers, in the form that the clock works on.

use super::chain::Chain;
use crate::ir::contract::Signal;
use crate::netlist::Netlist;
use crate::throughput::graph::Graph;
use crate::timing::{Device, Hop, hops};

/// Picoseconds.
pub(super) type Time = i32;
/// The delay of a path that is not there. Two of them add up without overflow.
pub(super) const NEVER: Time = -(1 << 29);
pub(super) const READY: usize = Signal::Ready as usize;

const MOST_SOURCES: usize = 24;

/// Rounds up, so that what meets a period here meets it in the report.
pub(super) fn time(ns: f64) -> Time {
    (ns * 1000.0 - 1e-6).ceil().min(f64::from(1 << 25)) as Time
}

/// A list for each number, all in one allocation.
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    pub fn new(count: usize, entries: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        entries.clone().for_each(|(list, _)| starts[list + 2] += 1);
        (1..starts.len()).for_each(|list| starts[list] += starts[list - 1]);
        let mut items = vec![T::default(); starts[count + 1] as usize];
        for (list, item) in entries {
            items[starts[list + 1] as usize] = item;
            starts[list + 1] += 1;
        }
        Self { starts, items }
    }

    #[inline]
    pub fn of(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}

/// The paths through ops. Channel `c` has the points `3 * c + signal`; hubs follow.
pub(super) struct Wiring {
    pub first_hub: usize,
    pub sources: Lists<(u32, Time)>,
    pub readers: Lists<(u32, Time)>,
    /// From the clock edge to each point, and from each point to the next edge, within one op.
    pub launch: Vec<Time>,
    pub capture: Vec<Time>,
    /// The longest path within an op.
    pub internal: Time,
    /// The points, most of them after their sources.
    pub order: Vec<u32>,
}

impl Wiring {
    pub fn new(netlist: &Netlist<'_>, graph: &Graph, device: &Device) -> Self {
        let (hops, points) = hops(netlist, device);
        let (mut launch, mut capture, mut internal) = (vec![NEVER; points], vec![NEVER; points], 0);
        let mut links = Vec::with_capacity(hops.len());
        for Hop { from, to, delay } in hops {
            match (from, to) {
                (None, None) => internal = internal.max(time(delay)),
                (None, Some(to)) => launch[to] = time(delay),
                (Some(from), None) => capture[from] = time(delay),
                // No path takes no time, so that a combinational loop is always too long.
                (Some(from), Some(to)) => links.push((from, to, time(delay).max(1))),
            }
        }
        let points = gather_in_trees(&mut links, points);
        launch.resize(points, NEVER);
        capture.resize(points, NEVER);
        let channels = graph.order.iter().flat_map(|&step| graph.steps[step].outputs());
        let channels = channels.filter(|&edge| edge < netlist.graph().edge_count());
        let forward = channels.clone().flat_map(|channel| [3 * channel, 3 * channel + 1]);
        let all = forward.chain(channels.rev().map(|channel| 3 * channel + READY)).chain(0..points);
        let mut is_new = vec![true; points];
        Self {
            first_hub: 3 * netlist.graph().edge_count(),
            sources: Lists::new(points, links.iter().map(|&(from, to, delay)| (to, (from as u32, delay)))),
            readers: Lists::new(points, links.iter().map(|&(from, to, delay)| (from, (to as u32, delay)))),
            order: all
                .filter(|&point| std::mem::take(&mut is_new[point]))
                .map(|point| point as u32)
                .collect(),
            launch,
            capture,
            internal,
        }
    }
}

/// Adds hubs until no point has many sources, so that a change to one source costs little. Returns the points then.
fn gather_in_trees(links: &mut Vec<(usize, usize, Time)>, points: usize) -> usize {
    let mut sources = vec![0; points];
    links.iter().for_each(|link| sources[link.1] += 1);
    let mut crowded: Vec<_> = links.extract_if(.., |link| sources[link.1] > MOST_SOURCES).collect();
    if crowded.is_empty() {
        return points;
    }
    crowded.sort_by_key(|link| link.1);
    let groups = crowded.chunk_by(|a, b| a.1 == b.1).flat_map(|links| links.chunks(MOST_SOURCES));
    let mut hub = points;
    for group in groups {
        links.extend(group.iter().map(|&(from, _, delay)| (from, hub, delay)));
        links.push((hub, group[0].1, 0));
        hub += 1;
    }
    gather_in_trees(links, hub)
}

/// One signal's way through a chain, from the op that drives it to the op that reads it.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub through: Time,
    /// From the driver to a register of the chain, and from one to the reader.
    pub capture: Time,
    pub launch: Time,
}

/// The crossings of data, valid and ready.
pub(super) type Passage = [Crossing; 3];

impl Crossing {
    pub const WIRE: Self = Self { through: 0, capture: NEVER, launch: NEVER };

    /// When the reader sees a signal that is driven at `arrival`.
    #[inline]
    pub fn seen(self, arrival: Time) -> Time {
        (arrival + self.through).max(self.launch)
    }

    pub fn then(self, next: Self) -> Self {
        Self {
            through: (self.through + next.through).max(NEVER),
            capture: self.capture.max(self.through + next.capture),
            launch: next.seen(self.launch),
        }
    }
}

pub(super) fn passage(device: &Device, chain: Chain, width: u32) -> Passage {
    let mut passage = [Crossing::WIRE; 3];
    for (buffer, _) in chain.buffers() {
        let delays = device.buffer_delays(buffer, width);
        for signal in Signal::ALL.into_iter().filter(|&signal| signal != Signal::Data || width > 0) {
            let is_ready = signal == Signal::Ready;
            let is_cut = if is_ready { buffer.kind.cuts_ready() } else { buffer.kind.cuts_tokens() };
            let own = Crossing {
                through: if is_cut { NEVER } else { time(delays.through(signal, signal)) },
                capture: time(delays.capture(signal)),
                launch: time(delays.launch(signal)),
            };
            let so_far = &mut passage[signal as usize];
            *so_far = if is_ready { own.then(*so_far) } else { so_far.then(own) };
        }
    }
    passage
}
