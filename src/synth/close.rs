//! Timing closure: synthesise, annotate, place the buffers again.

use std::sync::Arc;

use super::{Progress, Synthesis};
use crate::diagnostic::{Error, Result};
use crate::flow::Design;
use crate::passes::Context;
use crate::timing::{Annotations, Entry, Family, Timing, meets};
use crate::verilog::Rtl;

const MAX_ATTEMPTS: usize = 10;
/// Closure ends after this many attempts in a row that are no better.
const PATIENCE: usize = 4;
/// Each new circuit is placed for this much of the period that the one before was placed for.
const TIGHTENING: f64 = 0.96;
/// How often the aim is tightened in search of a circuit that has not been tried.
const MAX_TIGHTENINGS: usize = 16;

/// The best circuit found, and the period of each attempt. Without a period, the aim is the model's for `first`.
pub fn close(first: &Design, progress: Progress<'_>) -> Result<(Synthesis, Vec<f64>)> {
    let device = &first.context.device;
    if !matches!(device.family(), Some(Family::Ecp5 | Family::Ice40)) {
        return Err(Error::new(format!(
            "--close needs --device ecp5 or ice40, and cannot route for {}",
            device.name()
        ))
        .note(
            "on xc7, run Vivado on what `synth` writes, and build with --annotations timing.rpt --rebuffer",
        ));
    }
    let target = first.context.period.unwrap_or(Timing::new(&first.netlist()?, device)?.period());
    let mut search = Search {
        first,
        aim: target,
        slowest: Annotations::of(first.module.func(first.top).name()),
        tried: vec![fingerprint(first)?],
    };
    let mut periods = Vec::new();
    let mut attempt = |design, search: &mut Search<'_>| -> Result<_> {
        let result = Synthesis::run(design, progress)?;
        periods.extend(result.period);
        progress(&format!(
            "attempt {}: {:.2} ns for {target:.2}",
            periods.len(),
            result.period.unwrap_or(0.0)
        ));
        search.learn(&result);
        Ok(result)
    };
    let (mut best, mut failures) = (attempt(first.clone(), &mut search)?, 0);
    let misses = |result: &Synthesis| result.period.is_some_and(|period| !meets(period, target));
    while misses(&best) && failures < PATIENCE && search.tried.len() < MAX_ATTEMPTS {
        let Some(design) = search.next()? else { break };
        let result = attempt(design, &mut search)?;
        (best, failures) = if result.period < best.period { (result, 0) } else { (best, failures + 1) };
    }
    best.design.context.period = Some(target);
    Ok((best, periods))
}

struct Search<'a> {
    first: &'a Design,
    /// The period that buffers are placed for.
    aim: f64,
    /// The longest delay that each leg has shown, where that is longer than the model's.
    slowest: Annotations,
    tried: Vec<blake3::Hash>,
}

impl Search<'_> {
    /// Delays only ever rise: a leg that was quick in one routing may not be in the next.
    fn learn(&mut self, Synthesis { design, delays, .. }: &Synthesis) {
        for (op, measured) in design.module.ops().filter_map(|op| Some((op, delays.ops.get(op.label())?))) {
            let known = design.context.device.delays(op);
            let entry = self.slowest.entry(op);
            if (&entry.kind, entry.width, entry.latency) != (&measured.kind, measured.width, measured.latency)
            {
                *entry = Entry { delays: Default::default(), ..measured.clone() };
            }
            for (&leg, &delay) in measured.delays.iter().filter(|&(&leg, &delay)| delay > known[leg]) {
                entry.delays.entry(leg).and_modify(|slowest| *slowest = slowest.max(delay)).or_insert(delay);
            }
        }
    }

    /// A circuit that has not been tried, unless placement has nothing more to offer.
    fn next(&mut self) -> Result<Option<Design>> {
        let annotations = Some(Arc::new(self.slowest.clone()));
        for _ in 0..MAX_TIGHTENINGS {
            let context = Context {
                period: Some(self.aim),
                rebuffer: true,
                annotations: annotations.clone(),
                ..self.first.context.clone()
            };
            let design = self.first.clone().rebuilt(context)?;
            let key = fingerprint(&design)?;
            self.aim *= TIGHTENING;
            if !self.tried.contains(&key) {
                self.tried.push(key);
                return Ok(Some(design));
            }
        }
        Ok(None)
    }
}

/// The same for two designs only if their RTL is.
fn fingerprint(design: &Design) -> Result<blake3::Hash> {
    let (netlist, mut hasher) = (design.netlist()?, blake3::Hasher::new());
    for (_, write) in Rtl::new(&netlist)?.files() {
        write(&mut hasher).map_err(|error| Error::new(error.to_string()))?;
    }
    Ok(hasher.finalize())
}
