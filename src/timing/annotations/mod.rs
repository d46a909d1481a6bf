//! Figures by op name, in the JSON that `docs/annotations.md` describes.

mod count;
mod dynamatic;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

pub(crate) use count::Count;
pub use dynamatic::BufferRules;
use serde::{Deserialize, Serialize};

use super::delays::{checked, latency_of, width_of};
use super::report::{self, Format, Report};
use super::{Delays, Leg, json};
use crate::diagnostic::{Error, Result, Source, quoted};
use crate::ir::{Attr, Attrs, Module, Op};

const VERSION: u64 = 1;

/// Anything that `annotate` reads.
#[derive(Clone, Debug)]
pub enum AnnotationFile {
    /// A tool's report, which must first be fitted to the design that the tool saw.
    Report(Report),
    /// Our own JSON.
    Figures(Annotations),
    /// Dynamatic's back-annotation JSON.
    Rules(BufferRules),
}

impl AnnotationFile {
    /// Reads a file, which is unpacked if its name ends in `.gz`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&report::source(path)?)
    }

    /// Tells the format from the text.
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let is_json = source.text().trim_start().starts_with('{');
        if !is_json || Format::of(source.text()).is_some() {
            Report::parse(source).map(Self::Report)
        } else if json::has_version(source, VERSION)? {
            Annotations::parse(source).map(Self::Figures)
        } else {
            let note = "it has no `version`, so it was read as Dynamatic's back-annotation JSON";
            BufferRules::parse(source).map(Self::Rules).map_err(|error| error.note(note))
        }
    }
}

/// What is known of one op, and what the op was like then.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    /// As in `addi`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Of its widest port.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// For an op that may be pipelined. The delays hold only at this latency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<u32>,
    /// They become [`Delays::ATTR`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub delays: BTreeMap<Leg, f64>,
    /// Counts of cells. They become [`Annotations::AREA`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub area: BTreeMap<String, u64>,
    /// Counts from a run. They become [`Annotations::PROFILE`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub profile: BTreeMap<String, u64>,
}

/// Entries by op name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Annotations {
    version: u64,
    /// The top function. If it is given, the entries apply to no other design.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub design: Option<String>,
    /// The entries.
    pub ops: BTreeMap<String, Entry>,
}

/// What became of a file's entries.
#[derive(Clone, Debug, Default)]
pub struct Applied {
    /// How many fitted.
    pub entries: usize,
    /// The name in each of the others, and why it no longer fits.
    pub stale: Vec<(String, String)>,
}

impl Annotations {
    /// The attribute that holds an op's area, as a dictionary of counts.
    pub const AREA: &'static str = "handloom.area";
    /// The attribute that holds an op's profile, likewise.
    pub const PROFILE: &'static str = "handloom.profile";

    /// No entries yet, for this top function.
    pub fn of(design: &str) -> Self {
        Self { version: VERSION, design: Some(design.into()), ops: BTreeMap::new() }
    }

    fn parse(source: &Arc<Source>) -> Result<Self> {
        let annotations: Self = json::parse(source)?;
        for (name, entry) in &annotations.ops {
            let refuse = |cause| Error::new(format!("{}: {}: {cause}", source.name(), quoted(name)));
            entry.delays.values().try_for_each(|&delay| checked(delay).map(drop)).map_err(refuse)?;
        }
        Ok(annotations)
    }

    /// An op's entry. A new one records the op's kind, width and latency.
    pub fn entry(&mut self, op: Op<'_>) -> &mut Entry {
        self.ops.entry(op.label().into()).or_insert_with(|| Entry {
            kind: Some(op.kind().short_name().into()),
            width: Some(width_of(op)),
            latency: (op.attr(Op::LATENCY).is_some() || latency_of(op) > 0).then(|| latency_of(op)),
            ..Entry::default()
        })
    }

    /// Writes the JSON.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    /// Gives each op that still fits its entry's figures. Fails if they are of another design.
    pub fn apply(&self, module: &mut Module) -> Result<Applied> {
        if let Some(design) = self.design.as_deref().filter(|&design| module.func_named(design).is_none()) {
            return Err(Error::new(format!("the annotations are of another design, {}", quoted(design)))
                .note("if the function was only renamed, change `design` in the file"));
        }
        let mut applied = Applied::default();
        for (name, entry) in &self.ops {
            match module
                .op_named(name)
                .ok_or_else(|| "there is no such op".into())
                .and_then(|op| entry.fit(op))
            {
                Ok(op) => {
                    let (id, attrs) = (op.id(), entry.attrs(op));
                    attrs.into_iter().for_each(|(key, value)| module.attrs_mut(id).set(key, value));
                    applied.entries += 1;
                }
                Err(cause) => applied.stale.push((name.clone(), cause)),
            }
        }
        Ok(applied)
    }
}

impl Entry {
    fn fit<'m>(&self, op: Op<'m>) -> Result<Op<'m>, String> {
        let (kind, width) = (op.kind(), width_of(op));
        match (&self.kind, self.width, self.latency.zip(op.count(Op::LATENCY))) {
            (Some(was), ..) if was != kind.short_name() && was != kind.name => {
                Err(format!("it was {}, and is now {}", quoted(was), quoted(kind.short_name())))
            }
            (_, Some(was), _) if was != width => Err(format!("it had {was} bits, and now has {width}")),
            (.., Some((was, now))) if was != now => Err(format!("its latency was {was}, and is now {now}")),
            _ => Ok(op),
        }
    }

    /// Delays that the op already has stay, unless the entry has the same leg.
    fn attrs(&self, op: Op<'_>) -> Vec<(&'static str, Attr)> {
        let mut attrs = Vec::new();
        if !self.delays.is_empty() {
            let earlier = Delays::annotated_at(op, self.latency.unwrap_or(latency_of(op)));
            let delays = earlier.chain(self.delays.iter().map(|(&leg, &delay)| (leg, delay)));
            attrs.push((Delays::ATTR, Delays::attr(delays, self.latency)));
        }
        for (key, counts) in [(Annotations::AREA, &self.area), (Annotations::PROFILE, &self.profile)] {
            let mut dictionary = Attrs::default();
            counts.iter().for_each(|(name, &count)| dictionary.set(name, Attr::int(count)));
            attrs.extend((!counts.is_empty()).then(|| (key, Attr::Dict(Arc::new(dictionary)))));
        }
        attrs
    }
}
