//! SystemVerilog from a checked netlist: identifiers, and the views that templates render.

mod external;
mod function;
mod header;
mod ident;
mod name_map;
mod names;
mod pins;
mod units;
mod wrapper;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use external::bind_externals;
pub use names::{Interface, Names};
pub use pins::{Load, Pin};

use crate::diagnostic::Result;
use crate::ir::{FuncId, OpId};
use crate::netlist::Netlist;
pub use crate::output::Contents;

/// A design whose every op has a unit. Rendering it can fail only in writing.
pub struct Rtl<'a> {
    netlist: &'a Netlist<'a>,
    names: Names<'a>,
    funcs: Vec<FuncId>,
    /// In the order in which they are printed, so that compiling printed IR gives the same bytes.
    ops: Vec<OpId>,
    /// The text of every module but the functions', which may be long and is rendered as it is written.
    modules: BTreeMap<String, String>,
}

impl<'a> Rtl<'a> {
    /// Names everything, and renders the units. Fails if an op cannot be built.
    pub fn new(netlist: &'a Netlist<'a>) -> Result<Self> {
        let module = netlist.module();
        let funcs = Vec::from_iter(netlist.scopes().iter().map(|scope| scope.func).collect::<BTreeSet<_>>());
        let ops: Vec<_> = funcs.iter().flat_map(|&func| module.ops_in_order(func)).collect();
        let names = Names::new(module, netlist.top(), &funcs, &ops)?;
        let mut modules = units::write_modules(module, &ops, &names.prefix)?;
        modules.extend(external::sources(module, &ops, &names.interface(netlist.top()).module)?);
        Ok(Self { netlist, names, funcs, ops, modules })
    }

    /// The netlist that it renders.
    pub fn netlist(&self) -> &'a Netlist<'a> {
        self.netlist
    }

    /// Its identifiers.
    pub fn names(&self) -> &Names<'a> {
        &self.names
    }

    /// The name of the top module.
    pub fn top(&self) -> &str {
        &self.names.interface(self.netlist.top()).module
    }

    /// One file for each module: its name, and what writes it.
    pub fn files(&self) -> Vec<(String, Contents<'_>)> {
        let units = self.modules.iter().map(|(name, text)| -> (_, Contents<'_>) {
            (format!("{name}.sv"), Box::new(move |out| writeln!(out, "{}", text.trim_end())))
        });
        let funcs = self.funcs.iter().map(|&func| -> (_, Contents<'_>) {
            (
                format!("{}.sv", self.names.interface(func).module),
                Box::new(move |out| self.write_function(func, out)),
            )
        });
        units.chain(funcs).collect()
    }
}
