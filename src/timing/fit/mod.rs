//! From a tool's report to the delays of ops: whose cells they are, which legs they lie on, and how long each takes.

mod owners;
mod route;
mod share;

use std::collections::BTreeSet;

use owners::{Hierarchy, Owner, Owners};
pub(crate) use owners::{MERGED_CELL, PORT_CELL};
use route::{Route, Router};

use super::report::{Format, Report};
use super::{Annotations, Device, Timing};
use crate::diagnostic::{Error, Result, quoted};
use crate::ir::OpId;
use crate::netlist::{Netlist, NodeId};

/// Synthesis shares equal registers between units, so a true report may have this part of its steps astray.
const MOST_ASTRAY: f64 = 0.15;
/// The part of a report's instances that an edit may have removed.
const MOST_UNKNOWN: f64 = 0.2;

/// A report in terms of a design.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The measured delays, by op name.
    pub annotations: Annotations,
    /// Where the design is inside the one that the tool saw.
    pub prefix: String,
    /// How many cells the report has.
    pub cells: usize,
    /// How many of them are in ops of the design.
    pub matched_cells: usize,
    /// How many are logic that `synth` merged from several ops, or its registers on the ports.
    pub shared_cells: usize,
    /// The report's instances that the design lacks.
    pub unknown: Vec<String>,
}

/// The Verilog names of a design.
#[derive(Clone, Copy)]
pub(crate) struct Identifiers<'a> {
    /// The top module.
    pub top: &'a str,
    /// Each op's instance.
    pub instance: &'a dyn Fn(OpId) -> &'a str,
}

impl Fit {
    /// Fails if the report is of another design, or of a flattened netlist.
    pub(crate) fn new(
        report: &Report,
        netlist: &Netlist<'_>,
        names: Identifiers<'_>,
        device: &Device,
    ) -> Result<Self> {
        if let Some(cell) = report.flattened_at() {
            let cause = "the report is of a flattened netlist, whose names do not say which op a cell is in";
            return Err(Error::new(cause)
                .note(&format!("{} drives an input of its instance", quoted(cell)))
                .note(KEEP));
        }
        let timing = Timing::new(netlist, device)?;
        let router = Router::new(&timing);
        let mut refusal = None;
        for owners in Hierarchy::new(netlist, names.instance).candidates(report) {
            match check_names(report, &owners, names.top)
                .and_then(|()| routes(report, &owners, &router, netlist))
            {
                Ok(routes) => return Ok(Self::of(report, owners, &routes, timing)),
                Err(cause) => refusal = refusal.or(Some(cause)),
            }
        }
        let cause = refusal.unwrap_or_else(|| "none of its cells is in an instance of this design".into());
        let error =
            Error::new(format!("the report is of another design, or of a flattened netlist: {cause}"));
        Err(error.note("give the <top>.mlir that was written with the RTL that the tool read").note(KEEP))
    }

    /// For a report of this very netlist, which needs no checking.
    pub(crate) fn trusted(
        report: &Report,
        netlist: &Netlist<'_>,
        names: Identifiers<'_>,
        device: &Device,
    ) -> Result<Self> {
        let timing = Timing::new(netlist, device)?;
        let router = Router::new(&timing);
        let owners = Hierarchy::new(netlist, names.instance).at_top(report);
        let routes = router.routes(report, &owners.cells);
        Ok(Self::of(report, owners, &routes, timing))
    }

    fn of(report: &Report, owners: Owners, routes: &[Route], timing: Timing<'_, '_>) -> Self {
        let netlist = timing.netlist;
        let mut annotations = Annotations::of(netlist.module().func(netlist.top()).name());
        for ((op, leg), delay) in share::share(timing, routes, report.format == Format::Sdf) {
            annotations.entry(netlist.module().op(op)).delays.insert(leg, super::rounded(delay));
        }
        let count = |is: fn(&&Owner) -> bool| owners.cells.iter().filter(is).count();
        Self {
            annotations,
            cells: owners.cells.len(),
            matched_cells: count(|owner| matches!(owner, Owner::Unit(_))),
            shared_cells: count(|owner| matches!(owner, Owner::Merged | Owner::Port(_))),
            prefix: owners.prefix,
            unknown: owners.unknown.into_iter().collect(),
        }
    }
}

const KEEP: &str =
    "keep the hierarchy with Yosys's -noflatten or Vivado's -flatten_hierarchy none, or use `handloom synth`";

fn check_names(report: &Report, owners: &Owners, top: &str) -> Result<(), String> {
    if let Some(design) = report.design.as_deref().filter(|&design| owners.prefix.is_empty() && design != top)
    {
        return Err(format!("its top module is {}, not {}", quoted(design), quoted(top)));
    }
    let (unknown, all) = (owners.unknown.len(), owners.unknown.len() + owners.known);
    if unknown as f64 > MOST_UNKNOWN * all as f64 {
        let examples: Vec<_> = owners.unknown.iter().take(5).map(|name| quoted(name)).collect();
        return Err(format!(
            "{unknown} of its {all} instances are not in this one, such as {}",
            examples.join(", ")
        ));
    }
    Ok(())
}

/// Two designs may have ops of the same names, so the paths must also follow this design's signals.
fn routes(
    report: &Report,
    owners: &Owners,
    router: &Router<'_, '_, '_>,
    netlist: &Netlist<'_>,
) -> Result<Vec<Route>, String> {
    let routes = router.routes(report, &owners.cells);
    let step = |route: &Route, to: usize| (route.stops[to - 1].node, route.stops[to].node);
    let steps: BTreeSet<_> =
        routes.iter().flat_map(|route| (1..route.stops.len()).map(|to| step(route, to))).collect();
    // Reset is no signal of the netlist, and goes from outside straight to any register.
    let may_be_reset = |route: &Route| route.stops.len() == 2 && route.stops[0].node.is_none();
    let long = routes.iter().filter(|route| route.stops.len() > 1 && !may_be_reset(route));
    let astray: BTreeSet<_> =
        long.flat_map(|route| route.skipped.iter().map(|&to| step(route, to.max(1)))).collect();
    match astray.first() {
        None if routes.is_empty() => Err("none of its paths runs through this design".into()),
        Some(&(from, to)) if astray.len() as f64 > MOST_ASTRAY * steps.len() as f64 => {
            let name =
                |node: Option<NodeId>| node.map_or("the outside".into(), |node| netlist.describe(node));
            let (astray, steps, from, to) = (astray.len(), steps.len(), name(from), name(to));
            Err(format!("{astray} of its {steps} steps follow no signal here, such as from {from} to {to}"))
        }
        _ => Ok(routes),
    }
}
