//! Timing by op name: device models, static timing, and what outside tools measured. All times are in ns.

mod analysis;
mod annotations;
mod delays;
mod device;
mod fit;
mod json;
pub mod report;

pub(crate) use analysis::{Hop, hops};
pub use analysis::{Path, Step, Timing};
pub(crate) use annotations::Count;
pub use annotations::{AnnotationFile, Annotations, Applied, BufferRules, Entry};
pub use delays::{Delays, End, Leg};
pub use device::{Device, Family, Variant};
pub use fit::Fit;
pub(crate) use fit::Identifiers;
pub(crate) use fit::{MERGED_CELL, PORT_CELL};

/// Whether a period is short enough.
pub(crate) fn meets(period: f64, target: f64) -> bool {
    rounded(target - period) >= 0.0
}

/// A time to the picosecond, as it is reported and judged. It is never -0.
pub(crate) fn rounded(time: f64) -> f64 {
    (time * 1000.0).round() / 1000.0 + 0.0
}
