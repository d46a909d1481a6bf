//! The first lines of a module: its name, parameters and ports.

use askama::Template;

use super::Pin;
use crate::ir::Type;
use crate::ir::contract::Param;

struct PortLine {
    is_input: bool,
    range: String,
    name: String,
}

#[derive(Template)]
#[template(path = "design/header.sv")]
pub(super) struct Header<'a> {
    name: &'a str,
    params: &'a [(&'static str, Param)],
    ports: Vec<PortLine>,
}

impl<'a> Header<'a> {
    pub fn new(name: &'a str, params: &'a [(&'static str, Param)]) -> Self {
        Self { name, params, ports: Vec::new() }
    }

    pub fn port(&mut self, name: String, is_input: bool, range: String) {
        self.ports.push(PortLine { is_input, range, name });
    }

    pub fn clock(&mut self) {
        ["clk", "rst"].into_iter().for_each(|name| self.port(name.into(), true, String::new()));
    }

    /// The pins of a value that the module consumes, or else produces.
    pub fn value(&mut self, name: &str, ty: Type, is_consumed: bool, range: impl Fn(Pin) -> String) {
        for &pin in Pin::of(ty) {
            self.port(format!("{name}{}", pin.suffix), pin.is_forward == is_consumed, range(pin));
        }
    }

    /// Puts the inputs first, keeping the order within each direction.
    pub fn inputs_first(&mut self) {
        self.ports.sort_by_key(|port| !port.is_input);
    }

    fn range_column(&self) -> usize {
        self.ports
            .iter()
            .map(|port| port.range.len() + usize::from(!port.range.is_empty()))
            .max()
            .unwrap_or(0)
    }
}
