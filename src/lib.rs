//! Handloom turns Handshake dataflow IR into SystemVerilog in which every op is an instance of its own name.
//!
//! ```
//! use std::sync::Arc;
//! use handloom::{diagnostic::Source, dialect, flow, mlir, verilog::Rtl};
//!
//! let text = r#"handshake.func @double(%x: !handshake.channel<i8>) -> !handshake.channel<i8> {
//!   %y = addi %x, %x {handshake.name = "sum"} : <i8>
//!   end %y : <i8>
//! }"#;
//! let module = mlir::parse(&Source::new("double.mlir", text), &Arc::new(dialect::registry()))?;
//! let design = flow::Design::new(module, &flow::Options::default())?;
//! let netlist = design.netlist()?;
//! let rtl = Rtl::new(&netlist)?;
//! assert_eq!(rtl.names().instance(design.module.op_named("sum").unwrap().id()), "sum");
//! # Ok::<(), handloom::diagnostic::Error>(())
//! ```
//!
//! `docs/architecture.md` maps the modules.

#![warn(missing_docs)]

pub mod cli;
pub mod diagnostic;
pub mod dialect;
pub mod flow;
pub mod frontend;
pub mod ir;
pub mod mlir;
pub mod netlist;
pub mod optimise;
pub mod output;
mod parallel;
pub mod passes;
mod placement;
pub mod sim;
pub mod synth;
pub mod timing;
pub mod tools;
pub mod verilog;
pub mod view;
