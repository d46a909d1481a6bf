//! From C, LLVM IR or `cf` MLIR to a control-flow graph, and from that to Handshake.

pub mod analysis;
pub mod cf;
pub mod cfg;
pub mod lower;
pub mod tidy;

use std::path::Path;

use crate::diagnostic::{Error, Result, quoted};

/// The most instructions that inlining and unrolling may make.
const MAX_NODES: usize = 2_000_000;

/// Picks the kernel from the functions with a body, each with whether another calls it: the one asked for, the
/// one named like the file, or the only one that nothing but `main` calls.
fn choose_top<'a>(defined: &[(&'a str, bool)], asked: Option<&str>, file: &str) -> Result<&'a str> {
    let named = |wanted: &str| defined.iter().map(|function| function.0).find(|name| *name == wanted);
    let list = defined.iter().take(20).map(|function| quoted(function.0)).collect::<Vec<_>>().join(", ");
    let stem = Path::new(file).file_stem().and_then(|stem| stem.to_str()).filter(|stem| *stem != "main");
    let roots: Vec<_> = defined.iter().filter(|(name, is_called)| !is_called && *name != "main").collect();
    match (asked, stem.and_then(named), &roots[..]) {
        _ if defined.is_empty() => Err(Error::new("the input has no function with a body")),
        (Some(name), ..) => named(name)
            .ok_or_else(|| Error::new(format!("no function {} with a body; there is {list}", quoted(name)))),
        (None, Some(name), _) | (None, None, &[&(name, _)]) => Ok(name),
        _ => Err(Error::new(format!("choose the top function with --top: {list}"))),
    }
}
