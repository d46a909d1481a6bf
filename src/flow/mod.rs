//! From an input file to a buildable design, and from that to files on disk.

mod annotate;
mod depfile;
mod input;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use annotate::{Annotated, Matched};
use input::Lowered;
pub(crate) use input::read_listing;
pub use input::{lower, read};

use crate::diagnostic::Result;
use crate::dialect::sync::RunOp;
use crate::frontend::cfg::Cfg;
use crate::frontend::{self, File, Program, c};
use crate::ir::{FuncId, Module, Op, Registry};
use crate::netlist::{Netlist, Wiring};
pub use crate::optimise::Step;
use crate::optimise::optimise;
use crate::output::{Contents, replace_files};
use crate::passes::Context;
use crate::timing::{AnnotationFile, Device};
use crate::verilog::{Rtl, bind_externals};
use crate::{mlir, passes};

/// How to build. Every command that builds takes the same options.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Building", about = None, long_about = None)]
pub struct Options {
    /// The function to build, where there is a choice
    #[arg(long, value_name = "NAME")]
    pub top: Option<String>,
    /// The timing model: xc7 (the default), ecp5, ice40, a device file, or Dynamatic's components.json
    #[arg(long, value_name = "xc7|ecp5|ice40|FILE")]
    pub device: Option<PathBuf>,
    /// The clock period to build for; without it the compiler chooses
    #[arg(long, value_name = "NS", value_parser = period)]
    pub period: Option<f64>,
    /// A timing report or an annotation file, as `annotate` reads; its figures override the model's
    #[arg(long, value_name = "FILE")]
    pub annotations: Option<PathBuf>,
    /// Bind external functions to Verilog, as this RTL configuration of Dynamatic's says; may be repeated
    #[arg(long, value_name = "FILE")]
    pub rtl_config: Vec<PathBuf>,
    /// How to read C and LLVM IR.
    #[command(flatten)]
    pub frontend: frontend::Options,
    /// Place buffers and choose latencies anew, even if the IR has them
    #[arg(long)]
    pub rebuffer: bool,
    /// Optimise Handshake input too; every other input is optimised by default
    #[arg(short = 'O')]
    pub optimise: bool,
    /// Build C, LLVM IR or cf op for op, with a handshake on every channel
    #[arg(long, conflicts_with = "optimise")]
    pub dynamic: bool,
    /// The optimiser's steps, where only some are wanted.
    #[arg(skip)]
    pub steps: Vec<Step>,
}

fn period(text: &str) -> Result<f64, &'static str> {
    text.strip_suffix("ns")
        .unwrap_or(text)
        .parse()
        .ok()
        .filter(|ns| (0.01..=1e6).contains(ns))
        .ok_or("a period is a number of ns, from 0.01 to 1000000")
}

impl Options {
    /// The device file and the annotations, where they are given.
    pub(crate) fn figure_files(&self) -> impl Iterator<Item = PathBuf> {
        self.device.iter().filter(|device| device.is_file()).chain(&self.annotations).cloned()
    }

    /// Loads the device.
    pub fn context(&self) -> Result<Context> {
        let device = self.device.as_deref().map(Device::load).transpose()?.unwrap_or_default();
        Ok(Context {
            device: Arc::new(device),
            period: self.period,
            rebuffer: self.rebuffer || self.optimise,
            annotations: None,
        })
    }
}

/// IR in which every decision has been made: it has only to be lowered.
#[derive(Clone)]
pub struct Design {
    /// The top function, and the functions that it needs.
    pub module: Module,
    /// The top function.
    pub top: FuncId,
    /// What it was built for.
    pub context: Context,
    /// The C that it was made from.
    pub c: Option<c::Unit>,
    /// The files that were read, the input first, but for the system's C headers.
    pub(crate) inputs: Vec<PathBuf>,
    /// What the optimiser made it from.
    graph: Option<Arc<Cfg>>,
    /// Why it keeps its handshakes, if the optimiser was asked to take them away.
    pub declined: Option<String>,
    /// Its checked netlist, which holds until the module is changed.
    wiring: Option<Arc<Wiring>>,
    /// How much of the annotations matched, if there were any.
    pub matched: Option<Matched>,
}

impl Design {
    /// The design of an input file of any kind.
    pub fn read(path: &Path, registry: &Arc<Registry>, options: &Options) -> Result<Self> {
        let file = File::open(path, &options.frontend)?;
        let mut design = Self::from_lowered(Lowered::new(&file, registry, options)?, options)?;
        design.inputs.insert(0, path.into());
        design.inputs.extend_from_slice(file.headers());
        Ok(Self { c: if let File::Program(Program::C(unit)) = file { Some(unit) } else { None }, ..design })
    }

    /// Chooses the top function of a valid module, and makes it buildable.
    pub fn new(module: Module, options: &Options) -> Result<Self> {
        Self::from_lowered(Lowered::plain(module, None), options)
    }

    fn from_lowered(Lowered { mut module, graph, declined }: Lowered, options: &Options) -> Result<Self> {
        let top = module.top(options.top.as_deref())?;
        // Names come first, so that they do not depend on which function is the top.
        module.name_all();
        module.keep_only(top);
        let mut inputs = bind_externals(&mut module, &options.rtl_config)?;
        inputs.extend(options.figure_files());
        let context = options.context()?;
        let unbuilt =
            Self { module, top, context, c: None, inputs, graph, declined, wiring: None, matched: None };
        match &options.annotations {
            Some(path) => unbuilt.annotated(AnnotationFile::read(path)?),
            None => unbuilt.build(),
        }
    }

    /// Built again for another context: scheduled anew if it has a schedule, and else with its buffers placed anew.
    pub(crate) fn rebuilt(mut self, context: Context) -> Result<Self> {
        if let Some(graph) = &self.graph
            && let Ok(module) = optimise(graph, Step::all(), self.module.registry(), &context)?
        {
            (self.top, self.module) = (module.top(None)?, module);
        }
        Self { context, ..self }.build()
    }

    fn build(self) -> Result<Self> {
        let Self { mut module, context, .. } = self;
        passes::run(&mut module, passes::BUILDABLE, &context)?;
        let wiring = Netlist::checked(&module, self.top).map(Netlist::into_wiring).ok();
        if wiring.is_none() {
            passes::run(&mut module, &[passes::CUT_LOOPS], &context)?;
        }
        Ok(Self { module, context, wiring, ..self })
    }

    /// Whether its ops have fixed cycles, and so no handshakes between them.
    pub fn is_scheduled(&self) -> bool {
        self.module.ops_of(self.top).any(Op::is::<RunOp>)
    }

    /// Its checked netlist.
    pub fn netlist(&self) -> Result<Netlist<'_>> {
        let kept = self.wiring.as_ref().and_then(|wiring| Netlist::again(&self.module, wiring));
        kept.filter(|netlist| netlist.top() == self.top)
            .map_or_else(|| Netlist::checked(&self.module, self.top), Ok)
    }

    /// Writes its RTL into `folder`, all or nothing: `rtl/`, `<top>.f`, `<top>.mlir` and `names.json`.
    pub fn write(&self, rtl: &Rtl<'_>, folder: &Path) -> Result<()> {
        replace_files(folder, &files(rtl), &self.inputs)
    }
}

pub(crate) fn files<'a>(rtl: &'a Rtl<'_>) -> Vec<(String, Contents<'a>)> {
    let mut files: Vec<(String, Contents<'_>)> =
        rtl.files().into_iter().map(|(name, contents)| (format!("rtl/{name}"), contents)).collect();
    let list: String = files.iter().map(|(name, _)| format!("{name}\n")).collect();
    files.push((format!("{}.f", rtl.top()), Box::new(move |out| out.write_all(list.as_bytes()))));
    files.push((format!("{}.mlir", rtl.top()), Box::new(|out| mlir::write(rtl.netlist().module(), out))));
    files.push(("names.json".into(), Box::new(|out| rtl.write_names(out))));
    files
}
