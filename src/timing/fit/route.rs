//! A measured path names units and not their signals. This finds the legs that it took.

use std::collections::BTreeMap;

use super::owners::Owner;
use crate::netlist::NodeId;
use crate::timing::analysis::{CAPTURE, LAUNCH, Link};
use crate::timing::report::{CellPath, Report};
use crate::timing::{End, Timing};

/// Outweighs any delay, so that a route leaves out as few stops as it can.
const SKIP_COST: f64 = 1e9;

/// A run of cells in one unit or, with no node, outside the design.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    pub node: Option<NodeId>,
    /// At a port, the signal, if that is known.
    signal: Option<End>,
    pub time: f64,
    /// The time in cells of no known unit, before this stop.
    pub gap: f64,
}

/// A link of a route, and the stops that it accounts for.
#[derive(Clone)]
pub(super) struct Visit {
    pub link: usize,
    pub stops: std::ops::Range<usize>,
}

pub(super) struct Route {
    pub stops: Vec<Stop>,
    pub visits: Vec<Visit>,
    /// The stops that no signal leads to.
    pub skipped: Vec<usize>,
}

/// How a state was best reached.
#[derive(Clone, Copy)]
struct Arrival {
    score: f64,
    /// The visit before it, as a position in the trail.
    after: Option<usize>,
}

pub(super) struct Router<'t, 'n, 'm> {
    timing: &'t Timing<'n, 'm>,
    leaving: Vec<Vec<usize>>,
    /// Rises along every link.
    rank: Vec<usize>,
    has_registers: Vec<bool>,
}

impl<'t, 'n, 'm> Router<'t, 'n, 'm> {
    pub fn new(timing: &'t Timing<'n, 'm>) -> Self {
        let (mut leaving, mut rank) = (vec![Vec::new(); timing.before.len()], vec![0; timing.before.len()]);
        for (number, link) in timing.links.iter().enumerate() {
            leaving[link.from as usize].push(number);
            rank[link.to as usize] = number + 1;
        }
        let netlist = timing.netlist;
        let has_registers = netlist.graph().node_indices().map(|node| {
            netlist
                .op(node)
                .map_or(netlist.is_outer_port(node), |op| op.unit().is_ok_and(|unit| unit.is_clocked))
        });
        Self { timing, leaving, rank, has_registers: has_registers.collect() }
    }

    /// The routes of the paths that enter the design.
    pub fn routes(&self, report: &Report, owners: &[Owner]) -> Vec<Route> {
        report.paths.iter().filter_map(|path| self.route(report, owners, path)).collect()
    }

    fn route(&self, report: &Report, owners: &[Owner], path: &CellPath) -> Option<Route> {
        let mut stops = stops(owners, path);
        let is_blind = stops.iter().all(|stop| {
            stop.gap == 0.0 && stop.node.is_none_or(|node| self.timing.netlist.op(node).is_none())
        });
        let first = path.hops[0].cell;
        if is_blind {
            return None;
        }
        let mut route = self.search(&stops, true).or_else(|| self.search(&stops, false))?;
        // On iCE40 a register takes the name of the LUT before it, which may be another unit's.
        let may_mislead = report.cells[first].ends_with("_LC") && stops.len() > 1;
        let is_launched = stops[0].node.is_none_or(|node| self.has_registers[node.index()]);
        if may_mislead && !(route.skipped.is_empty() && is_launched) {
            let launch = stops.remove(0);
            stops[0].gap += launch.time;
            route = self.search(&stops, false)?;
        } else if !route.skipped.is_empty() || !is_launched || stops[0].gap > 0.0 {
            route = self.search(&stops, false)?;
        }
        Some(route)
    }

    /// The best way through `stops` in order. A state is a point, and the number of stops behind it.
    fn search(&self, stops: &[Stop], starts_at_first: bool) -> Option<Route> {
        let mut open = BTreeMap::from([((0, 0, LAUNCH), Arrival { score: 0.0, after: None })]);
        let (mut trail, mut best) = (Vec::<(Option<usize>, Visit)>::new(), None::<Arrival>);
        while let Some(((rank, done, point), here)) = open.pop_first() {
            let mut reach = |state, score: f64, visit: Option<Visit>| {
                if open.get(&state).is_none_or(|other: &Arrival| score > other.score) {
                    let after = visit.map(|visit| {
                        trail.push((here.after, visit));
                        trail.len() - 1
                    });
                    open.insert(state, Arrival { score, after: after.or(here.after) });
                }
            };
            if done < stops.len() && !(point == LAUNCH && starts_at_first) {
                reach((rank, done + 1, point), here.score - SKIP_COST, None);
            } else if point == CAPTURE {
                best = Some(here);
            }
            for &number in &self.leaving[point] {
                let link = &self.timing.links[number];
                let (model, to) = (self.timing.delay(link), link.to as usize);
                let run = stops[done..].iter().take_while(|stop| self.is_at(link, stop)).count();
                let least = usize::from(point == LAUNCH && starts_at_first);
                for taken in (least..=run).filter(|&taken| self.may_take(link, stops, done..done + taken)) {
                    let time: f64 = stops[done..done + taken].iter().map(|stop| stop.time).sum();
                    // Unnamed time is best explained by the longest way; named time, by the leg most like it.
                    let is_blurred = stops.iter().skip(done).take(taken + 1).any(|stop| stop.gap > 0.0);
                    let gain = if is_blurred { model } else { -(model - time).abs() };
                    let visit = Visit { link: number, stops: done..done + taken };
                    reach((self.rank[to], done + taken, to), here.score + gain, Some(visit));
                }
            }
        }
        let backwards = std::iter::successors(best?.after, |&at| trail[at].0);
        let mut visits: Vec<_> = backwards.map(|at| trail[at].1.clone()).collect();
        visits.reverse();
        let skipped = (0..stops.len()).filter(|stop| !visits.iter().any(|visit| visit.stops.contains(stop)));
        Some(Route { skipped: skipped.collect(), stops: stops.to_vec(), visits })
    }

    fn is_at(&self, link: &Link, stop: &Stop) -> bool {
        let is_outer = |node| self.timing.netlist.is_outer_port(node);
        link.leg.is_some_and(|(node, leg)| {
            stop.node.map_or(is_outer(node), |unit| unit == node)
                && stop.signal.is_none_or(|signal| leg.0 == signal || leg.1 == signal)
        })
    }

    /// Only the first stop launches and only the last captures, and both need registers.
    fn may_take(&self, link: &Link, stops: &[Stop], taken: std::ops::Range<usize>) -> bool {
        let Some((node, leg)) = link.leg.filter(|_| !taken.is_empty()) else { return true };
        let (launches, captures) = (leg.0 == End::Register, leg.1 == End::Register);
        let has_registers = self.has_registers[node.index()];
        (has_registers || !launches && !captures)
            && (!launches || taken.start == 0)
            && (!captures || taken.end == stops.len())
    }
}

/// Time outside the design counts for nothing.
fn stops(owners: &[Owner], path: &CellPath) -> Vec<Stop> {
    let (mut stops, mut gap) = (Vec::<Stop>::new(), 0.0);
    for (position, hop) in path.hops.iter().enumerate() {
        let time = hop.delay + if position + 1 == path.hops.len() { path.setup } else { 0.0 };
        let (node, time) = match (owners[hop.cell], stops.last()) {
            (Owner::Unit(node), _) => (Some(node), time),
            (Owner::Port(port), _) => (port.map(|port| port.0), time),
            (Owner::Outside, _) => (None, 0.0),
            (Owner::Wiring, Some(last)) if gap == 0.0 => (last.node, time),
            _ => {
                gap += time;
                continue;
            }
        };
        let signal = if let Owner::Port(port) = owners[hop.cell] { port.map(|port| port.1) } else { None };
        match stops.last_mut() {
            Some(last) if last.node == node && gap == 0.0 => last.time += time,
            _ => stops.push(Stop { node, signal, time, gap: std::mem::take(&mut gap) }),
        }
    }
    // A path that ends in no known unit is charged to the way into its last.
    stops.last_mut().into_iter().for_each(|last| last.gap += gap);
    stops
}
