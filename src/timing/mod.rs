//! Timing by op name: device models, static timing, and what outside tools measured. All times are in ns.

mod analysis;
mod annotations;
mod delays;
mod device;
mod fit;
mod json;
pub mod report;
pub mod throughput;

pub(crate) use analysis::{Hop, hops};
pub use analysis::{Path, Step, Timing};
pub use annotations::{AnnotationFile, Annotations, Applied, BufferRules, Entry};
pub use delays::{Delays, End, Leg};
pub use device::{Device, Family, Variant};
pub use fit::Fit;
pub(crate) use fit::Identifiers;
pub(crate) use fit::{MERGED_CELL, PORT_CELL};
