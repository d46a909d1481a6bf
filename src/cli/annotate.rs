use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Input, Report};
use crate::diagnostic::{Error, Result};
use crate::flow::{Annotated, Matched};
use crate::ir::Registry;
use crate::output;
use crate::timing::AnnotationFile;

/// Attach a timing report, or an annotation file, to ops by name
///
/// The figures become attributes that override the device model. A report of another design, or of a flattened
/// netlist, is refused. Figures for ops that building adds, and all reports, give the IR as built.
#[derive(clap::Args)]
pub(super) struct Annotate {
    /// The IR to write or, if it ends in .json, the figures as an annotation file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    input: Input,
    /// SDF, nextpnr's --report, OpenSTA's report_checks, Vivado's report_timing, or our JSON or Dynamatic's
    report: PathBuf,
}

impl Annotate {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        output::spare(&self.output, std::slice::from_ref(&self.report))?;
        let file = AnnotationFile::read(&self.report)?;
        let module = self.input.module(registry, Some(&self.output))?;
        let Annotated { module, matched, figures } = Annotated::new(module, file, &self.input.options)?;
        if self.output.extension().is_some_and(|extension| extension == "json") {
            let mut figures =
                figures.ok_or_else(|| Error::new("buffering properties can be written only as IR"))?;
            matched.applied.stale.iter().for_each(|(name, _)| _ = figures.ops.remove(name));
            output::replace_file(&self.output, |out| figures.write(out))?;
        } else if self.output.as_os_str() == "-" {
            return Report::of_ir(&module, None);
        } else {
            Report::of_ir(&module, Some(&self.output))?;
        }
        Ok(Report::success(matched.to_string(), matched_json(&matched)))
    }
}

pub(super) fn matched_json(Matched { fit, applied }: &Matched) -> Value {
    let stale: Vec<_> = applied.stale.iter().map(|(op, cause)| json!({ "op": op, "cause": cause })).collect();
    let mut json = json!({ "applied": applied.entries, "stale": stale });
    if let Some(fit) = fit {
        json["cells"] = json!({ "all": fit.cells, "matched": fit.matched_cells, "shared": fit.shared_cells });
        json["prefix"] = json!(fit.prefix);
        json["unknown_instances"] = json!(fit.unknown);
    }
    json
}
