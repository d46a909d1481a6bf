use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::{Input, Report};
use crate::diagnostic::Result;
use crate::ir::Registry;
use crate::passes::{self, Pass};
use crate::timing::AnnotationFile;
use crate::{flow, mlir, output};

/// Run passes and print the IR; with no pass, a round trip
#[derive(clap::Args)]
pub(super) struct Opt {
    /// The passes to run, in order
    #[arg(long = "pass", value_name = "A,B", value_delimiter = ',', value_parser = pass_parser())]
    passes: Vec<Pass>,
    /// The file to write, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    let names = PossibleValuesParser::new(
        passes::ALL.iter().map(|pass| PossibleValue::new(pass.name).help(pass.description)),
    );
    names.try_map(|name| passes::ALL.iter().copied().find(|pass| pass.name == name).ok_or("no such pass"))
}

impl Opt {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let mut module = flow::read(&self.input.input, registry, &self.input.options)?;
        if self.passes.first().is_some_and(|first| first.name != passes::VERIFY_NAMES.name) {
            module.name_all();
        }
        if let Some(top) = &self.input.options.top {
            module.keep_only(module.top(Some(top))?);
        }
        if let Some(file) = &self.input.options.annotations {
            let options = flow::Options { annotations: None, ..self.input.options.clone() };
            let annotated = flow::Annotated::new(module, AnnotationFile::read(file)?, &options)?;
            writeln!(std::io::stderr(), "annotations: {}", annotated.matched).ok();
            module = annotated.module;
        }
        passes::run(&mut module, &self.passes, &self.input.options.context()?)?;
        match self.output.filter(|path| path.as_os_str() != "-") {
            Some(path) => output::replace_file(&path, |out| mlir::write(&module, out))
                .map(|()| Report::success(String::new(), json!({}))),
            None => {
                let text = mlir::print(&module);
                Ok(Report::success(text.clone(), json!({ "ir": text })))
            }
        }
    }
}
