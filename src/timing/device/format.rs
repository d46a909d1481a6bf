//! A device file, as `docs/devices.md` describes it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::Family;
use crate::timing::Leg;
use crate::timing::delays::checked;

pub(super) const VERSION: u64 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    #[serde(rename = "version")]
    pub _version: u64,
    pub name: String,
    pub family: Option<Family>,
    /// Which figures are measured, and which estimated.
    #[serde(default)]
    pub origin: String,
    pub clock_to_output: Figure,
    pub setup: Figure,
    /// A key lists one or more units, with spaces between.
    pub units: BTreeMap<String, Entry>,
    /// For every unit that is not listed.
    pub default: Entry,
}

/// The figures of one unit. They leave out the registers' own times.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Entry {
    pub delays: BTreeMap<Leg, Figure>,
    /// Added for each doubling of its ports beyond two.
    pub per_doubling: BTreeMap<Leg, Figure>,
    /// By width and then by latency.
    pub pipelines: BTreeMap<u32, BTreeMap<u32, Stages>>,
    /// In place of `pipelines`, for a core that spreads any number of registers over its steps.
    pub steps: Option<Steps>,
}

/// Steps of about equal delay.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Steps {
    count: Figure,
    pub delay: Figure,
    /// Whether the last register follows the last step. If not, the registers leave steps on both sides.
    #[serde(default)]
    pub ends_in_register: bool,
}

impl Steps {
    pub fn count(&self, width: u32) -> u32 {
        (self.count.at(width).round() as u32).clamp(1, 1 << 20)
    }

    /// The least latency for each number of steps in a stage, in rising order.
    pub fn latencies(&self, width: u32) -> impl Iterator<Item = u32> {
        let (count, spare) = (self.count(width), u32::from(!self.ends_in_register));
        (1..=count).rev().map(move |each| count.div_ceil(each) - spare).chain([count])
    }

    /// `step` is the delay of one.
    pub fn stages(&self, width: u32, latency: u32, step: f64) -> Stages {
        let (count, parts) = (self.count(width), latency + u32::from(!self.ends_in_register));
        let longest = f64::from(count.div_ceil(parts)) * step;
        Stages {
            input: longest,
            internal: if latency > 1 { longest } else { 0.0 },
            output: if self.ends_in_register { 0.0 } else { f64::from(count / parts) * step },
        }
    }
}

/// The data's delays before the first register, between two, and after the last.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "[f64; 3]")]
pub(super) struct Stages {
    pub input: f64,
    pub internal: f64,
    pub output: f64,
}

impl TryFrom<[f64; 3]> for Stages {
    type Error = String;

    fn try_from([input, internal, output]: [f64; 3]) -> Result<Self, String> {
        Ok(Self { input: checked(input)?, internal: checked(internal)?, output: checked(output)? })
    }
}

/// A delay by width: one number, or an object from widths to numbers.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Figure {
    /// Not empty, and in rising order of width.
    points: Vec<(u32, f64)>,
    interpolates: bool,
}

impl Figure {
    pub fn flat(delay: f64) -> Self {
        Self { points: vec![(0, delay)], interpolates: false }
    }

    /// Makes each listed delay hold for all widths down to the one before.
    pub fn stepped(self) -> Self {
        Self { interpolates: false, ..self }
    }

    /// Past the last width, the line through the last two goes on if it rises.
    pub fn at(&self, width: u32) -> f64 {
        let above = self.points.partition_point(|point| point.0 < width).min(self.points.len() - 1);
        let (high_width, high) = self.points[above];
        if above == 0 || !self.interpolates {
            return high;
        }
        let (low_width, low) = self.points[above - 1];
        let delay = low + (high - low) * f64::from(width - low_width) / f64::from(high_width - low_width);
        if width > high_width { delay.max(high) } else { delay }
    }
}

impl TryFrom<Value> for Figure {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        if let Some(delay) = value.as_f64() {
            return checked(delay).map(Self::flat);
        }
        let points = BTreeMap::<u32, f64>::deserialize(value).ok().filter(|points| !points.is_empty());
        let points = points.ok_or("a delay is a number, or an object from widths to numbers")?;
        let points = points.into_iter().map(|(width, delay)| Ok((width, checked(delay)?)));
        Ok(Self { points: points.collect::<Result<_, String>>()?, interpolates: true })
    }
}
