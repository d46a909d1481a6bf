//! Yosys and nextpnr on a design, with the results by op name.
//!
//! The design is flattened, as users will build it. That makes Yosys's cell names misleading, so each cell is named
//! again from a tag that its op put on it, and logic merged from several ops gets no op's name.

mod area;
mod cells;
mod close;
mod nextpnr;
mod vivado;
mod yosys;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub use area::Area;
pub use close::close;
use tempfile::TempDir;

use crate::diagnostic::{Error, Result, Source};
use crate::flow::{self, Design};
use crate::output::replace_files;
use crate::timing::report::Report;
use crate::timing::{Annotations, Family, Fit, Identifiers, Timing};
use crate::tools;
use crate::verilog::Rtl;

/// Is told of each step as it begins or ends.
pub type Progress<'a> = &'a dyn Fn(&str);

/// A design, and what the tools made of it.
pub struct Synthesis {
    /// The design as it was given.
    pub design: Design,
    /// The whole design's area.
    pub area: Area,
    /// Each op's own cells, and after [`Self::share_out_luts`] its part of the merged LUTs.
    pub area_by_op: BTreeMap<String, Area>,
    /// nextpnr's period after routing, with a register on every port. None on xc7.
    pub period: Option<f64>,
    delays: Annotations,
    family: Family,
    work: TempDir,
}

impl Synthesis {
    /// Synthesises a design for its device, and places and routes it where nextpnr can.
    pub fn run(design: Design, progress: Progress<'_>) -> Result<Self> {
        let (device, netlist) = (&design.context.device, design.netlist()?);
        let family = device.family().ok_or_else(|| {
            Error::new(format!("the device {} has no `family` to synthesise for", device.name()))
                .note("use --device xc7, ecp5 or ice40, or a device file with one of them as its `family`")
        })?;
        let rtl = Rtl::new(&netlist)?;
        let work = tools::scratch()?;
        design.write(&rtl, work.path())?;
        let mut flat = step(progress, "Yosys", || yosys::flattened(&rtl, family, work.path()))?;
        let (area, area_by_op) = area::of_flattened(&flat, &rtl);
        let (mut period, mut delays) = (None, Annotations::of(design.module.func(design.top).name()));
        if family != Family::Xc7 {
            flat.name_cells(&rtl, family);
            flat.register_ports(&rtl, family);
            period = Some(step(progress, "nextpnr", || nextpnr::route(&flat, family, work.path()))?);
            let report = Report::read(&work.path().join(nextpnr::SDF))?;
            let names = Identifiers { top: rtl.top(), instance: &|op| rtl.names().instance(op) };
            delays = Fit::trusted(&report, &netlist, names, device)?.annotations;
        }
        Ok(Self { design, area, area_by_op, period, delays, family, work })
    }

    /// Shares the merged LUTs out among the ops, in proportion to those that each has when it is synthesised alone.
    pub fn share_out_luts(&mut self, progress: Progress<'_>) -> Result<()> {
        let netlist = self.design.netlist()?;
        let rtl = Rtl::new(&netlist)?;
        let modules =
            step(progress, "Yosys op by op", || yosys::by_unit(&rtl, self.family, self.work.path()))?;
        area::share_out(&mut self.area_by_op, self.area.luts, &modules, &rtl);
        Ok(())
    }

    /// The delays and the area of each op.
    pub fn annotations(&self) -> Annotations {
        let mut annotations = self.delays.clone();
        for op in self.design.module.ops() {
            self.area_by_op.get(op.label()).inspect(|area| annotations.entry(op).area = area.counts());
        }
        annotations
    }

    /// The design with those annotations on it.
    pub fn annotated(&self) -> Result<Design> {
        let mut design = self.design.clone();
        self.annotations().apply(&mut design.module)?;
        Ok(design)
    }

    /// Writes the design, its annotations and the tools' files into `folder`, or else `<top>.synth`, and returns which.
    pub fn write(&self, folder: Option<&Path>) -> Result<PathBuf> {
        let (netlist, annotations) = (self.design.netlist()?, self.annotations());
        let rtl = Rtl::new(&netlist)?;
        let texts = if self.family == Family::Xc7 {
            let modelled = Timing::new(&netlist, &self.design.context.device)?.period();
            vivado::files(&rtl, self.design.context.period.unwrap_or(modelled))?
        } else {
            let read = |name| Ok((name, Source::read(&self.work.path().join(name))?.text().to_owned()));
            [nextpnr::SDF, nextpnr::REPORT, nextpnr::LOG].into_iter().map(read).collect::<Result<_>>()?
        };
        let mut files = flow::files(&rtl);
        files.push(("annotations.json".into(), Box::new(|out| annotations.write(out))));
        for (name, text) in texts {
            files.push((name.into(), Box::new(move |out| out.write_all(text.as_bytes()))));
        }
        let folder = folder.map_or_else(|| format!("{}.synth", rtl.top()).into(), Path::to_owned);
        replace_files(&folder, &files, &self.design.inputs).map(|()| folder)
    }
}

fn step<T>(progress: Progress<'_>, name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    progress(&format!("{name} ..."));
    let start = Instant::now();
    work().inspect(|_| progress(&format!("{name} took {:.1} s", start.elapsed().as_secs_f64())))
}
