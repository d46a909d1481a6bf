//! Memory accesses, the interfaces that serve them, and on-chip memories.

mod access;
mod controller;
mod controller_model;
mod queue;
mod ram;
mod roles;

pub use access::{LoadOp, StoreOp};
pub use controller::MemControllerOp;
pub use queue::LsqOp;
pub use ram::RamOp;
pub use roles::Role;

register!(LoadOp, StoreOp, MemControllerOp, LsqOp, RamOp);
