//! Reading the textual LLVM IR that clang 14 and later make of C, optimised or not.

mod emit;
mod interface;
mod memory;
mod names;
mod places;
mod record;
mod text;
mod translate;

use std::sync::Arc;

pub use interface::{Declared, Interface, Port};
use places::Places;
pub use text::Program;
pub use text::constants::word_of;
use text::tokens::text_of;

use super::cfg::Cfg;
use super::{choose_top, tidy};
use crate::diagnostic::{Result, Source};

/// The C that a program was made from.
pub trait Original {
    /// Its text.
    fn source(&self) -> &Arc<Source>;

    /// A function's result and parameters.
    fn declared(&self, function: &str) -> Result<Vec<Declared>>;
}

impl<'a> Program<'a> {
    /// The ports of the kernel: the function asked for, the one named like the file, or the only candidate.
    pub fn interface(&'a self, top: Option<&str>) -> Result<Interface<'a>> {
        let callers = self.functions.iter().filter(|(name, _)| **name != "@main");
        let called: foldhash::HashSet<_> = callers
            .flat_map(|(name, function)| function.mentions.iter().filter(move |callee| *callee != name))
            .collect();
        let names: Vec<_> = self.functions.keys().map(|symbol| text_of(symbol)).collect();
        let defined: Vec<_> = names
            .iter()
            .zip(self.functions.keys())
            .map(|(name, symbol)| (name.as_str(), called.contains(symbol)))
            .collect();
        let name = choose_top(&defined, top, self.c.map_or(self.source, Original::source).name())?;
        let (&symbol, function) =
            self.functions.iter().zip(&names).find(|entry| entry.1 == name).expect("it was chosen").0;
        let declared = self.c.map(|c| c.declared(name)).transpose()?;
        self.ports(symbol, declared, self.lengths).map_err(|fault| {
            let places = Places::new(self);
            places.of(function.head).error(Some(places.source), fault.message).into()
        })
    }

    /// The kernel as a valid graph, with every call inlined.
    pub fn kernel(&'a self, top: Option<&str>) -> Result<Cfg> {
        let (mut cfg, objects) = translate::translate(self, &Places::new(self), &self.interface(top)?)?;
        objects.eliminate(&mut cfg)?;
        cfg.verify()?;
        names::assign(&mut cfg);
        tidy::rotate(&mut cfg);
        Ok(cfg)
    }

    /// Whether it can be run.
    pub fn has_main(&self) -> bool {
        self.functions.contains_key("@main")
    }

    /// Whether pointers are written `i32*` and not `ptr`.
    fn has_typed_pointers(&self) -> bool {
        let statements =
            self.functions.values().flat_map(|function| &function.blocks).flat_map(|block| &block.statements);
        statements.flat_map(|statement| statement.all()).find(|token| matches!(*token, "*" | "ptr"))
            == Some("*")
    }
}
