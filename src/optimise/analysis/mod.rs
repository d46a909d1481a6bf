//! What the steps and the scheduler need to know of a program. Nothing here changes it.

mod counted;
mod dependence;
mod flow;
mod interval;
mod linear;
mod ranges;

pub use counted::{Induction, Relation, Test};
pub use dependence::Addresses;
pub use flow::{Flow, recurrences};
pub use interval::Interval;
pub use linear::Linear;
pub use ranges::Ranges;
