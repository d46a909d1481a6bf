use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::simulate::{Data, Running};
use super::{Input, Report};
use crate::diagnostic::Result;
use crate::ir::Registry;
use crate::netlist::Netlist;
use crate::output::replace_file;
use crate::sim::{Profiler, Verdict, interpreter};
use crate::view::{Facts, Picture, Theme};

/// Draw the circuit as one HTML page, or as SVG or DOT
///
/// With data, the interpreter runs the circuit, and the picture shows its stalls or its deadlock. With --annotations,
/// it shows a profile, measured delays and area.
#[derive(clap::Args)]
pub(super) struct View {
    /// The file to write: .html, .svg or .dot
    #[arg(short, long, value_name = "FILE", value_parser = picture_path)]
    output: (PathBuf, Format),
    /// What the colours show; a page begins with it and has the others too
    #[arg(long, value_name = "OVERLAY")]
    overlay: Option<Theme>,
    /// Run it even with no data given: with a C file's own `main`, or with no inputs
    #[arg(long)]
    run: bool,
    /// Draw only the ops nearest to this one
    #[arg(long, value_name = "OP")]
    around: Option<String>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    running: Running,
}

#[derive(Clone, Copy)]
enum Format {
    Html,
    Svg,
    Dot,
}

fn picture_path(text: &str) -> Result<(PathBuf, Format), &'static str> {
    let path = PathBuf::from(text);
    let format =
        match path.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
            Some("html" | "htm") => Format::Html,
            Some("svg") => Format::Svg,
            Some("dot" | "gv") => Format::Dot,
            _ => return Err("the name must end in .html, .svg or .dot"),
        };
    Ok((path, format))
}

impl View {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let design = self.input.design(registry)?;
        let (mut module, mut run) = (design.module.clone(), None);
        if self.run || self.data.is_given() {
            let (netlist, calls) = (design.netlist()?, self.data.calls(design)?);
            let mut profiler = Profiler::new(&netlist, self.running.settings());
            let outcome =
                interpreter::measure(&netlist, &calls, self.running.settings(), &mut profiler.meter)?;
            let profile = profiler.finish();
            profile.annotations().apply(&mut module)?;
            run = Some((Verdict::new(&netlist, &calls, &outcome), profile.bottleneck()));
        }
        let netlist = Netlist::checked(&module, design.top)?;
        let facts = Facts {
            device: &design.context.device,
            period: design.context.period,
            run: run.as_ref().map(|(verdict, bottleneck)| (verdict, bottleneck.as_str())),
            input: Some(&self.input.input),
            around: self.around.as_deref(),
            is_laid_out: !matches!(self.output.1, Format::Dot),
            theme: self.overlay,
        };
        let ((path, format), picture) = (&self.output, Picture::new(&netlist, facts)?);
        let contents = match format {
            Format::Html => picture.html(),
            Format::Svg => picture.svg(),
            Format::Dot => picture.dot(),
        }?;
        replace_file(path, |out| out.write_all(contents.as_bytes()))?;
        let verdict = run.as_ref().map(|(verdict, _)| verdict);
        let said = verdict.and_then(|verdict| Some(format!("\n{}", verdict.to_string().lines().next()?)));
        let text = format!(
            "{} ops and ports drawn in {}{}",
            picture.size(),
            path.display(),
            said.unwrap_or_default()
        );
        Ok(Report::success(text, json!({ "ops": picture.size(), "run": verdict })))
    }
}
