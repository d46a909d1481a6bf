//! Passes from IR to IR, one file each, and their manager.

mod annotate;
mod cut_loops;
mod latency;
mod materialize;
mod order_queues;
mod place_buffers;

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::ir::{self, Module};
use crate::timing::{Annotations, Device};

/// A transformation of a module.
#[derive(Clone, Copy)]
pub struct Pass {
    /// What `opt --pass` calls it.
    pub name: &'static str,
    /// One line for `--help`.
    pub description: &'static str,
    /// Whether every op must already have a name, as when new names are derived from them.
    pub needs_names: bool,
    /// Does the work.
    pub run: fn(&mut Module, &Context) -> Result<()>,
}

/// What passes build for.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// The timing model.
    pub device: Arc<Device>,
    /// The clock period in ns, if the user gave one.
    pub period: Option<f64>,
    /// Whether buffers and latencies that the IR has are placed anew.
    pub rebuffer: bool,
    /// Figures by op name, for ops that may not exist yet.
    pub annotations: Option<Arc<Annotations>>,
}

/// Names every unnamed op. The manager does that after any pass, so this one does nothing else.
pub const NAME_ALL: Pass =
    Pass { name: "name-all", description: "Name every unnamed op", needs_names: false, run: |_, _| Ok(()) };

/// Fails if an op has no name.
pub const VERIFY_NAMES: Pass = Pass {
    name: "verify-names",
    description: "Fail if an op has no name",
    needs_names: true,
    run: |_, _| Ok(()),
};

pub use cut_loops::CUT_LOOPS;
pub use latency::SET_LATENCIES;
pub use materialize::MATERIALIZE;
pub use order_queues::ORDER_QUEUES;
pub(crate) use place_buffers::PERIOD;
pub use place_buffers::{PLACE_BUFFERS, placed_period};

/// Every pass that can run alone.
pub const ALL: &[Pass] =
    &[NAME_ALL, VERIFY_NAMES, MATERIALIZE, PLACE_BUFFERS, SET_LATENCIES, ORDER_QUEUES, CUT_LOOPS];

/// What makes valid IR buildable, but for [`CUT_LOOPS`]. That comes last, since a latency or a fork changes the paths.
pub const BUILDABLE: &[Pass] =
    &[NAME_ALL, MATERIALIZE, annotate::ANNOTATE, PLACE_BUFFERS, SET_LATENCIES, ORDER_QUEUES];

/// Runs passes in order on a valid module. After each, every op is named and the module is verified.
pub fn run(module: &mut Module, passes: &[Pass], context: &Context) -> Result<()> {
    for pass in passes {
        if pass.needs_names {
            ir::verify_names(module)
                .map_err(|error| error.note(&format!("`{}` needs names: run `name-all` first", pass.name)))?;
        }
        let before = module.revision();
        (pass.run)(module, context)?;
        module.name_all();
        if module.revision() != before {
            ir::verify(module)
                .map_err(|error| error.note(&format!("the pass `{}` left invalid IR", pass.name)))?;
        }
    }
    Ok(())
}
