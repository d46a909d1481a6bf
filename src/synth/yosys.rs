//! The two runs of Yosys.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::cells::{self, Cells};
use crate::diagnostic::{Error, OnPath, Result};
use crate::timing::Family;
use crate::tools::YOSYS;
use crate::verilog::Rtl;

/// The design as one module, in which each cell that came from one op still has that op's tag.
pub(super) fn flattened(rtl: &Rtl<'_>, family: Family, work: &Path) -> Result<Cells> {
    let tags = rtl.netlist().module().ops().map(|op| {
        let (module, instance) = (&rtl.names().interface(op.func()).module, rtl.names().instance(op.id()));
        format!("setattr -set src \"{}\" {module}/c:{instance}\n", cells::tag(op.id()))
    });
    let flatten = if family == Family::Xc7 { "-flatten" } else { "" };
    let mut modules = synthesise(rtl, family, work, &tags.collect::<String>(), flatten)?;
    modules.remove(rtl.top()).ok_or_else(|| Error::new("Yosys wrote no top module"))
}

/// Every module, each synthesised alone.
pub(super) fn by_unit(rtl: &Rtl<'_>, family: Family, work: &Path) -> Result<BTreeMap<String, Cells>> {
    synthesise(rtl, family, work, "", if family == Family::Xc7 { "" } else { "-noflatten" })
}

fn synthesise(
    rtl: &Rtl<'_>,
    family: Family,
    work: &Path,
    before: &str,
    option: &str,
) -> Result<BTreeMap<String, Cells>> {
    #[derive(Deserialize)]
    struct File {
        modules: BTreeMap<String, Cells>,
    }
    let command = match family {
        Family::Xc7 => "synth_xilinx -abc9 -noiopad -noclkbuf",
        Family::Ecp5 => "synth_ecp5 -abc9 -nowidelut",
        Family::Ice40 => "synth_ice40",
    };
    let mut files: Vec<_> = rtl.files().into_iter().map(|(name, _)| format!("rtl/{name}")).collect();
    files.sort();
    // The last stage is left out, since it is there that cells are named after whatever wire is near.
    let script = format!(
        "read_verilog -sv {files}\nhierarchy -top {top}\n{before}{command} {option} -top {top} -run :check\n\
         blackbox =A:whitebox\nwrite_json yosys.json\n",
        files = files.join(" "),
        top = rtl.top(),
    );
    let (script_file, output) = (work.join("synth.ys"), work.join("yosys.json"));
    std::fs::write(&script_file, script).on("write", &script_file)?;
    YOSYS.run(YOSYS.command().args(["-q", "-s", "synth.ys"]).current_dir(work))?;
    let file: File =
        serde_json::from_slice(&std::fs::read(&output).on("read", &output)?).on("read", &output)?;
    Ok(file.modules)
}
