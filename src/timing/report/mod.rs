//! Readers of other tools' timing reports. They know cells and paths, and nothing of any design.

mod nextpnr;
mod pins;
mod sdf;
mod tables;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::delays::MAX_DELAY;
use crate::diagnostic::{Error, OnPath, Result, Source};

/// The worst paths that are kept; ops on none of them keep the model's delays.
const MAX_PATHS: usize = 4000;
/// The most that a compressed report may unpack to.
const MAX_UNPACKED_BYTES: u64 = 2 << 30;

/// The kinds of report that are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// From nextpnr or OpenSTA. It covers every cell, where the others list a few paths.
    Sdf,
    /// nextpnr's `--report`.
    Nextpnr,
    /// OpenSTA's `report_checks`.
    OpenSta,
    /// Vivado's `report_timing`.
    Vivado,
}

impl Format {
    /// The format of a text, if it is a report.
    pub fn of(text: &str) -> Option<Self> {
        let starts_a_line = |word| text.lines().any(|line| line.trim_start().starts_with(word));
        if text.trim_start().starts_with('{') {
            #[derive(Deserialize)]
            struct Head {
                #[serde(rename = "critical_paths")]
                _paths: IgnoredAny,
            }
            serde_json::from_str::<Head>(text).is_ok().then_some(Self::Nextpnr)
        } else if text.contains("DELAYFILE") {
            Some(Self::Sdf)
        } else if starts_a_line("Startpoint:") {
            Some(Self::OpenSta)
        } else {
            (starts_a_line("Slack") && starts_a_line("Source:")).then_some(Self::Vivado)
        }
    }
}

/// A cell on a path, with its own delay and that of the net that it drives.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    /// Its position in [`Report::cells`].
    pub cell: usize,
    /// In ns.
    pub delay: f64,
}

/// A path that a tool timed.
#[derive(Clone, Debug, Default)]
pub struct CellPath {
    /// From the launching cell to the capturing one.
    pub hops: Vec<Hop>,
    /// The setup time, with the clock's skew and uncertainty where the report has them.
    pub setup: f64,
}

impl CellPath {
    /// The shortest period that it allows.
    pub fn delay(&self) -> f64 {
        self.hops.iter().map(|hop| hop.delay).sum::<f64>() + self.setup
    }

    /// Adds time to the last hop, or to a new one if `cell` is another.
    fn extend(&mut self, cell: Option<usize>, delay: f64) {
        match (self.hops.last_mut(), cell) {
            (Some(last), cell) if cell.is_none_or(|cell| cell == last.cell) => last.delay += delay,
            (_, cell) => self.hops.extend(cell.map(|cell| Hop { cell, delay })),
        }
    }
}

/// What a tool measured.
#[derive(Clone, Debug)]
pub struct Report {
    /// Which kind it is.
    pub format: Format,
    /// The top module, if it says.
    pub design: Option<String>,
    /// The hierarchical name of each cell.
    pub cells: IndexSet<String>,
    /// Worst first, and never empty. From SDF: the worst path through each instance, and the worst that ends in it.
    pub paths: Vec<CellPath>,
}

impl Report {
    /// Reads a file, which is unpacked if its name ends in `.gz`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&source(path)?)
    }

    /// Reads a report of any of the four formats.
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let refuse = |cause: &str| Error::new(format!("{} {cause}", source.name()));
        let format = Format::of(source.text()).ok_or_else(|| {
            refuse("is no timing report").note(
                "the formats are SDF, nextpnr's --report, OpenSTA's report_checks, Vivado's report_timing, \
                 and annotations in our JSON or Dynamatic's",
            )
        })?;
        let mut report = Self { format, design: None, cells: IndexSet::new(), paths: Vec::new() };
        match format {
            Format::Sdf => sdf::read(source, &mut report)?,
            Format::Nextpnr => nextpnr::read(source, &mut report)?,
            Format::OpenSta | Format::Vivado => tables::read(source, &mut report)?,
        }
        report.paths.retain(|path| !path.hops.is_empty());
        report.paths.sort_by(|a, b| b.delay().total_cmp(&a.delay()));
        let is_sane = |path: &CellPath| {
            path.hops.iter().map(|hop| hop.delay).chain([path.delay()]).all(|time| time.abs() <= MAX_DELAY)
        };
        if report.paths.is_empty() {
            Err(refuse("has no setup path from a register to a register"))
        } else if !report.paths.iter().all(is_sane) {
            Err(refuse(&format!("has a delay over the limit of {MAX_DELAY} ns")))
        } else {
            report.paths.truncate(MAX_PATHS);
            Ok(report)
        }
    }

    /// The shortest period that its worst path allows.
    pub fn period(&self) -> f64 {
        self.paths[0].delay()
    }

    /// A cell that shows the netlist to have been flattened, so that no cell's name can be trusted.
    ///
    /// Yosys names a cell after a wire that it touches: `add.lhs_LUT4_Z` drives `add.lhs`. No cell inside a unit
    /// drives one of the unit's inputs, so this one took the name of an instance that it was never part of.
    pub fn flattened_at(&self) -> Option<&str> {
        let misleads = |cell: &&String| {
            let leaf = cell.rsplit_once(['.', '/']).map_or("", |(_, leaf)| leaf);
            let (wire, rest) = leaf.split_at(leaf.find(|c: char| c.is_ascii_uppercase()).unwrap_or(0));
            let mut words = rest.split(['_', '$']).skip(if rest.starts_with("SB_") { 2 } else { 1 });
            let pin = if rest.starts_with("TRELLIS_") { words.nth(1) } else { words.next() };
            is_input(wire) && matches!(pin, Some("O" | "Z" | "Q" | "S0" | "S1" | "CO" | "COUT"))
        };
        self.cells.iter().find(misleads).map(String::as_str)
    }

    fn cell(&mut self, name: &str) -> usize {
        self.cells.get_index_of(name).unwrap_or_else(|| self.cells.insert_full(name.into()).0)
    }
}

/// Whether a wire has the name of an input of the handshake units.
fn is_input(wire: &str) -> bool {
    const OPERANDS: [&str; 4] = ["lhs", "rhs", "ins", "condition"];
    let words: Vec<_> =
        wire.split('_').filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit())).collect();
    match words[..] {
        [port] | [port, "valid"] => OPERANDS.contains(&port),
        _ => matches!(words[..], ["outs" | "result", "ready"]),
    }
}

/// The text of a file, unpacked if its name ends in `.gz`.
pub(super) fn source(path: &Path) -> Result<Arc<Source>> {
    if path.extension().is_none_or(|extension| extension != "gz") {
        return Source::read(path);
    }
    let packed = flate2::read::MultiGzDecoder::new(std::fs::File::open(path).on("read", path)?);
    let text = std::io::read_to_string(packed.take(MAX_UNPACKED_BYTES)).on("unpack", path)?;
    Ok(Source::new(path.display().to_string(), text))
}
