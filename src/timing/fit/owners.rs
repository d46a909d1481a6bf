//! Which unit each cell of a report is in.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::ir::OpId;
use crate::netlist::{Netlist, NodeId};
use crate::timing::End;
use crate::timing::report::Report;

/// How many places in an enclosing design are tried.
const MAX_PREFIXES: usize = 8;

/// What a cell's name says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Unit(NodeId),
    /// A port, or logic of an enclosing design.
    Outside,
    /// One of the registers that `synth` puts on the ports: which port and signal, unless it is the reset.
    Port(Option<(NodeId, End)>),
    /// Logic that synthesis merged from several units.
    Merged,
    /// A cell that the router added to a net.
    Wiring,
    /// In an instance that the design does not have.
    Unknown,
}

/// The start of the names that `synth` gives to logic of no one op.
pub const MERGED_CELL: &str = "$merged";
/// The start of the names of its registers on the ports: `$port.<position of the port>.<signal>.<cell>`.
pub const PORT_CELL: &str = "$port";

enum Child {
    Unit(NodeId),
    Scope(usize),
}

/// The design's instances, by scope and Verilog identifier.
pub(super) struct Hierarchy<'a> {
    children: HashMap<(usize, &'a str), Child>,
    ports: Vec<NodeId>,
}

/// The owners of a report's cells, if the design is at `prefix`.
pub(super) struct Owners {
    pub prefix: String,
    pub cells: Vec<Owner>,
    pub known: usize,
    pub unknown: BTreeSet<String>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(netlist: &Netlist<'_>, identifier: &dyn Fn(OpId) -> &'a str) -> Self {
        let units = netlist
            .units()
            .map(|(node, op)| ((netlist.scope_of(node), identifier(op.id())), Child::Unit(node)));
        let scopes = netlist.scopes().iter().enumerate().filter_map(|(number, scope)| {
            scope.instance.map(|(outer, op)| ((outer, identifier(op)), Child::Scope(number)))
        });
        let (arguments, results) = netlist.ports(0);
        Self { children: units.chain(scopes).collect(), ports: arguments.chain(results).collect() }
    }

    /// The places where the design may be, likeliest first.
    pub fn candidates(&self, report: &Report) -> Vec<Owners> {
        let cells: Vec<Vec<&str>> = report.cells.iter().map(|cell| steps(cell)).collect();
        let mut found = BTreeMap::<&[&str], BTreeSet<&str>>::new();
        for steps in &cells {
            for depth in (0..steps.len() - 1).filter(|&depth| self.children.contains_key(&(0, steps[depth])))
            {
                found.entry(&steps[..depth]).or_default().insert(steps[depth]);
            }
        }
        let mut prefixes: Vec<_> = found.into_iter().collect();
        prefixes.sort_by_key(|(prefix, instances)| (usize::MAX - instances.len(), prefix.len()));
        let mut all: Vec<_> =
            prefixes.iter().take(MAX_PREFIXES).map(|at| self.owners(&cells, at.0)).collect();
        all.sort_by_key(|owners| owners.unknown.len() as i64 - owners.known as i64);
        all
    }

    /// The owners if the design is the tool's top module.
    pub fn at_top(&self, report: &Report) -> Owners {
        self.owners(&report.cells.iter().map(|cell| steps(cell)).collect::<Vec<_>>(), &[])
    }

    fn port(&self, steps: &[&str]) -> Option<(NodeId, End)> {
        Some((*self.ports.get(steps.get(1)?.parse::<usize>().ok()?)?, End::named(steps.get(2)?)?))
    }

    fn owners(&self, cells: &[Vec<&str>], prefix: &[&str]) -> Owners {
        let (mut known, mut unknown) = (BTreeSet::new(), BTreeSet::new());
        let mut owner = |steps: &[&str]| {
            let Some(mut inside) = steps.strip_prefix(prefix).filter(|_| !steps[0].starts_with('$')) else {
                return match steps[0] {
                    name if name.starts_with(MERGED_CELL) => Owner::Merged,
                    name if name.starts_with(PORT_CELL) => Owner::Port(self.port(steps)),
                    name if name.starts_with("$nextpnr") || name.starts_with("$gbuf") => Owner::Wiring,
                    _ => Owner::Outside,
                };
            };
            let mut scope = 0;
            while let [instance, _, ..] = inside {
                match self.children.get(&(scope, *instance)) {
                    Some(&Child::Scope(inner)) => (scope, inside) = (inner, &inside[1..]),
                    Some(&Child::Unit(node)) => {
                        known.insert(node);
                        return Owner::Unit(node);
                    }
                    None => {
                        unknown.insert((*instance).to_owned());
                        return Owner::Unknown;
                    }
                }
            }
            Owner::Outside
        };
        let cells = cells.iter().map(|steps| owner(steps)).collect();
        Owners { prefix: prefix.join("/"), cells, known: known.len(), unknown }
    }
}

/// Tools join the steps of a name with `/` or `.`, and may escape it with `\`.
fn steps(cell: &str) -> Vec<&str> {
    cell.split(['.', '/']).map(|step| step.trim_matches('\\')).collect()
}
