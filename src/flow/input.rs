//! From an input of any kind to Handshake IR, through the optimiser where that is wanted.

use std::path::Path;
use std::sync::Arc;

use super::Options;
use crate::diagnostic::{Error, Result};
use crate::frontend::cfg::Cfg;
use crate::frontend::{self, File, raise};
use crate::ir::{Module, Registry};
use crate::mlir;
use crate::optimise::{Step, optimise};

/// Reads and verifies an input file of any kind, as Handshake IR.
pub fn read(path: &Path, registry: &Arc<Registry>, options: &Options) -> Result<Module> {
    Ok(Lowered::new(&File::open(path, &options.frontend)?, registry, options)?.module)
}

/// Turns a control-flow graph into Handshake IR.
pub fn lower(cfg: Cfg, registry: &Arc<Registry>, options: &Options) -> Result<Module> {
    Ok(Lowered::from_graph(cfg, registry, options)?.module)
}

pub(super) struct Lowered {
    pub module: Module,
    /// The graph, if the optimiser has scheduled it.
    pub graph: Option<Arc<Cfg>>,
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

    fn from_graph(cfg: Cfg, registry: &Arc<Registry>, options: &Options) -> Result<Self> {
        let scheduled = if options.dynamic { None } else { schedule(&cfg, registry, options)? };
        Ok(match scheduled {
            Some(module) => Self { module, graph: Some(cfg.into()) },
            None => Self { module: frontend::lower::dynamic(cfg, registry)?, graph: None },
        })
    }

    /// A circuit that cannot be scheduled keeps its handshakes, unless steps were asked for by name.
    fn from_handshake(mut module: Module, options: &Options) -> Result<Self> {
        if options.optimise || !options.steps.is_empty() {
            module.name_all();
            match raise::graph(&module, module.top(options.top.as_deref())?) {
                Ok(cfg) => {
                    if let Some(module) = schedule(&cfg, module.registry(), options)? {
                        return Ok(Self { module, graph: Some(cfg.into()) });
                    }
                }
                Err(cause) if !options.steps.is_empty() => {
                    return Err(Error::from(cause).note("the optimiser's steps need one thread of control"));
                }
                Err(_) => {}
            }
        }
        Ok(Self { module, graph: None })
    }
}

fn schedule(cfg: &Cfg, registry: &Arc<Registry>, options: &Options) -> Result<Option<Module>> {
    let steps = if options.steps.is_empty() { Step::all() } else { &options.steps };
    optimise(cfg, steps, registry, &options.context()?)
}
