//! Device models: the delays of each unit by width, and its pipeline variants.

mod dynamatic;
mod format;

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use format::{Entry, File, Stages, VERSION};
use serde::Deserialize;
use smol_str::format_smolstr;

use super::delays::{latency_of, width_of};
use super::{Delays, End, Leg, json};
use crate::diagnostic::{Result, Source};
use crate::dialect::arith::constant_of;
use crate::dialect::buffer::{Buffer, BufferOp};
use crate::dialect::memory::RamOp;
use crate::dialect::sync;
use crate::ir::{Bits, Op, OpKind};

/// The longest pipeline that is offered as a variant.
const MAX_VARIANT: u32 = 1024;
/// A memory with more words, or with this many bits, is taken to be a block RAM, whose output is slow.
const LUT_RAM_WORDS: u32 = 64;
const BLOCK_RAM_BITS: u32 = 1024;

/// A family of FPGAs that `synth` knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// AMD 7 series.
    Xc7,
    /// Lattice ECP5.
    Ecp5,
    /// Lattice iCE40.
    Ice40,
}

/// One way to pipeline an op.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variant {
    /// The value for its `latency` attribute.
    pub latency: u32,
    /// The shortest period that it allows, with registers next to it.
    pub period: f64,
    /// Its delays at that latency.
    pub delays: Delays,
}

/// A timing model.
#[derive(Debug)]
pub struct Device {
    file: File,
    units: HashMap<String, Entry>,
}

impl Default for Device {
    fn default() -> Self {
        Self::load(Path::new("xc7")).expect("the built-in models are valid")
    }
}

impl Device {
    /// The built-in model `xc7`, `ecp5` or `ice40`, or else the file of that name.
    pub fn load(name: &Path) -> Result<Self> {
        let built_in = |text: &str| Source::new(name.to_string_lossy(), text);
        Self::parse(&match name.to_str() {
            Some("xc7") => built_in(include_str!("../../../devices/xc7.json")),
            Some("ecp5") => built_in(include_str!("../../../devices/ecp5.json")),
            Some("ice40") => built_in(include_str!("../../../devices/ice40.json")),
            _ => Source::read(name).map_err(|error| error.note("a device is xc7, ecp5, ice40 or a file"))?,
        })
    }

    /// Reads a device file, or Dynamatic's `components.json`.
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let mut file = if json::has_version(source, VERSION)? {
            json::parse(source)?
        } else {
            dynamatic::read(source).map_err(|error| {
                error.note("it has no `version`, so it was read as Dynamatic's components.json")
            })?
        };
        let mut listed: Vec<_> = std::mem::take(&mut file.units).into_iter().collect();
        // A unit's own entry overrides one that it shares.
        listed.sort_by_key(|(names, _)| !names.contains(' '));
        let each = listed
            .iter()
            .flat_map(|(names, entry)| names.split(' ').map(|name| (name.into(), entry.clone())));
        Ok(Self { units: each.collect(), file })
    }

    /// What reports call it.
    pub fn name(&self) -> &str {
        &self.file.name
    }

    /// The family that `synth` builds for.
    pub fn family(&self) -> Option<Family> {
        self.file.family
    }

    /// Which of its figures are measured, and which estimated.
    pub fn origin(&self) -> &str {
        &self.file.origin
    }

    /// An op's delays at its present latency. Its annotations override the model.
    pub fn delays(&self, op: Op<'_>) -> Delays {
        self.delays_at(op, self.entry(op), latency_of(op))
    }

    /// The delays of a buffer that is not yet in the IR.
    pub fn buffer_delays(&self, buffer: Buffer, width: u32) -> Delays {
        self.with_registers(figures(self.buffer_entry(buffer), width, 1))
    }

    /// The delay from data to data of a kind of unit that is not yet in the IR.
    pub(crate) fn data_delay(&self, kind: &OpKind, width: u32, has_constant: bool) -> f64 {
        figures(self.kind_entry(kind, has_constant), width, 2)[Leg::DATA]
    }

    /// What a memory inside adds to the delays of a register.
    pub(crate) fn ram_delays(&self, words: u32, width: u32) -> Delays {
        figures(self.ram_entry(words, width), width, 1)
    }

    /// The delays of the outside, which is taken to have a register on every pin.
    pub fn port_delays(&self) -> Delays {
        self.with_registers(Delays::default())
    }

    /// The latencies that an op may be given, in rising order. Empty for an op that has no latency to choose.
    pub fn variants(&self, op: Op<'_>) -> Vec<Variant> {
        let Some(usual) = (op.kind().default_latency)(op) else { return Vec::new() };
        let (entry, width) = (self.entry(op), width_of(op));
        let mut latencies: Vec<u32> = match (&entry.steps, pipelines(entry, width)) {
            (Some(steps), _) => steps.latencies(width).collect(),
            (None, Some(listed)) => listed.keys().copied().collect(),
            (None, None) => vec![usual],
        };
        latencies.iter_mut().for_each(|latency| *latency = MAX_VARIANT.min(*latency));
        latencies.dedup();
        let port = self.port_delays();
        let (into, out_of) = (Leg(End::Data, End::Register), Leg(End::Register, End::Data));
        let variant = |latency| {
            let delays = self.delays_at(op, entry, latency);
            let period = match latency {
                0 => port[out_of] + delays[Leg::DATA] + port[into],
                _ => delays.internal().max(port[out_of] + delays[into]).max(delays[out_of] + port[into]),
            };
            Variant { latency, period, delays }
        };
        latencies.into_iter().map(variant).collect()
    }

    fn delays_at(&self, op: Op<'_>, entry: &Entry, latency: u32) -> Delays {
        let width = sync::timed_width(op).map_or(width_of(op), |bits| bits.min(width_of(op)));
        let mut delays = figures(entry, width, op.operands().len().max(op.results().len()));
        let mut stepped = None;
        if let Some(steps) = &entry.steps {
            // A constant divisor bounds the remainder, which makes every step narrow.
            let narrow = constant_operand(op).filter(|_| steps.ends_in_register);
            let step = steps.delay.at(narrow.map_or(width, |bits| width.min(bits.significant_bits() + 1)));
            delays[Leg::DATA] = f64::from(steps.count(width)) * step;
            stepped = (latency > 0).then(|| steps.stages(width, latency, step));
        }
        if latency > 0 {
            let Stages { input, internal, output } =
                stepped.unwrap_or_else(|| stages(entry, width, latency, delays[Leg::DATA]));
            delays[Leg(End::Data, End::Register)] = input;
            delays[Leg::INTERNAL] = internal;
            delays[Leg(End::Register, End::Data)] = output;
        }
        let is_clocked = match op.count(Op::LATENCY).or((latency > 0).then_some(latency)) {
            Some(_) => latency > 0,
            None => op.unit().is_ok_and(|unit| unit.is_clocked),
        };
        if is_clocked {
            delays = self.with_registers(delays);
        } else {
            let registered = Leg::all().filter(|leg| leg.0 == End::Register || leg.1 == End::Register);
            registered.for_each(|leg| delays[leg] = 0.0);
        }
        Delays::annotated_at(op, latency).for_each(|(leg, delay)| delays[leg] = delay);
        delays
    }

    fn with_registers(&self, mut delays: Delays) -> Delays {
        let (launch, setup) = (self.file.clock_to_output.at(0), self.file.setup.at(0));
        for end in [End::Data, End::Valid, End::Ready, End::Register] {
            delays[Leg(End::Register, end)] += launch;
            delays[Leg(end, End::Register)] += setup;
        }
        delays
    }

    fn entry(&self, op: Op<'_>) -> &Entry {
        match op.cast::<BufferOp>().map(|buffer| buffer.buffer(op.module())) {
            Some(Ok(buffer)) => self.buffer_entry(buffer),
            _ if op.is::<RamOp>() => {
                self.ram_entry(op.result_type(0).words().unwrap_or(0), op.result_type(0).width())
            }
            _ => self.kind_entry(op.kind(), constant_operand(op).is_some()),
        }
    }

    /// The entry of a kind of op with a constant second operand (`shli_k`), or else of that kind.
    fn kind_entry(&self, kind: &OpKind, has_constant: bool) -> &Entry {
        let listed = |name: &str| {
            let special = has_constant.then(|| self.units.get(&*format_smolstr!("{name}_k")));
            special.flatten().or_else(|| self.units.get(name))
        };
        listed(kind.short_name()).or_else(|| listed(kind.timed_as?)).unwrap_or(&self.file.default)
    }

    fn ram_entry(&self, words: u32, width: u32) -> &Entry {
        let small =
            self.units.get("lut_ram").filter(|_| words <= LUT_RAM_WORDS && words * width < BLOCK_RAM_BITS);
        small.or_else(|| self.units.get("ram")).unwrap_or(&self.file.default)
    }

    fn buffer_entry(&self, buffer: Buffer) -> &Entry {
        let is_fifo = buffer.slots > 1 && buffer.latency <= 1;
        let name = match (buffer.kind.cuts_tokens(), is_fifo) {
            (true, false) => "register",
            (true, true) => "fifo",
            (false, false) => "skid",
            (false, true) => "bypass_fifo",
        };
        self.units.get(name).unwrap_or(&self.file.default)
    }
}

/// The second of two operands, if it is constant.
fn constant_operand(op: Op<'_>) -> Option<Bits> {
    if let [_, rhs] = *op.operands() { constant_of(op.module(), rhs) } else { None }
}

fn figures(entry: &Entry, width: u32, ports: usize) -> Delays {
    let mut delays = Delays::default();
    for (&leg, figure) in &entry.delays {
        delays[leg] = figure.at(width);
    }
    for (&leg, figure) in &entry.per_doubling {
        delays[leg] += figure.at(width) * (ports.max(2) as f64 / 2.0).log2();
    }
    delays
}

/// The variants of the narrowest width listed that is enough, or else of the widest.
fn pipelines(entry: &Entry, width: u32) -> Option<&std::collections::BTreeMap<u32, Stages>> {
    let row = entry.pipelines.range(width..).next().or_else(|| entry.pipelines.last_key_value());
    row.map(|(_, variants)| variants)
}

/// A latency that is not listed is no faster than the one below it. With none below, the listed stages merge.
fn stages(entry: &Entry, width: u32, latency: u32, whole: f64) -> Stages {
    let listed = pipelines(entry, width);
    let below = listed.and_then(|listed| listed.range(1..=latency).next_back());
    match (below, listed.and_then(|listed| listed.range(latency..).next())) {
        (Some((_, &stages)), _) => stages,
        (None, Some((&deeper, &stages))) => {
            Stages { internal: stages.internal * f64::from(deeper) / f64::from(latency), ..stages }
        }
        (None, None) => Stages { input: whole, ..Stages::default() },
    }
}
