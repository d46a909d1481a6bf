use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::{Input, Report};
use crate::diagnostic::Result;
use crate::flow;
use crate::ir::Registry;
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
        let text = format!("{top}: {ops} ops in {files} modules, written to {}", self.output.display());
        Ok(Report::success(text, json!({ "top": top, "ops": ops, "modules": files })))
    }
}
