use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::profile::Profiling;
use super::{Input, Report};
use crate::diagnostic::{Error, Result};
use crate::flow::Design;
use crate::ir::Registry;
use crate::output::{replace_file, spare};
use crate::sim::verilator::{self, Probes};
use crate::sim::{Call, Ending, Outcome, Settings, Status, Verdict, interpreter, native, vectors};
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
        self.vectors.is_some() || self.inputs.is_some() || self.expect.is_some()
    }

    pub fn calls(&self, Design { module, top, c, .. }: &Design) -> Result<Vec<Call>> {
        if let Some(unit) = c.as_ref().filter(|_| !self.is_given()) {
            return native::calls(unit, module.func(*top));
        }
        Ok(vec![match &self.vectors {
            Some(folder) => vectors::from_folder(module, *top, folder)?,
            None => vectors::from_json(module, *top, self.inputs.as_deref(), self.expect.as_deref())?,
        }])
    }
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Running", about = None, long_about = None)]
pub(super) struct Running {
    /// Delay the arguments and stall the results at random, from this seed
    #[arg(long, value_name = "SEED")]
    stall: Option<u32>,
    /// Give up after this many cycles
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_cycles)]
    max_cycles: u64,
}

impl Running {
    pub fn settings(self) -> Settings {
        Settings { stall: self.stall, max_cycles: self.max_cycles }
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
    /// Write the results and arrays after the last call, in the form that --expect reads
    #[arg(long, value_name = "FILE", help_heading = "Data")]
    outputs: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    profiling: Profiling,
}

impl Run {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let design = self.design(registry)?;
        let (netlist, calls, settings) =
            (design.netlist()?, self.data.calls(design)?, self.running.settings());
        self.profiling.around(&netlist, settings, |meter| {
            let outcome = interpreter::measure(&netlist, &calls, settings, meter)?;
            self.write_outputs(design, &outcome).map(|()| Verdict::new(&netlist, &calls, &outcome))
        })
    }

    /// Fails before the run if `--outputs` names another of its files.
    fn design(&self, registry: &Arc<Registry>) -> Result<&'static Design> {
        let design = self.input.design(registry)?;
        if let Some(file) = &self.outputs {
            let named =
                [&self.data.inputs, &self.data.expect].into_iter().flatten().chain(&design.inputs).cloned();
            let vectors = self.data.vectors.iter().flat_map(|folder| vectors::files(folder));
            spare(file, &named.chain(vectors).collect::<Vec<_>>())?;
            if self.profiling.file() == Some(file) {
                return Err(Error::new("--outputs and --profile name the same file"));
            }
        }
        Ok(design)
    }

    fn write_outputs(&self, design: &Design, outcome: &Outcome) -> Result<()> {
        let last = outcome.outputs.last().filter(|_| outcome.ending == Ending::Finished);
        let (Some(file), Some(outputs)) = (&self.outputs, last) else { return Ok(()) };
        let json = outputs.json(&design.module, design.module.func(design.top));
        replace_file(file, |out| writeln!(out, "{json}"))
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
    /// Write a VCD waveform of every signal [default: trace.vcd]
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "trace.vcd", value_parser = waveform_path)]
    #[arg(help_heading = "Observing")]
    trace: Option<PathBuf>,
    /// Fail if any op withdraws or changes a token before it is taken
    #[arg(long, help_heading = "Observing")]
    check_protocol: bool,
}

/// The file name is optional, so the word after `--trace` could be the input, which must not be written over.
fn waveform_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = Path::new(text);
    let is_waveform = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vcd"));
    if is_waveform || !path.exists() {
        Ok(path.into())
    } else {
        Err("this file exists and is no .vcd; put --trace after the input")
    }
}

impl Sim {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let design = self.run.design(registry)?;
        let netlist = design.netlist()?;
        let (rtl, calls) = (Rtl::new(&netlist)?, self.run.data.calls(design)?);
        let (settings, probes) =
            (self.run.running.settings(), Probes { trace: self.trace, check_protocol: self.check_protocol });
        self.run.profiling.around(&netlist, settings, |meter| {
            let outcome = verilator::measure(&rtl, &calls, settings, &probes, meter)?;
            self.run.write_outputs(design, &outcome)?;
            verilator::judge(&rtl, calls, &outcome)
        })
    }
}
