//! The choice of latencies and, where none is given, of the period.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Demands;
use super::chain::Chain;
use super::draft::Draft;
use super::problem::Problem;
use super::wiring::{Time, time};
use crate::diagnostic::Result;
use crate::ir::{Attr, Module, Op, OpId, Use};
use crate::netlist::Netlist;
use crate::timing::{Device, Variant};

/// Drafts are made until they have had this many ops in all.
const EFFORT: usize = 6000;
const MAX_DRAFTS: usize = 20;
/// Periods are tried up to this multiple of the shortest.
const WIDEST: Time = 4;
/// Periods closer than this ratio are not told apart.
const RESOLUTION: f64 = 1.03;
/// Within this ratio of periods, every reach is tried.
const CLOSE: f64 = 1.3;
/// A longer period, in ns, is taken for this one.
const MAX_PERIOD: f64 = 30_000.0;
/// The powers of the period and of the buffers' area in the product to be made least. A cycle saved is surer than a
/// nanosecond of the model's.
const PERIOD_WEIGHT: f64 = 0.9;
const AREA_WEIGHT: f64 = 0.03;
/// The shares of the period that a schedule leaves for ready to travel back in.
const REACHES: [f64; 3] = [0.15, 0.0, 0.3];
/// How often slots are added and the paths that they lengthen are cut.
const MAX_ROUNDS: usize = 4;

/// How far a draft is taken.
#[derive(Clone, Copy, PartialEq)]
enum Finish {
    /// Only the cuts, which show what the period allows.
    Sketch,
    /// With slots. A path that they lengthen is not cut if that would cost a cycle.
    Lenient,
    /// With slots, and the period is kept at any cost.
    Strict,
    /// The same, after a search for cheaper places for the cuts.
    Small,
}

/// A draft's settings, and how it turned out.
struct Trial {
    period: Time,
    reach: f64,
    achieved: Time,
    cycles: f64,
    area: f64,
    chains: Vec<Chain>,
}

impl Trial {
    fn run_time_at(&self, period: Time) -> f64 {
        self.cycles * f64::from(period).powf(PERIOD_WEIGHT)
    }

    fn run_time(&self) -> f64 {
        self.run_time_at(self.achieved)
    }
}

pub(super) struct Search<'a> {
    module: &'a mut Module,
    device: &'a Device,
    demands: &'a Demands,
    /// The ops whose latency is still to choose.
    open: Vec<(OpId, Vec<Variant>)>,
    /// The problem for each choice of latencies so far.
    problems: Vec<(Vec<u32>, Rc<Problem<'a>>)>,
    drafts: usize,
}

impl<'a> Search<'a> {
    pub fn new(module: &'a mut Module, device: &'a Device, demands: &'a Demands) -> Self {
        let unset = module.ops().filter(|op| op.attr(Op::LATENCY).is_none());
        let open =
            unset.map(|op| (op.id(), device.variants(op))).filter(|(_, variants)| !variants.is_empty());
        let (open, drafts) = (open.collect(), (EFFORT / module.ops().count().max(1)).clamp(1, MAX_DRAFTS));
        Self { module, device, demands, open, problems: Vec::new(), drafts }
    }

    /// Sets the latencies, and returns the period and the buffers of each channel.
    pub fn run(mut self) -> Result<(f64, Vec<(Use, Chain)>)> {
        let best = match self.demands.period {
            Some(ns) => self.best_for(-time(-ns.min(MAX_PERIOD)))?,
            None => self.fastest()?,
        };
        let problem = self.problem(best.period)?;
        let chains = problem.channels.iter().map(|channel| channel.into).zip(best.chains);
        let chosen = (f64::from(best.achieved.max(10)) / 10.0).ceil() / 100.0;
        Ok((
            self.demands.period.unwrap_or(chosen),
            chains.filter(|(_, chain)| *chain != Chain::default()).collect(),
        ))
    }

    /// Gives each open op its least latency that meets the period or, if none does, comes closest.
    fn problem(&mut self, period: Time) -> Result<Rc<Problem<'a>>> {
        let choose = |(_, variants): &(OpId, Vec<Variant>)| {
            variants
                .iter()
                .min_by_key(|variant| time(variant.period).max(period))
                .map_or(0, |variant| variant.latency)
        };
        let latencies: Vec<_> = self.open.iter().map(choose).collect();
        for (&(op, _), &latency) in self.open.iter().zip(&latencies) {
            self.module.attrs_mut(op).set(Op::LATENCY, Attr::int(latency.into()));
        }
        if let Some((_, problem)) = self.problems.iter().find(|(known, _)| *known == latencies) {
            return Ok(problem.clone());
        }
        let netlist = Netlist::lower(self.module, &self.module.roots())?;
        let problem = Rc::new(Problem::new(&netlist, self.device, self.demands)?);
        self.problems.push((latencies, problem.clone()));
        Ok(problem)
    }

    fn trial(&mut self, period: Time, reach: f64, finish: Finish) -> Result<Trial> {
        let problem = self.problem(period)?;
        let mut draft = Draft::cut(&problem, period, (reach * f64::from(period)) as Time);
        if finish != Finish::Sketch {
            if self.demands.period.is_none() {
                // Trimming must not give away what the cuts have gained.
                draft.clock.period = draft.clock.longest();
                draft.retime();
            }
            draft.trim(finish == Finish::Small);
            for _ in 0..MAX_ROUNDS.min(1 + self.drafts) {
                if !draft.add_slots() {
                    break;
                }
                draft.retime();
                draft.repair(false);
                draft.repair(finish != Finish::Lenient);
            }
        }
        let buffers: i64 =
            (0..problem.channels.len()).map(|channel| problem.cost(channel, draft.chains[channel])).sum();
        let (achieved, cycles) = (draft.clock.longest(), draft.estimate(finish != Finish::Sketch));
        Ok(Trial { period, reach, achieved, cycles, area: 1.0 + buffers as f64, chains: draft.chains })
    }

    /// Of the drafts that come closest to a period, the one with the fewest cycles for its area.
    fn best_for(&mut self, period: Time) -> Result<Trial> {
        let merit = |trial: &Trial| (trial.achieved.max(period), trial.cycles * trial.area.powf(AREA_WEIGHT));
        let mut best = self.trial(period, REACHES[0], Finish::Strict)?;
        for reach in REACHES.into_iter().take(self.drafts / 2) {
            let other = self.trial(period, reach, Finish::Small)?;
            if merit(&other).partial_cmp(&merit(&best)) == Some(Ordering::Less) {
                best = other;
            }
        }
        Ok(best)
    }

    /// Finishes the best sketches, until one is as fast as any that is left could be.
    fn fastest(&mut self) -> Result<Trial> {
        let sketches = self.sketches()?;
        let mut best = self.trial(sketches[0].period, sketches[0].reach, Finish::Lenient)?;
        let others = sketches
            .iter()
            .flat_map(|sketch| [Finish::Lenient, Finish::Strict].map(|finish| (sketch, finish)));
        for (sketch, finish) in others.skip(1).take(self.drafts / 4) {
            if best.run_time() > RESOLUTION.sqrt() * sketch.run_time() {
                let other = self.trial(sketch.period, sketch.reach, finish)?;
                best = if other.run_time() < best.run_time() { other } else { best };
            }
        }
        Ok(best)
    }

    /// Sketches for some periods, the fastest first.
    ///
    /// Cycles fall in steps as the period grows, so the best period is at the start of a step. The search halves
    /// whichever gap between two sketches could hide the shortest run.
    fn sketches(&mut self) -> Result<Vec<Trial>> {
        let floor = self.problem(0)?.floor.clamp(time(0.1), time(MAX_PERIOD) / WIDEST);
        let mut sketches = vec![self.trial(floor * WIDEST, REACHES[0], Finish::Sketch)?];
        let mut drafts = self.drafts;
        while drafts > 0 {
            let below = |at: usize| at.checked_sub(1).map_or(floor, |lower| sketches[lower].period);
            let gap =
                |at: usize| f64::from(sketches[at].period.min(sketches[at].achieved)) / f64::from(below(at));
            let hope = |at: usize| RESOLUTION * sketches[at].run_time_at(below(at));
            let to_beat = sketches.iter().map(Trial::run_time).fold(f64::INFINITY, f64::min);
            let open = (0..sketches.len()).filter(|&at| gap(at) > RESOLUTION && hope(at) < to_beat);
            let Some(at) = open.min_by(|&a, &b| hope(a).total_cmp(&hope(b))) else { break };
            let (middle, above) = ((f64::from(below(at)) * gap(at).sqrt()) as Time, &sketches[at]);
            let mut best = self.trial(middle, above.reach, Finish::Sketch)?;
            drafts -= 1;
            // Near the start of a step, another schedule may still reach it.
            for reach in REACHES.into_iter().filter(|&reach| gap(at) < CLOSE && reach != above.reach) {
                if drafts > 0 && best.run_time() > RESOLUTION * above.run_time_at(middle) {
                    let other = self.trial(middle, reach, Finish::Sketch)?;
                    best = if other.run_time() < best.run_time() { other } else { best };
                    drafts -= 1;
                }
            }
            sketches.insert(at, best);
        }
        sketches.sort_by(|a, b| a.run_time().total_cmp(&b.run_time()));
        Ok(sketches)
    }
}
