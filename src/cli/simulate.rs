use std::path::PathBuf;
use std::sync::Arc;

use super::profile::Profiling;
use super::{Input, Report};
use crate::diagnostic::Result;
use crate::flow::Design;
use crate::ir::Registry;
use crate::sim::verilator::{self, Probes};
use crate::sim::{Call, Settings, Status, Verdict, interpreter, native, vectors};
use crate::verilog::Rtl;

/// Where the arguments and the right answers come from; by default, from a C file's own `main`.
#[derive(clap::Args)]
#[command(next_help_heading = "Data", about = None, long_about = None)]
pub(super) struct Data {
    /// A folder with INPUT_VECTORS/ and C_OUT/, as Dynamatic writes them
    #[arg(long, value_name = "DIR", conflicts_with_all = ["inputs", "expect"])]
    vectors: Option<PathBuf>,
    /// A JSON object from argument name to number or nested array
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// The same for the right outputs: results such as out0, and arrays after the call
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
}

impl Data {
    pub fn is_given(&self) -> bool {
        self.vectors.is_some() || self.inputs.is_some()
    }

    pub fn calls(&self, Design { module, top, c, .. }: &Design) -> Result<Vec<Call>> {
        if let (Some(unit), None, None, None) = (c, &self.vectors, &self.inputs, &self.expect) {
            return native::calls(unit, module.func(*top));
        }
        Ok(vec![match &self.vectors {
            Some(folder) => vectors::from_folder(module, *top, folder)?,
            None => vectors::from_json(module, *top, self.inputs.as_deref(), self.expect.as_deref())?,
        }])
    }
}

impl From<Verdict> for Report {
    fn from(verdict: Verdict) -> Self {
        Self {
            text: verdict.to_string(),
            json: serde_json::json!(verdict),
            succeeded: verdict.status == Status::Pass,
        }
    }
}

/// Run the IR in the built-in interpreter and check its outputs; needs no outside tool
#[derive(clap::Args)]
pub(super) struct Run {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    profiling: Profiling,
}

impl Run {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let design = self.input.design(registry)?;
        let (netlist, calls) = (design.netlist()?, self.data.calls(design)?);
        self.profiling.around(&netlist, self.settings, |meter| {
            Ok(Verdict::new(&netlist, &calls, &interpreter::measure(&netlist, &calls, self.settings, meter)?))
        })
    }
}

/// Compile, run the RTL in Verilator, and check its outputs
///
/// Outputs with no expected values are compared with the interpreter's. Built models are cached, so new data needs no
/// new build.
#[derive(clap::Args)]
pub(super) struct Sim {
    #[command(flatten)]
    run: Run,
    #[command(flatten)]
    probes: Probes,
}

impl Sim {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let design = self.run.input.design(registry)?;
        let netlist = design.netlist()?;
        let (rtl, calls) = (Rtl::new(&netlist)?, self.run.data.calls(design)?);
        self.run.profiling.around(&netlist, self.run.settings, |meter| {
            let outcome = verilator::measure(&rtl, &calls, self.run.settings, &self.probes, meter)?;
            verilator::judge(&rtl, calls, &outcome)
        })
    }
}
