//! The optional wrapper that turns each memory's pins into those of a two-port block RAM.

use askama::Template;

use super::function::{Connection, Instantiation};
use super::header::Header;
use super::{Pin, Rtl};
use crate::diagnostic::{Error, Result};

#[derive(Template)]
#[template(path = "design/wrapper.sv")]
struct Wrapper<'a> {
    header: Header<'a>,
    memories: Vec<(&'a str, crate::ir::Type)>,
    kernel: Instantiation<'a>,
}

impl Rtl<'_> {
    /// Adds the module `<top>_wrapper`.
    pub fn add_wrapper(&mut self) -> Result<()> {
        let (module, top) = (self.netlist.module(), self.netlist.top());
        let (interface, func) = (self.names.interface(top), module.func(top));
        let name = format!("{}_wrapper", interface.module);
        let arguments = interface
            .arguments
            .iter()
            .zip(func.arguments())
            .map(|(name, a)| (name.as_str(), module.ty(a.value), true));
        let ports: Vec<_> = arguments
            .chain(interface.results.iter().zip(&func.results).map(|(name, r)| (name.as_str(), r.ty, false)))
            .collect();
        let (mut header, mut memories) = (Header::new(&name, &[]), Vec::new());
        header.clock();
        for &(port, ty, is_argument) in &ports {
            let Some(address_width) = ty.address_width() else {
                header.value(port, ty, is_argument, |pin| pin.range(ty));
                continue;
            };
            let (address, word) = (format!("[{}:0]", address_width - 1), format!("[{}:0]", ty.width() - 1));
            for side in 0..2 {
                for (pin, range) in
                    [("ce", ""), ("we", ""), ("address", &address), ("dout", &word), ("din", &word)]
                {
                    let wire = format!("{port}_{pin}{side}");
                    if ports.iter().any(|other| other.0 == wire) {
                        return Err(Error::new(format!(
                            "the wrapper needs the port `{wire}`, which the function already has"
                        )));
                    }
                    header.port(wire, pin == "din", range.into());
                }
            }
            memories.push((port, ty));
        }
        let instance = format!("{}__wrapped", interface.module);
        let connections = ports
            .iter()
            .map(|&(port, ty, _)| Connection { port, number: None, wire: port, pins: Pin::of(ty) })
            .collect();
        let module = [&interface.module, ""];
        let kernel = Instantiation {
            comment: String::new(),
            module,
            params: &[],
            name: &instance,
            is_clocked: true,
            connections,
        };
        let text = Wrapper { header, memories, kernel }.render()?;
        self.modules.insert(name, text);
        Ok(())
    }
}
