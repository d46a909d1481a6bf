//! Handloom turns C and Handshake dataflow IR into SystemVerilog in which every op is an instance of its own name.
//!
//! | To | Use |
//! |---|---|
//! | Build a file of any kind, and write the result | [`flow`] |
//! | Read, edit and print IR | [`mlir`], [`ir`], [`dialect`], [`passes`] |
//! | Run it | [`sim`] |
//! | Time it | [`timing`], [`throughput`] |
//! | Add an op, and keep the command line | [`ir::contract`], [`cli::main`]; see `examples/custom_op.rs` |
//!
//! From text to Verilog names:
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
//! From a C file to a verdict, a clock and a folder of RTL:
//!
//! ```
//! use std::sync::Arc;
//! use handloom::flow::{Design, Options};
//! use handloom::sim::{Settings, Status, Verdict, interpreter, vectors};
//! use handloom::{dialect, timing::Timing, verilog::Rtl};
//!
//! let folder = tempfile::tempdir()?;
//! let [kernel, inputs, expected] = ["total.c", "in.json", "out.json"].map(|name| folder.path().join(name));
//! std::fs::write(&kernel, "int total(int a[4]) { int s = 0; for (int i = 0; i < 4; i++) s += a[i]; return s; }")?;
//! std::fs::write(&inputs, r#"{"a": [1, 2, 3, 4]}"#)?;
//! std::fs::write(&expected, r#"{"out0": 10}"#)?;
//!
//! let options = Options { device: Some("ecp5".into()), period: Some(8.0), ..Options::default() };
//! let design = Design::read(&kernel, &Arc::new(dialect::registry()), &options)?;
//! let netlist = design.netlist()?;
//! let calls = [vectors::from_json(&design.module, design.top, Some(&inputs), Some(&expected))?];
//! let outcome = interpreter::run(&netlist, &calls, Settings::default())?;
//! assert_eq!(Verdict::new(&netlist, &calls, &outcome).status, Status::Pass);
//! assert!(Timing::new(&netlist, &design.context.device)?.period() <= 8.0);
//!
//! design.write(&Rtl::new(&netlist)?, &folder.path().join("out"))?;
//! assert!(folder.path().join("out/rtl/total.sv").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

pub mod cli;
pub mod diagnostic;
pub mod dialect;
pub mod flow;
pub mod frontend;
pub mod ir;
pub mod mlir;
pub mod netlist;
mod optimise;
mod output;
mod parallel;
pub mod passes;
mod placement;
pub mod sim;
mod synth;
pub mod throughput;
pub mod timing;
pub mod tools;
pub mod verilog;
mod view;
