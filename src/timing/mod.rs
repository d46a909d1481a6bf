//! Timing by op name: device models, static timing, and what outside tools measured. All times are in ns.

mod analysis;
mod delays;
mod device;
mod json;
pub mod throughput;

pub(crate) use analysis::{Hop, hops};
pub use analysis::{Path, Step, Timing};
pub use delays::{Delays, End, Leg};
pub use device::{Device, Family, Variant};
