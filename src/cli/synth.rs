use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, json};

use super::timing::{clock, path_json, path_table};
use super::{Input, Report};
use crate::diagnostic::Result;
use crate::ir::Registry;
use crate::synth::{self, Area, Synthesis};
use crate::timing::{Timing, meets, rounded};

/// Run Yosys and nextpnr, and report area and clock by op name
///
/// DIR gets what `compile` writes, annotations.json, and the routed SDF and nextpnr's report. On xc7 the clock is
/// the model's, and DIR gets the Tcl and constraints with which Vivado makes a report that `annotate` reads.
#[derive(clap::Args)]
pub(super) struct Synth {
    /// The folder to write to [default: <top>.synth]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Repeat synthesis, annotation and buffer placement until the period is met or stops improving; keep the best
    #[arg(long)]
    close: bool,
    /// Leave out the LUTs of each op, which take a second run of Yosys
    #[arg(long)]
    no_luts_by_op: bool,
    /// How many ops to list; --json lists all
    #[arg(long, value_name = "N", default_value_t = 20)]
    ops: usize,
    #[command(flatten)]
    input: Input,
}

impl Synth {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let progress = |line: &str| _ = writeln!(std::io::stderr(), "{line}");
        let (first, target) = (self.input.design(registry)?, self.input.options.period);
        let (mut result, attempts) = match self.close {
            true => synth::close(first, &progress)?,
            false => (Synthesis::run(first.clone(), &progress)?, Vec::new()),
        };
        if !self.no_luts_by_op {
            result.share_out_luts(&progress)?;
        }
        let folder = result.write(self.output.as_deref())?;
        let design = result.annotated()?;
        let (netlist, device) = (design.netlist()?, &design.context.device);
        let timing = Timing::new(&netlist, device)?;
        let (top, period) = (design.module.func(design.top).name(), result.period.unwrap_or(timing.period()));
        let slack = |delay: f64| rounded(target.unwrap_or(timing.period()) - delay);
        let (paths, mut ops) = (timing.worst_paths(1), timing.longest_by_op());
        let area = |name: &str| result.area_by_op.get(name).copied().unwrap_or_default();
        ops.sort_by_key(|(op, _)| std::cmp::Reverse(area(op.label()).luts + area(op.label()).ffs));

        let Area { luts, ffs, dsps, brams } = result.area;
        let mut text =
            format!("{top} on {}: {luts} LUTs, {ffs} FFs, {dsps} DSPs, {brams} BRAMs\n", device.name());
        text += &match result.period {
            Some(_) => format!("clock after routing: {}\n", clock(period, target)),
            None => format!(
                "clock from the model, not measured: {}\nto measure it, run `vivado -mode batch -source vivado.tcl` \
                 in {}, and give timing.rpt to `annotate`\n",
                clock(period, target),
                folder.display()
            ),
        };
        if self.close {
            let periods: Vec<_> = attempts.iter().map(|period| format!("{period:.2}")).collect();
            text += &format!("attempts: {} ns\n", periods.join(", "));
        }
        text.extend(paths.iter().map(|path| format!("\nworst path\n{}", path_table(&netlist, path))));
        text += "\n    LUTs     FFs  DSPs BRAMs   slack  op\n";
        for (op, delay) in ops.iter().take(self.ops) {
            let Area { luts, ffs, dsps, brams } = area(op.label());
            text += &format!("{luts:8}{ffs:8}{dsps:6}{brams:6}{:8.2}  {}\n", slack(*delay), op.describe());
        }
        text += "Logic that synthesis merged across ops is shared out by estimate, in LUTs and in time.\n";
        text += &format!("\nwritten to {}", folder.display());

        let by_op = ops.iter().map(|(op, delay)| {
            let mut entry = json!(area(op.label()));
            entry["slack_ns"] = slack(*delay).into();
            (op.label().to_owned(), entry)
        });
        let met = target.map(|target| meets(period, target));
        let succeeded = !self.close || met != Some(false);
        let json = json!({
            "status": if succeeded { "pass" } else { "missed" },
            "top": top,
            "device": device.name(),
            "luts": luts, "ffs": ffs, "dsps": dsps, "brams": brams,
            "period_ns": rounded(period),
            "clock_from": if result.period.is_some() { "nextpnr" } else { "model" },
            "target_ns": target,
            "met": met,
            "attempts_ns": attempts.into_iter().map(rounded).collect::<Vec<_>>(),
            "paths": paths.iter().map(|path| path_json(&netlist, path)).collect::<Vec<_>>(),
            "ops": by_op.collect::<Map<_, _>>(),
            "folder": folder.to_string_lossy(),
        });
        Ok(Report { text, json, succeeded })
    }
}
