//! Shares the time of measured paths out among the legs that they took.

use std::collections::BTreeMap;

use super::route::Route;
use crate::ir::OpId;
use crate::timing::analysis::{CAPTURE, Link};
use crate::timing::{End, Leg, Timing};

/// Rounds of shortening the paths that are longer than any measured into their unit, and then than any at all.
const LOCAL_ROUNDS: usize = 4;
const ROUNDS: usize = 40;
/// Lets a leg that the model thinks free take time that has nowhere else to go.
const LEAST_WEIGHT: f64 = 1e-3;

pub(super) type Figures = BTreeMap<(OpId, Leg), f64>;

/// The delay of each leg on `routes`, from the worst route that took it.
///
/// If the report `is_complete`, no path is longer than it says, and other legs are shortened to agree.
pub(super) fn share(mut timing: Timing<'_, '_>, routes: &[Route], is_complete: bool) -> Figures {
    let mut figures = Figures::new();
    let mut limits = vec![None::<f64>; timing.delays.len()];
    let mut worst = (0.0, Figures::new());
    for (rank, route) in routes.iter().enumerate() {
        let times = times(&timing, route);
        let total: f64 = times.iter().sum();
        let mut legs = BTreeMap::<_, Vec<f64>>::new();
        for (visit, &time) in route.visits.iter().zip(&times) {
            let link = &timing.links[visit.link];
            // A few paths say nothing of the ops that they do not name.
            let is_told = !visit.stops.is_empty() || is_complete && time != timing.delay(link);
            key(&timing, link)
                .filter(|_| is_told)
                .into_iter()
                .for_each(|key| legs.entry(key).or_default().push(time));
            if let Some((node, _)) = link.leg.filter(|_| link.to as usize == CAPTURE) {
                limits[node.index()] = Some(limits[node.index()].unwrap_or(0.0).max(total));
            }
        }
        let means =
            legs.into_iter().map(|(key, times)| (key, times.iter().sum::<f64>() / times.len() as f64));
        let means: Figures = means.collect();
        means.iter().for_each(|(&key, &time)| _ = figures.entry(key).or_insert(time));
        if rank == 0 || total > worst.0 {
            figures.extend(&means);
            worst = (total, means);
        }
    }
    for round in (0..ROUNDS).filter(|_| is_complete) {
        let none = Figures::new();
        let limits = if round < LOCAL_ROUNDS { &limits[..] } else { &[] };
        shorten(
            &mut timing,
            &mut figures,
            worst.0,
            limits,
            if round + 1 < ROUNDS { &worst.1 } else { &none },
        );
    }
    figures
}

fn key(timing: &Timing<'_, '_>, link: &Link) -> Option<(OpId, Leg)> {
    link.leg.and_then(|(node, leg)| Some((timing.netlist.op(node)?.id(), leg)))
}

/// The time of each visit. What no stop accounts for goes to the legs around it, in the model's proportions.
fn times(timing: &Timing<'_, '_>, route: &Route) -> Vec<f64> {
    let links: Vec<_> = route.visits.iter().map(|visit| &timing.links[visit.link]).collect();
    let is_op = |at: usize| key(timing, links[at]).is_some();
    let named =
        |at: usize| route.stops[route.visits[at].stops.clone()].iter().map(|stop| stop.time).sum::<f64>();
    // A port's delay is the device's, so the rest of its time is left over.
    let own = |at: usize| if is_op(at) { named(at) } else { timing.delay(links[at]) };
    let mut times: Vec<_> = (0..links.len()).map(own).collect();
    let mut spread = |from: usize, to: usize, time: f64| {
        let (from, to) = if (from..=to).any(is_op) { (from, to) } else { (0, links.len() - 1) };
        let weight = |at| {
            let usual = if time < 0.0 { own(at) } else { (timing.delay(links[at]) - own(at)).max(0.0) };
            if is_op(at) { usual + LEAST_WEIGHT } else { 0.0 }
        };
        let whole: f64 = (from..=to).map(weight).sum();
        (from..=to).filter(|_| whole > 0.0).for_each(|at| times[at] += time * weight(at) / whole);
    };
    let visit_of = |stop: usize| route.visits.iter().position(|visit| visit.stops.contains(&stop));
    for (number, stop) in route.stops.iter().enumerate() {
        let from = (0..number).rev().find_map(visit_of).unwrap_or(0);
        let to = (number..route.stops.len()).find_map(visit_of).unwrap_or(links.len() - 1);
        let mut time = stop.gap + if route.skipped.contains(&number) { stop.time } else { 0.0 };
        let is_timed_port = |at: usize| !is_op(at) && named(at) > 0.0;
        if number == 1 && is_timed_port(from) {
            time += named(from) - own(from);
        }
        if number + 1 == route.stops.len() && is_timed_port(to) {
            time += named(to) - own(to);
        }
        spread(from, to, time);
    }
    times.into_iter().map(|time| time.max(0.0)).collect()
}

/// Scales down each leg on a path that is longer than `period`, or than the limit of the unit where it ends.
fn shorten(
    timing: &mut Timing<'_, '_>,
    figures: &mut Figures,
    period: f64,
    limits: &[Option<f64>],
    kept: &Figures,
) {
    for node in timing.netlist.graph().node_indices() {
        let Some(op) = timing.netlist.op(node) else { continue };
        let given = Leg::all().filter_map(|leg| Some((leg, *figures.get(&(op.id(), leg))?)));
        given.for_each(|(leg, delay)| timing.delays[node.index()][leg] = delay);
    }
    let plain = timing.delays.clone();
    for (delays, limit) in timing.delays.iter_mut().zip(limits) {
        let spare = limit.map_or(0.0, |limit| period - limit);
        Leg::all().filter(|leg| leg.1 == End::Register).for_each(|leg| delays[leg] += spare);
    }
    timing.propagate();
    let mut shorter = Figures::new();
    for link in &timing.links {
        let (Some(key), Some((node, leg))) = (key(timing, link), link.leg) else { continue };
        let (delay, longest) = (plain[node.index()][leg], timing.longest_through(link));
        if delay > 0.0 && longest > period * 1.001 && !kept.contains_key(&key) {
            let least = shorter.entry(key).or_insert(delay);
            *least = least.min(delay * period / longest);
        }
    }
    timing.delays = plain;
    figures.extend(shorter);
}
