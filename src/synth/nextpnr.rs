//! Placing and routing.

use std::path::Path;

use serde_json::{Value, json};

use super::cells::Cells;
use crate::diagnostic::{Error, OnPath, Result};
use crate::timing::Family;
use crate::tools::{NEXTPNR_ECP5, NEXTPNR_ICE40};

pub(super) const SDF: &str = "routed.sdf";
pub(super) const REPORT: &str = "nextpnr.json";
pub(super) const LOG: &str = "nextpnr.log";

/// Designs with fewer cells go in an LFE5U-45F, and the rest in an 85F.
const MOST_CELLS_45K: usize = 30_000;

/// Routes a netlist, leaves `SDF`, `REPORT` and `LOG` in `work`, and returns nextpnr's period.
pub(super) fn route(flat: &Cells, family: Family, work: &Path) -> Result<f64> {
    let (input, report) = (work.join("framed.json"), work.join(REPORT));
    let mut top = json!(flat);
    top["attributes"] = json!({ "top": "1" });
    top["netnames"] = json!({});
    std::fs::write(&input, json!({ "modules": { "top": top } }).to_string()).on("write", &input)?;
    let (tool, part): (_, &[&str]) = if family == Family::Ice40 {
        (NEXTPNR_ICE40, &["--hx8k", "--package", "ct256"])
    } else {
        let size = if flat.iter().count() < MOST_CELLS_45K { "--45k" } else { "--85k" };
        (NEXTPNR_ECP5, &[size, "--package", "CABGA381", "--out-of-context"])
    };
    // A fixed seed and aim make the result depend on the RTL alone.
    let fixed = ["--seed", "1", "--freq", "200", "--timing-allow-fail", "--quiet"];
    let files = ["--json", "framed.json", "--sdf", SDF, "--report", REPORT, "--log", LOG];
    tool.run(tool.command().args(part).args(fixed).args(files).current_dir(work))?;
    let report: Value =
        serde_json::from_slice(&std::fs::read(&report).on("read", &report)?).on("read", &report)?;
    let rates =
        report["fmax"].as_object().into_iter().flatten().filter_map(|(_, clock)| clock["achieved"].as_f64());
    rates
        .map(|rate| 1000.0 / rate)
        .reduce(f64::max)
        .ok_or_else(|| Error::new("nextpnr found no path to time"))
}
