use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::{Input, Report};
use crate::diagnostic::Result;
use crate::flow;
use crate::ir::Registry;
use crate::passes::placed_period;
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
        flow::write(&rtl, &self.output)?;
        let (top, ops, files) = (rtl.top(), design.module.ops().count(), rtl.files().len());
        if let Some(file) = &self.depfile {
            design.write_depfile(file, &self.output.join(format!("{top}.f")))?;
        }
        let (is_scheduled, period) = (design.is_scheduled(), placed_period(design.module.func(design.top)));
        let style = if is_scheduled { "on a fixed schedule" } else { "with handshakes" };
        let clock = period.map(|period| format!(" for {period:.2} ns")).unwrap_or_default();
        let text = format!(
            "{top}: {ops} ops {style}{clock}, in {files} modules, written to {}",
            self.output.display()
        );
        let json = json!({ "top": top, "ops": ops, "modules": files, "scheduled": is_scheduled, "period_ns": period });
        // As with the design, the end of the process frees this sooner.
        std::mem::forget(rtl);
        Ok(Report::success(text, json))
    }
}
