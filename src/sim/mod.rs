//! Running a design, in the interpreter or in Verilator, and judging what comes out.

mod bench;
mod data;
mod hang;
pub mod interpreter;
mod meter;
pub mod native;
mod profile;
pub mod protocol;
pub mod vectors;
mod verdict;
pub mod verilator;
mod words;

pub use bench::{Ending, Outcome, Settings};
pub use data::{Call, Values, show};
pub use hang::{Cause, Deadlock, Explanation, Slots};
pub use meter::{Meter, Traffic};
pub use profile::{LoopProfile, Profile, Profiler};
pub use verdict::{Difference, Status, Verdict};
