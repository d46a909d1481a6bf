//! External functions, whose hardware is the user's Verilog.
//!
//! [`bind_externals`] writes all that a configuration says into the IR, so the IR alone gives the RTL again.
//! This file reads it back. It may have been edited since, so nothing in it is trusted to be an identifier.

mod bind;
mod config;

use std::collections::BTreeMap;

use askama::Template;
pub use bind::bind_externals;
use foldhash::HashMap;

use super::{Pin, ident};
use crate::diagnostic::{Error, Result, quoted};
use crate::ir::contract::{Rule, ensure};
use crate::ir::{Attr, Attrs, Module, Op, OpId, Scalar, Type};

/// On an instance: `module`, `parameters`, and `ports`, which lists our wires on each of its ports, lowest first.
const BINDING: &str = "handloom.rtl";
/// On an external function: the text of each file that it needs, by the file's stem.
const SOURCES: &str = "handloom.sources";
const CLOCK_AND_RESET: [&str; 2] = ["clk", "rst"];

pub(super) fn is_external(op: Op<'_>) -> bool {
    op.callee().is_some_and(|callee| op.module().func(callee).is_external())
}

/// The name and the type of each operand and then each result.
fn ports(op: Op<'_>) -> Vec<(String, Type)> {
    op.ports().typed(op).map(|(port, ty)| (port.to_string(), ty)).collect()
}

#[derive(Template)]
#[template(path = "design/external.sv")]
pub(super) struct Instantiation<'a> {
    pub comment: String,
    pub name: &'a str,
    module: &'a str,
    params: Vec<(&'a str, String)>,
    /// The wires on each port, highest first.
    ports: Vec<(&'a str, Vec<String>)>,
}

impl<'a> Instantiation<'a> {
    /// `wires` are those of the op's operands and then its results.
    pub fn of<'w>(op: Op<'a>, wires: impl Iterator<Item = &'w str>) -> Rule<Self> {
        let malformed = || format!("its `{BINDING}` is malformed");
        let binding = op.attr(BINDING).and_then(Attr::as_dict).ok_or_else(malformed)?;
        let entries = |key| binding.get(key).and_then(Attr::as_dict).map(Attrs::iter).ok_or_else(malformed);
        let module = identifier(binding.get("module").and_then(Attr::as_str).ok_or_else(malformed)?)?;
        let params =
            entries("parameters")?.map(|(name, value)| Ok((identifier(name)?, literal(name, value)?)));

        let mut free: HashMap<_, _> =
            CLOCK_AND_RESET.iter().map(|&pin| (pin.to_owned(), pin.to_owned())).collect();
        for ((port, ty), wire) in ports(op).into_iter().zip(wires) {
            ensure!(
                ty.is_handshake(),
                "an external function takes only channels, but {} is {ty}",
                quoted(&port)
            );
            for Pin { suffix, .. } in Pin::of(ty) {
                let clash = free.insert(format!("{port}{suffix}"), format!("{wire}{suffix}"));
                ensure!(clash.is_none(), "two wires of its function are called {}", quoted(&(port + suffix)));
            }
        }
        let mut ports = Vec::new();
        for (port, pins) in entries("ports")? {
            let pins = pins.as_array().filter(|pins| !pins.is_empty()).ok_or_else(malformed)?;
            let wires: Option<_> = pins.iter().rev().map(|pin| free.remove(pin.as_str()?)).collect();
            ports.push((identifier(port)?, wires.ok_or_else(malformed)?));
        }
        ensure!(free.is_empty(), "its `{BINDING}` leaves ports unconnected");
        Ok(Self { comment: String::new(), name: "", module, params: params.collect::<Rule<_>>()?, ports })
    }
}

fn identifier(name: &str) -> Rule<&str> {
    ensure!(ident::is_identifier(name), "{} is no Verilog identifier", quoted(name));
    Ok(name)
}

fn literal(name: &str, value: &Attr) -> Rule<String> {
    match value {
        Attr::Number(bits, Scalar::Int(1)) => Ok(format!("1'b{}", bits.low())),
        Attr::Number(bits, _) if bits.significant_bits() < 32 => Ok(bits.low().to_string()),
        Attr::Number(bits, scalar) => Ok(format!("{}'h{bits:x}", scalar.width())),
        Attr::String(text) => {
            let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b" _-.:".contains(&byte) {
                true => char::from(byte).to_string(),
                false => format!("\\{byte:03o}"),
            };
            Ok(format!("\"{}\"", text.bytes().map(escape).collect::<String>()))
        }
        _ => Err(format!("the parameter {} is neither a number nor a string", quoted(name))),
    }
}

/// Checks every external instance among `ops`, and returns the text of the user's files by their stems.
pub(super) fn sources(module: &Module, ops: &[OpId], top: &str) -> Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::<String, (&str, &str)>::new();
    // Some file systems do not tell upper case from lower.
    let (top, is_plain) = (top.to_lowercase(), |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
    let is_ours = |name: &str| {
        let name = name.to_lowercase();
        name.starts_with("handloom__")
            || name
                .strip_prefix(&top)
                .is_some_and(|rest| matches!(rest, "" | "_wrapper") || rest.starts_with("__"))
    };
    let mut add = |op, sources: Option<_>| -> Rule {
        let name = Instantiation::of(op, std::iter::repeat(""))?.module;
        ensure!(!is_ours(name), "the module name {} is kept for the design's own modules", quoted(name));
        for (stem, text) in Attrs::iter(sources.ok_or(format!("its function has no `{SOURCES}`"))?) {
            let is_free = stem.chars().all(is_plain) && !stem.is_empty() && !is_ours(stem);
            ensure!(is_free, "a file cannot be called {} in this design", quoted(stem));
            let file = (stem, Attr::as_str(text).ok_or(format!("`{SOURCES}` must hold strings"))?);
            let first = *files.entry(stem.to_lowercase()).or_insert(file);
            ensure!(first == file, "two different files are called {}", quoted(stem));
        }
        Ok(())
    };
    Error::check(ops.iter().map(|&op| module.op(op)).filter(|&op| is_external(op)).filter_map(|op| {
        let callee = module.func(op.callee()?);
        if op.attr(BINDING).is_none() {
            let error = op.error(format!("the external function {} has no RTL", quoted(callee.name())));
            return Some(error.note("bind it to Verilog with --rtl-config"));
        }
        add(op, callee.attrs.get(SOURCES).and_then(Attr::as_dict)).err().map(|cause| op.error(cause))
    }))?;
    Ok(files.into_values().map(|(stem, text)| (stem.into(), text.into())).collect())
}
