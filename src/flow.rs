//! From an input file to a buildable design, and from that to files on disk.

use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Result, Source};
use crate::ir::{FuncId, Module, Registry};
use crate::netlist::Netlist;
use crate::output::{Contents, replace_files};
use crate::verilog::Rtl;
use crate::{mlir, passes};

/// How to build. Every command that builds takes the same options.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Building", about = None, long_about = None)]
pub struct Options {
    /// The function to build, where there is a choice
    #[arg(long, value_name = "NAME")]
    pub top: Option<String>,
}

/// Reads and verifies an input file.
pub fn read(path: &Path, registry: &Arc<Registry>) -> Result<Module> {
    mlir::parse(&Source::read(path)?, registry)
}

/// IR in which every decision has been made: it has only to be lowered.
pub struct Design {
    /// The top function, and the functions that it needs.
    pub module: Module,
    /// The top function.
    pub top: FuncId,
}

impl Design {
    /// Chooses the top function of a valid module, and makes it buildable.
    pub fn new(mut module: Module, options: &Options) -> Result<Self> {
        let top = module.top(options.top.as_deref())?;
        // Names come first, so that they do not depend on which function is the top.
        module.name_all();
        module.keep_only(top);
        passes::run(&mut module, passes::BUILDABLE)?;
        Ok(Self { module, top })
    }

    /// Its checked netlist.
    pub fn netlist(&self) -> Result<Netlist<'_>> {
        Netlist::checked(&self.module, self.top)
    }
}

/// Writes `rtl/`, `<top>.f`, `<top>.mlir` and `names.json` into `folder`, all or nothing.
pub fn write(rtl: &Rtl<'_>, folder: &Path) -> Result<()> {
    let mut files: Vec<(String, Contents<'_>)> =
        rtl.files().into_iter().map(|(name, contents)| (format!("rtl/{name}"), contents)).collect();
    let list: String = files.iter().map(|(name, _)| format!("{name}\n")).collect();
    files.push((format!("{}.f", rtl.top()), Box::new(move |out| out.write_all(list.as_bytes()))));
    files.push((format!("{}.mlir", rtl.top()), Box::new(|out| mlir::write(rtl.netlist().module(), out))));
    files.push(("names.json".into(), Box::new(|out| rtl.write_names(out))));
    replace_files(folder, &files)
}
