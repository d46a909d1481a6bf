//! Buffer placement: latencies, cuts for the period, and slots for throughput. `docs/placement.md` has the method.

mod chain;
mod clock;
mod draft;
mod limits;
mod problem;
mod profile;
mod search;
mod sizing;
mod stages;
mod tension;
mod trim;
mod wiring;

use std::collections::BTreeMap;

use chain::Chain;
use search::Search;

use crate::diagnostic::Result;
use crate::dialect::buffer::{BufferOp, Cuts};
use crate::ir::{Module, Use};
use crate::timing::Device;

/// What a placement is asked for, beyond what the IR says.
#[derive(Default)]
pub(crate) struct Demands {
    /// In ns; without one, the period with the shortest run is chosen.
    pub period: Option<f64>,
    pub cuts: Cuts,
}

/// Gives latencies to the ops that lack one, and adds buffers. Returns the period built for.
pub(crate) fn place(module: &mut Module, device: &Device, demands: &Demands) -> Result<f64> {
    let (period, chains) = Search::new(module, device, demands).run()?;
    // The copies of a function share its buffers.
    let mut shared = BTreeMap::<Use, Chain>::new();
    for (at, chain) in chains {
        shared.entry(at).and_modify(|other| *other = other.covering(chain)).or_insert(chain);
    }
    for (at, chain) in shared {
        for (buffer, suffix) in chain.buffers() {
            module.insert_before::<BufferOp>(at, suffix, buffer.attrs())?;
        }
    }
    Ok(period)
}
