//! From an input of any kind to Handshake IR, through the optimiser where that is wanted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Options;
use crate::diagnostic::{Error, Result, quoted};
use crate::frontend::cfg::Cfg;
use crate::frontend::{self, File, raise};
use crate::ir::{Module, Registry};
use crate::mlir;
use crate::optimise::{Declined, Step, optimise};

/// Reads and verifies an input file of any kind, as Handshake IR.
pub fn read(path: &Path, registry: &Arc<Registry>, options: &Options) -> Result<Module> {
    read_listing(path, registry, options).map(|(module, _)| module)
}

/// The same, with the C headers that were read.
pub(crate) fn read_listing(
    path: &Path,
    registry: &Arc<Registry>,
    options: &Options,
) -> Result<(Module, Vec<PathBuf>)> {
    let file = File::open(path, &options.frontend)?;
    Ok((Lowered::new(&file, registry, options)?.module, file.headers().to_vec()))
}

/// Turns a control-flow graph into Handshake IR.
pub fn lower(cfg: Cfg, registry: &Arc<Registry>, options: &Options) -> Result<Module> {
    Ok(Lowered::from_graph(cfg, registry, options)?.module)
}

pub(super) struct Lowered {
    pub module: Module,
    /// The graph, if the optimiser has scheduled it.
    pub graph: Option<Arc<Cfg>>,
    /// Why it has not, if it was asked to.
    pub declined: Option<String>,
}

impl Lowered {
    pub fn new(file: &File, registry: &Arc<Registry>, options: &Options) -> Result<Self> {
        match file {
            File::Handshake(text) => Self::from_handshake(mlir::parse(text, registry)?, options),
            File::Program(program) => Self::from_graph(
                program.kernel(options.top.as_deref(), &options.frontend)?,
                registry,
                options,
            ),
        }
    }

    pub fn plain(module: Module, declined: Option<String>) -> Self {
        Self { module, graph: None, declined }
    }

    fn from_graph(cfg: Cfg, registry: &Arc<Registry>, options: &Options) -> Result<Self> {
        let declined = match (!options.dynamic).then(|| schedule(&cfg, registry, options)).transpose()? {
            Some(Ok(module)) => return Ok(Self { module, graph: Some(cfg.into()), declined: None }),
            Some(Err(Declined(cause))) => Some(cause),
            None => None,
        };
        Ok(Self::plain(frontend::lower::dynamic(cfg, registry)?, declined))
    }

    /// A circuit that cannot be scheduled keeps its handshakes, unless steps were asked for by name.
    fn from_handshake(mut module: Module, options: &Options) -> Result<Self> {
        if !options.optimise && options.steps.is_empty() {
            return Ok(Self::plain(module, None));
        }
        module.name_all();
        let cause = match raise::graph(&module, module.top(options.top.as_deref())?) {
            Ok(cfg) => match schedule(&cfg, module.registry(), options)? {
                Ok(module) => return Ok(Self { module, graph: Some(cfg.into()), declined: None }),
                Err(Declined(cause)) => cause,
            },
            Err(cause) if !options.steps.is_empty() => {
                return Err(Error::from(cause).note("the optimiser's steps need one thread of control"));
            }
            Err(cause) => cause.message().into(),
        };
        Ok(Self::plain(module, Some(cause)))
    }
}

fn schedule(cfg: &Cfg, registry: &Arc<Registry>, options: &Options) -> Result<Result<Module, Declined>> {
    let steps = if options.steps.is_empty() { Step::all() } else { &options.steps };
    match optimise(cfg, steps, registry, &options.context()?)? {
        Err(Declined(cause)) if !options.steps.is_empty() => Err(cfg
            .error_at(&cfg.label.location, format!("{} gets no schedule: {cause}", quoted(&cfg.label.name)))
            .into()),
        scheduled => Ok(scheduled),
    }
}
