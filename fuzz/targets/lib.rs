//! What the fuzz targets share.

use std::sync::{Arc, LazyLock};

use handloom::diagnostic::Result;
use handloom::flow::{self, Design, Options};
use handloom::frontend::Program;
use handloom::ir::{Module, Registry};
use handloom::verilog::Rtl;

pub static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(|| Arc::new(handloom::dialect::registry()));

/// Whatever a reader accepts must also build, or be refused.
pub fn build(module: Module) -> Result<()> {
    let design = Design::new(module, &Options { period: Some(4.0), ..Options::default() })?;
    for (_, write) in Rtl::new(&design.netlist()?)?.files() {
        write(&mut std::io::sink()).expect("a checked design renders");
    }
    Ok(())
}

/// The same for a program, in both of its lowerings.
pub fn build_program(program: &Program) -> Result<()> {
    let mut options = Options::default();
    options.frontend.lengths = vec![("in0".into(), 8)];
    // A length may be given only to a kernel that has such an array.
    let graph =
        program.kernel(None, &options.frontend).or_else(|_| program.kernel(None, &Default::default()))?;
    build(flow::lower(graph.clone(), &REGISTRY, &options)?)?;
    build(flow::lower(graph, &REGISTRY, &Options { dynamic: true, ..options })?)
}

/// A refusal must be printable.
pub fn settle<T>(outcome: Result<T>) {
    outcome.err().inspect(|error| assert!(!error.to_string().is_empty()));
}
