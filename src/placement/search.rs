//! The choice of latencies and, where none is given, of the period.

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
const MAX_DRAFTS: usize = 24;
/// Periods are tried up to this multiple of the shortest.
const WIDEST: Time = 4;
/// Periods closer than this ratio are not told apart.
const RESOLUTION: f64 = 1.03;
/// The shares of the period that a schedule leaves for ready to travel back in.
const REACHES: [f64; 3] = [0.15, 0.0, 0.35];
/// How often slots are added and the paths that they lengthen are cut.
const MAX_ROUNDS: usize = 3;

/// A draft's settings, and how it turned out.
#[derive(Clone, Copy)]
struct Trial {
    period: Time,
    reach: f64,
    achieved: Time,
    cycles: f64,
}

impl Trial {
    fn run_time(&self) -> f64 {
        self.cycles * f64::from(self.achieved)
    }
}

pub(super) struct Search<'a> {
    module: &'a mut Module,
    device: &'a Device,
    demands: &'a Demands<'a>,
    /// The ops whose latency is still to choose.
    open: Vec<(OpId, Vec<Variant>)>,
    /// The problem for each choice of latencies so far.
    problems: Vec<(Vec<u32>, Rc<Problem<'a>>)>,
    drafts: usize,
}

impl<'a> Search<'a> {
    pub fn new(module: &'a mut Module, device: &'a Device, demands: &'a Demands<'a>) -> Self {
        let unset = module.ops().filter(|op| op.attr(Op::LATENCY).is_none());
        let open =
            unset.map(|op| (op.id(), device.variants(op))).filter(|(_, variants)| !variants.is_empty());
        let (open, drafts) = (open.collect(), (EFFORT / module.ops().count().max(1)).min(MAX_DRAFTS));
        Self { module, device, demands, open, problems: Vec::new(), drafts }
    }

    /// Sets the latencies, and returns the period and the buffers of each channel.
    pub fn run(mut self) -> Result<(f64, Vec<(Use, Chain)>)> {
        let (period, reach) = match self.demands.period {
            Some(ns) => {
                let period = -time(-ns.min(30_000.0));
                (period, self.choose_reach(period)?)
            }
            None => self.choose_period().map(|best| (best.period, best.reach))?,
        };
        let problem = self.problem(period)?;
        let mut draft = Draft::cut(&problem, period, (reach * f64::from(period)) as Time);
        draft.trim();
        for _ in 0..MAX_ROUNDS {
            if !draft.add_slots() {
                break;
            }
            draft.retime();
            draft.repair(false);
            draft.repair(true);
        }
        let chains = problem.channels.iter().map(|channel| channel.into).zip(draft.chains.iter().copied());
        let chosen = (f64::from(draft.clock.longest().max(10)) / 10.0).ceil() / 100.0;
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

    fn trial(&mut self, period: Time, reach: f64) -> Result<Trial> {
        let problem = self.problem(period)?;
        let draft = Draft::cut(&problem, period, (reach * f64::from(period)) as Time);
        Ok(Trial { period, reach, achieved: draft.clock.longest(), cycles: draft.estimate() })
    }

    fn choose_reach(&mut self, period: Time) -> Result<f64> {
        let reaches = REACHES.into_iter().filter(|_| self.drafts >= REACHES.len()).collect::<Vec<_>>();
        let trials =
            reaches.into_iter().map(|reach| self.trial(period, reach)).collect::<Result<Vec<_>>>()?;
        let key = |trial: &Trial| (trial.achieved.max(period), trial.cycles.to_bits());
        Ok(trials.into_iter().min_by_key(key).map_or(REACHES[0], |best| best.reach))
    }

    /// Cycles fall in steps as the period grows, so the best period is at the start of a step. The search halves
    /// whichever gap between two trials could hide the shortest run.
    fn choose_period(&mut self) -> Result<Trial> {
        let floor = self.problem(0)?.floor.max(time(0.1));
        let mut trials =
            vec![self.trial(floor, REACHES[0])?, self.trial(floor.min(1 << 23) * WIDEST, REACHES[0])?];
        let best =
            |trials: &[Trial]| trials.iter().copied().min_by(|a, b| a.run_time().total_cmp(&b.run_time()));
        for _ in 0..self.drafts.max(2) {
            let gap = |at: usize| {
                (f64::from(trials[at - 1].period), f64::from(trials[at].period.min(trials[at].achieved)))
            };
            let hope = |at: usize| RESOLUTION * gap(at).0 * trials[at].cycles;
            let to_beat = best(&trials).map_or(0.0, |best| best.run_time());
            let open =
                (1..trials.len()).filter(|&at| gap(at).1 > RESOLUTION * gap(at).0 && hope(at) < to_beat);
            let Some(at) = open.min_by(|&a, &b| hope(a).total_cmp(&hope(b))) else { break };
            let middle = (gap(at).0 * gap(at).1).sqrt() as Time;
            trials.insert(at, self.trial(middle, REACHES[0])?);
        }
        Ok(best(&trials).unwrap_or(trials[0]))
    }
}
