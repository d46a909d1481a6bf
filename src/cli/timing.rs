use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::annotate::matched_json;
use super::intervals::{loop_json, loop_text};
use super::{Input, Report};
use crate::diagnostic::Result;
use crate::ir::Registry;
use crate::netlist::{Netlist, NodeId};
use crate::throughput;
use crate::timing::{Delays, Path, Step, Timing, meets, rounded};

/// Print the worst paths, the slack by op name, and each loop's predicted initiation interval
///
/// Paths run through data, valid, ready and the memory ports, with a register taken to be on every outer pin.
/// Slack is against --period or, without it, against the worst path.
#[derive(clap::Args)]
pub(super) struct Time {
    /// How many paths to show
    #[arg(long, value_name = "N", default_value_t = 3)]
    paths: usize,
    /// How many ops to list; --json lists all
    #[arg(long, value_name = "N", default_value_t = 20)]
    ops: usize,
    #[command(flatten)]
    input: Input,
}

impl Time {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let design = self.input.design(registry)?;
        let (netlist, device) = (design.netlist()?, &design.context.device);
        let timing = Timing::new(&netlist, device)?;
        let (period, target) = (timing.period(), self.input.options.period);
        let (paths, ops) = (timing.worst_paths(self.paths), timing.longest_by_op());
        let slack = |delay: f64| rounded(target.unwrap_or(period) - delay);
        let annotated = ops.iter().filter(|(op, _)| Delays::annotated(*op).next().is_some()).count();
        let top = design.module.func(design.top).name();

        let mut text = format!("{top} on {}: {}\n", device.name(), clock(period, target));
        text += &format!(
            "{annotated} of {} ops have measured delays. The model: {}\n",
            ops.len(),
            device.origin()
        );
        for (number, path) in paths.iter().enumerate() {
            text += &format!("\npath {}: {:.2} ns\n{}", number + 1, path.delay, path_table(&netlist, path));
        }
        let loops = throughput::predict(&netlist);
        for pace in &loops {
            text += &loop_text(&netlist, pace);
        }
        text += "\n   slack  op\n";
        for (op, delay) in ops.iter().take(self.ops) {
            text += &format!("{:8.2}  {}\n", slack(*delay), op.describe());
        }
        let by_op: Map<_, _> =
            ops.iter().map(|(op, delay)| (op.label().into(), json!({ "slack_ns": slack(*delay) }))).collect();
        let json = json!({
            "top": top,
            "device": device.name(),
            "period_ns": rounded(period),
            "target_ns": target,
            "met": target.map(|target| meets(period, target)),
            "annotated_ops": annotated,
            "annotations": design.matched.as_ref().map(matched_json),
            "paths": paths.iter().map(|path| path_json(&netlist, path)).collect::<Vec<_>>(),
            "loops": loops.iter().map(|pace| loop_json(&netlist, pace)).collect::<Vec<_>>(),
            "ops": by_op,
        });
        Ok(Report::success(text, json))
    }
}

/// A period, and how it stands to the target.
pub(super) fn clock(period: f64, target: Option<f64>) -> String {
    let rate = if period > 0.0 { format!(" ({:.0} MHz)", 1000.0 / period) } else { String::new() };
    let verdict = target.map(|target| match meets(period, target) {
        true => format!(", which meets {target} ns"),
        false => format!(", which misses {target} ns by {:.2}", period - target),
    });
    format!("{period:.2} ns{rate}{}", verdict.unwrap_or_default())
}

/// The steps that take time, and the first and last.
fn shown(path: &Path) -> impl Iterator<Item = &Step> {
    let steps = path.steps.iter().enumerate();
    steps
        .filter(|&(at, step)| step.delay > 0.0 || at == 0 || at + 1 == path.steps.len())
        .map(|(_, step)| step)
}

pub(super) fn path_table(netlist: &Netlist<'_>, path: &Path) -> String {
    let (mut table, mut total) = (format!("   delay   total  {:18} op\n", "leg"), 0.0);
    for step in shown(path) {
        total += step.delay;
        table += &format!("{:8.2}{total:8.2}  {:18} {}\n", step.delay, step.leg, netlist.describe(step.node));
    }
    table
}

pub(super) fn path_json(netlist: &Netlist<'_>, path: &Path) -> Value {
    let key = |node: NodeId| if netlist.op(node).is_some() { "op" } else { "port" };
    let step = |step: &Step| json!({ key(step.node): netlist.name(step.node), "leg": step.leg, "delay_ns": rounded(step.delay) });
    json!({ "delay_ns": rounded(path.delay), "steps": path.steps.iter().map(step).collect::<Vec<_>>() })
}
