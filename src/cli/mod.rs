//! The command line: a thin shell over the library, one file for each command.

mod annotate;
mod check;
mod compile;
mod completions;
mod doctor;
mod intervals;
mod opt;
mod profile;
mod simulate;
mod synth;
mod timing;
mod view;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, Subcommand};
use serde_json::{Value, json};

use crate::diagnostic::Result;
use crate::flow::{self, Design};
use crate::ir::{Module, Registry};
use crate::output::{replace_file, spare};
use crate::timing::AnnotationFile;
use crate::verilog::bind_externals;
use crate::{mlir, tools};

#[derive(Parser)]
#[command(
    name = "handloom",
    version,
    about = "Compiles C and Handshake dataflow IR to SystemVerilog, and keeps every op's name"
)]
#[command(
    after_help = "Exit status: 0 success; 1 the input was refused or the check failed; 2 a wrong call."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Compile(compile::Compile),
    Sim(simulate::Sim),
    Run(simulate::Run),
    Check(check::Check),
    Opt(opt::Opt),
    Timing(timing::Time),
    Annotate(annotate::Annotate),
    Synth(synth::Synth),
    View(view::View),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
}

/// The input file, and how to build it.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Input {
    /// C (.c), LLVM IR (.ll), or MLIR at the cf or the Handshake level
    input: PathBuf,
    #[command(flatten)]
    options: flow::Options,
}

impl Input {
    /// The design lives until the process ends, since freeing a large one takes longer than leaving it.
    fn design(&self, registry: &Arc<Registry>) -> Result<&'static Design> {
        let design = Design::read(&self.input, registry, &self.options)?;
        design.matched.iter().for_each(|matched| _ = writeln!(std::io::stderr(), "annotations: {matched}"));
        Ok(Box::leak(Box::new(design)))
    }

    /// The IR with its externals bound, and nothing built. Fails if `output` is a file that was read, unless that is
    /// the IR itself, which may be rewritten in place.
    fn module(&self, registry: &Arc<Registry>, output: Option<&Path>) -> Result<Module> {
        let (mut module, mut inputs) = flow::read_listing(&self.input, registry, &self.options)?;
        if !self.options.rtl_config.is_empty() {
            inputs.extend(bind_externals(&mut module, &self.options.rtl_config)?);
        }
        let source = Some(self.input.clone())
            .filter(|input| input.extension().is_none_or(|extension| extension != "mlir"));
        inputs.extend(self.options.figure_files().chain(source));
        output.map_or(Ok(()), |file| spare(file, &inputs)).map(|()| module)
    }

    /// Keeps only what `--top` needs, and attaches `--annotations`.
    fn apply(&self, mut module: Module) -> Result<Module> {
        if let Some(top) = &self.options.top {
            module.keep_only(module.top(Some(top))?);
        }
        let Some(file) = &self.options.annotations else { return Ok(module) };
        let options = flow::Options { annotations: None, ..self.options.clone() };
        let annotated = flow::Annotated::new(module, AnnotationFile::read(file)?, &options)?;
        writeln!(std::io::stderr(), "annotations: {}", annotated.matched).ok();
        Ok(annotated.module)
    }
}

/// What a command has to say, both ways.
struct Report {
    text: String,
    json: Value,
    succeeded: bool,
}

impl Report {
    fn success(text: String, mut json: Value) -> Self {
        json["status"] = "pass".into();
        Self { text, json, succeeded: true }
    }

    /// Writes IR to a file, or else holds it to be printed, as it does for `-`.
    fn of_ir(module: &Module, file: Option<&Path>) -> Result<Self> {
        let Some(file) = file.filter(|file| file.as_os_str() != "-") else {
            let text = mlir::print(module);
            return Ok(Self::success(text.clone(), json!({ "ir": text })));
        };
        replace_file(file, |out| mlir::write(module, out)).map(|()| Self::success(String::new(), json!({})))
    }
}

/// Runs the process's command line with the ops of `registry`.
pub fn main(registry: Registry) -> ExitCode {
    let (arguments, registry) = (Arguments::parse(), Arc::new(registry));
    // As a worker, this thread need not sleep and be woken around each short parallel step. A caller's own pool is kept.
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global().ok();
    let report = match arguments.command {
        Command::Compile(command) => command.run(&registry),
        Command::Sim(command) => command.run(&registry),
        Command::Run(command) => command.run(&registry),
        Command::Check(command) => command.run(&registry),
        Command::Opt(command) => command.run(&registry),
        Command::Timing(command) => command.run(&registry),
        Command::Annotate(command) => command.run(&registry),
        Command::Synth(command) => command.run(&registry),
        Command::View(command) => command.run(&registry),
        Command::Doctor(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    tools::dismiss();
    let report = report.unwrap_or_else(|error| {
        writeln!(std::io::stderr(), "{error}").ok();
        let errors: Vec<_> = error.diagnostics().iter().map(|diagnostic| diagnostic.message()).collect();
        Report { text: String::new(), json: json!({ "status": "error", "errors": errors }), succeeded: false }
    });
    let text = if arguments.json { report.json.to_string() } else { report.text };
    let printed = if text.is_empty() { Ok(()) } else { writeln!(std::io::stdout(), "{}", text.trim_end()) };
    match printed {
        // A reader such as `head` may stop listening.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write to standard output: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::from(u8::from(!report.succeeded)),
    }
}
