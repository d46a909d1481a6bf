use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::timing::clock;
use super::{Input, Report};
use crate::diagnostic::Result;
use crate::ir::Registry;
use crate::output::spare;
use crate::passes::placed_period;
use crate::timing::{Timing, meets, rounded};
use crate::verilog::Rtl;

/// Write SystemVerilog, the IR as built, and the map from op names to instances
///
/// DIR gets rtl/*.sv, <top>.f, <top>.mlir and names.json. Missing forks, sinks and latencies are added, and
/// combinational loops are cut. A failed run leaves the earlier output whole.
#[derive(clap::Args)]
pub(super) struct Compile {
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also write <top>_wrapper, which has a two-port block RAM interface for each memory
    #[arg(long)]
    wrapper: bool,
    /// Also write a rule for Make or Ninja, by which DIR/<top>.f depends on every file that was read
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Compile {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let design = self.input.design(registry)?;
        let netlist = design.netlist()?;
        let mut rtl = Rtl::new(&netlist)?;
        if self.wrapper {
            rtl.add_wrapper()?;
        }
        self.depfile.iter().try_for_each(|file| spare(file, &design.inputs))?;
        design.write(&rtl, &self.output)?;
        let (top, ops, files) = (rtl.top(), design.module.ops().count(), rtl.files().len());
        if let Some(file) = &self.depfile {
            design.write_depfile(file, &self.output.join(format!("{top}.f")))?;
        }
        // Timing would double the cost of a circuit that is only written out as it was given.
        let is_timed = placed_period(design.module.func(design.top)).or(design.context.period).is_some();
        let timing = is_timed.then(|| Timing::new(&netlist, &design.context.device)).transpose()?;
        let (period, target) = (timing.map(|timing| rounded(timing.period())), design.context.period);
        let style = if design.is_scheduled() { "on a fixed schedule" } else { "with handshakes" };
        let clock = period.map(|period| format!(" for {}", clock(period, target))).unwrap_or_default();
        let mut text = format!(
            "{top}: {ops} ops {style}{clock}, in {files} modules, written to {}",
            self.output.display()
        );
        text.extend(design.declined.iter().map(|cause| format!("\nit has no fixed schedule: {cause}")));
        let json = json!({
            "top": top,
            "ops": ops,
            "modules": files,
            "scheduled": design.is_scheduled(),
            "unscheduled_because": design.declined,
            "period_ns": period,
            "met": period.zip(target).map(|(period, target)| meets(period, target)),
        });
        // As with the design, the end of the process frees this sooner.
        std::mem::forget(rtl);
        Ok(Report::success(text, json))
    }
}
