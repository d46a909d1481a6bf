//! Modules that several units instantiate.

use crate::ir::contract::Part;

/// `N` registers in a row, with a clock enable.
pub const DELAY: Part = Part { name: "delay", write: |frame| render!("parts/delay.sv", frame) };
