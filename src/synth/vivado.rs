//! What Vivado needs to make a report that `annotate` reads.

use askama::Template;

use crate::diagnostic::Result;
use crate::verilog::Rtl;

/// Module and file names are Verilog identifiers, so they are plain words in Tcl.
#[derive(Template)]
#[template(path = "synth/vivado.tcl", escape = "none")]
struct Script<'a> {
    top: &'a str,
    files: Vec<String>,
}

#[derive(Template)]
#[template(path = "synth/clock.xdc", escape = "none")]
struct Constraints {
    period: f64,
}

pub(super) fn files(rtl: &Rtl<'_>, period: f64) -> Result<Vec<(&'static str, String)>> {
    let script = Script { top: rtl.top(), files: rtl.files().into_iter().map(|(name, _)| name).collect() };
    Ok(vec![("vivado.tcl", script.render()? + "\n"), ("clock.xdc", Constraints { period }.render()? + "\n")])
}
