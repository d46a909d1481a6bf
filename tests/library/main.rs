//! The library, through its public API.

mod handles;
mod names;
mod netlist;
mod passes;
mod placement;
mod random_loops;
mod registry;
mod reports;
mod text;
mod timing;

use std::sync::Arc;

use handloom::diagnostic::{Result, Source};
use handloom::ir::Module;
use handloom::{dialect, mlir};

fn try_parse(text: &str) -> Result<Module> {
    mlir::parse(&Source::new("test.mlir", text), &Arc::new(dialect::registry()))
}

fn parse(text: &str) -> Module {
    try_parse(text).unwrap()
}

/// A function from `%x: <i8>` to an `<i8>`, with this body.
fn function(body: &str) -> String {
    format!("handshake.func @f(%x: !handshake.channel<i8>) -> !handshake.channel<i8> {{\n{body}\n}}\n")
}

fn refusal<T>(result: Result<T>) -> String {
    result.err().expect("it should be refused").to_string()
}

fn op_names(module: &Module) -> Vec<&str> {
    module.ops().map(|op| op.label()).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
