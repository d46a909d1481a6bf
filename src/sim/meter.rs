//! Counting what the channels do. Both simulators hand the meter the same row of bits for each cycle.

use serde::Serialize;

use super::Settings;
use crate::netlist::{ChannelId, Netlist};

/// How many of the last cycles before the limit are watched, to say what is still moving.
const LAST_CYCLES: u64 = 1 << 14;
/// A word of a row has two bits for each channel: valid and ready; for a memory, read and write; for a bare
/// bit, itself twice.
pub(super) const CHANNELS_IN_WORD: usize = 16;
const LOW_BITS: u32 = 0x5555_5555;

/// The cycles that a channel spent in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Traffic {
    /// A token moved.
    pub transfers: u64,
    /// A token was on offer, and the consumer was not ready.
    pub stalled: u64,
    /// No token was on offer, and the consumer was ready or had another operand waiting for this one.
    pub starved: u64,
}

impl Traffic {
    /// For a memory, the cycles in which it was read and those in which it was written.
    pub fn reads_and_writes(self) -> (u64, u64) {
        (self.transfers + self.stalled, self.transfers + self.starved)
    }
}

/// The tokens between two channels.
#[derive(Clone, Debug)]
pub(super) struct Level {
    ends: [ChannelId; 2],
    capacity: u64,
    now: i64,
    /// Below zero if it held tokens after reset.
    lowest: i64,
    highest: i64,
}

impl Level {
    pub fn peak(&self) -> u64 {
        self.highest.abs_diff(self.lowest)
    }
}

/// The tokens that pass the head of a loop.
#[derive(Clone, Debug, Default)]
pub(super) struct Laps {
    last: u64,
    is_under_way: bool,
    pub entries: u64,
    /// The first lap after each entry, which also fills the loop's pipelines, and the later ones.
    pub counts: [u64; 2],
    pub cycles: [u64; 2],
}

/// What a transfer on a channel means, as a position in the meter's levels or laps.
#[derive(Clone, Copy, Default)]
struct Triggers {
    fills: Option<u32>,
    drains: Option<u32>,
    /// And whether the token has come round the loop.
    passes: Option<(u32, bool)>,
}

/// The counters of one run.
pub struct Meter {
    channels: usize,
    first_cycle: u64,
    /// The first of the last cycles, and the counts before it.
    last_cycles: u64,
    earlier: Option<Vec<Traffic>>,
    /// For each byte of a row, how often it had each value: one addition counts four channels.
    histograms: Vec<[u64; 256]>,
    /// For each word of a row, the channels that have triggers.
    armed: Vec<u32>,
    triggers: Vec<Triggers>,
    /// For each distance between partners, in bits, the channels of each word that have a partner so far away.
    partners: Vec<(i32, Vec<u32>)>,
    pub(super) levels: Vec<Level>,
    pub(super) laps: Vec<Laps>,
}

impl Meter {
    /// Watches only the last cycles before the limit, and so costs a run that finishes nothing.
    pub fn at_limit(netlist: &Netlist<'_>, settings: Settings) -> Self {
        let last_cycles = settings.max_cycles - Self::window(settings) + 1;
        let channels = netlist.graph().edge_count();
        let (histograms, armed, triggers, partners, levels, laps) = Default::default();
        let first_cycle = last_cycles;
        Self {
            channels,
            first_cycle,
            last_cycles,
            earlier: None,
            histograms,
            armed,
            triggers,
            partners,
            levels,
            laps,
        }
    }

    /// Watches every cycle.
    pub(super) fn throughout(netlist: &Netlist<'_>, settings: Settings) -> Self {
        let meter = Self::at_limit(netlist, settings);
        let (armed, triggers) = (vec![0; meter.words()], vec![Triggers::default(); meter.channels]);
        Self { first_cycle: 0, armed, triggers, ..meter }
    }

    /// How many cycles count as the last.
    pub(super) fn window(settings: Settings) -> u64 {
        LAST_CYCLES.min(settings.max_cycles / 2)
    }

    /// Adds a level, which rises with a transfer on the first channel and falls with one on the second.
    pub(super) fn add_level(&mut self, ends: [ChannelId; 2], capacity: u32) {
        let level = Some(self.levels.len() as u32);
        self.levels.push(Level { ends, capacity: capacity.into(), now: 0, lowest: 0, highest: 0 });
        self.arm(ends[0]).fills = level;
        self.arm(ends[1]).drains = level;
    }

    /// Adds laps, from the channels that meet at the head of a loop and whether each comes round it.
    pub(super) fn add_laps(&mut self, channels: impl IntoIterator<Item = (ChannelId, bool)>) {
        let laps = self.laps.len() as u32;
        self.laps.push(Laps::default());
        channels.into_iter().for_each(|(channel, is_back)| self.arm(channel).passes = Some((laps, is_back)));
    }

    /// Counts `channel` as starved while it is empty and `partner` is stalled. Many units are never ready before all
    /// their operands have come. One op's operands have neighbouring numbers, so a shift of the row lines them up.
    pub(super) fn add_partner(&mut self, channel: ChannelId, partner: ChannelId) {
        let (distance, words) = (2 * (partner.index() as i64 - channel.index() as i64), self.words());
        if (1..=32).contains(&distance.abs()) {
            let known = self.partners.iter().position(|&(other, _)| i64::from(other) == distance);
            let position = known.unwrap_or_else(|| {
                self.partners.push((distance as i32, vec![0; words]));
                self.partners.len() - 1
            });
            self.partners[position].1[channel.index() / CHANNELS_IN_WORD] |=
                1 << (2 * (channel.index() % CHANNELS_IN_WORD));
        }
    }

    fn arm(&mut self, channel: ChannelId) -> &mut Triggers {
        self.armed[channel.index() / CHANNELS_IN_WORD] |= 1 << (2 * (channel.index() % CHANNELS_IN_WORD));
        &mut self.triggers[channel.index()]
    }

    /// The first cycle whose row it needs.
    pub(super) fn first_cycle(&self) -> u64 {
        self.first_cycle
    }

    /// How many cycles it has counted.
    pub(super) fn cycles(&self) -> u64 {
        self.histograms.first().map_or(0, |histogram| histogram.iter().sum())
    }

    /// The length of a row.
    pub(super) fn words(&self) -> usize {
        self.channels.div_ceil(CHANNELS_IN_WORD)
    }

    /// Counts one cycle. Each word is little-endian.
    pub(super) fn record(&mut self, cycle: u64, row: &[[u8; 4]]) {
        if cycle == self.first_cycle {
            self.histograms = vec![[0; 256]; 4 * row.len()];
        }
        if cycle == self.last_cycles {
            self.earlier = Some(self.traffic());
        }
        let stalled = |position: usize| {
            let word = if position < row.len() { u32::from_le_bytes(row[position]) } else { 0 };
            u128::from(word >> 1 & !word & LOW_BITS)
        };
        // The stalled channels of the word in hand, between those of its two neighbours.
        let mut around = stalled(0) << 64;
        for (position, histograms) in self.histograms.as_chunks_mut().0.iter_mut().enumerate() {
            around = around >> 32 | stalled(position + 1) << 64;
            let (word, mut awaited) = (u32::from_le_bytes(row[position]), 0);
            for (distance, channels) in &self.partners {
                awaited |= (around >> (32 + distance)) as u32 & channels[position];
            }
            let ([a, b, c, d], bytes) = (histograms, (word | awaited & !(word >> 1)).to_le_bytes());
            a[usize::from(bytes[0])] += 1;
            b[usize::from(bytes[1])] += 1;
            c[usize::from(bytes[2])] += 1;
            d[usize::from(bytes[3])] += 1;
        }
        for position in 0..self.armed.len() {
            let word = u32::from_le_bytes(row[position]);
            let mut moving = word & word >> 1 & LOW_BITS & self.armed[position];
            while moving != 0 {
                let bit = moving.trailing_zeros();
                moving &= moving - 1;
                if !self.trigger(CHANNELS_IN_WORD * position + bit as usize / 2, cycle, row) {
                    self.armed[position] &= !(1 << bit);
                }
            }
        }
    }

    /// Returns whether later transfers on this channel still matter.
    fn trigger(&mut self, channel: usize, cycle: u64, row: &[[u8; 4]]) -> bool {
        let Triggers { fills, drains, passes } = self.triggers[channel];
        let moves = |end: ChannelId| row.as_flattened()[end.index() / 4] >> (2 * (end.index() % 4)) & 3 == 3;
        let mut matters = passes.is_some();
        for (level, step, other_end) in [(fills, 1, 1), (drains, -1, 0)] {
            let Some(level) = level.map(|level| &mut self.levels[level as usize]) else { continue };
            if level.peak() < level.capacity {
                matters = true;
                level.now += if moves(level.ends[other_end]) { 0 } else { step };
                (level.lowest, level.highest) = (level.lowest.min(level.now), level.highest.max(level.now));
            }
        }
        if let Some((laps, is_back)) = passes {
            let laps = &mut self.laps[laps as usize];
            let kind = usize::from(std::mem::replace(&mut laps.is_under_way, is_back));
            if is_back {
                laps.counts[kind] += 1;
                laps.cycles[kind] += cycle - laps.last;
            } else {
                laps.entries += 1;
            }
            laps.last = cycle;
        }
        matters
    }

    /// What each channel did in the cycles watched.
    pub(super) fn traffic(&self) -> Vec<Traffic> {
        let mut cycles = vec![[0; 4]; self.channels];
        for (channels, histogram) in cycles.chunks_mut(4).zip(&self.histograms) {
            for (byte, &count) in histogram.iter().enumerate().filter(|&(_, &count)| count > 0) {
                channels
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, states)| states[byte >> (2 * at) & 3] += count);
            }
        }
        cycles
            .into_iter()
            .map(|[_, starved, stalled, transfers]| Traffic { transfers, stalled, starved })
            .collect()
    }

    /// What each channel did in the last cycles; nothing if the run ended before them.
    pub(super) fn lately(&self) -> Vec<Traffic> {
        let Some(earlier) = &self.earlier else { return Vec::new() };
        let since = |(now, then): (Traffic, &Traffic)| Traffic {
            transfers: now.transfers - then.transfers,
            stalled: now.stalled - then.stalled,
            starved: now.starved - then.starved,
        };
        self.traffic().into_iter().zip(earlier).map(since).collect()
    }
}
