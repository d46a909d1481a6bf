//! The optimiser: from a control-flow graph to a circuit that has handshakes only at its ports.
//!
//! `program` is its form of a function, `steps` improve that with the help of `analysis`, `schedule` gives every
//! op its cycle, and `emit` writes the ops.

mod analysis;
mod emit;
mod program;
mod schedule;
mod steps;

use std::sync::Arc;

use analysis::Flow;
use clap::ValueEnum;
use program::Program;
use schedule::{Schedule, Speeds};
use steps::order::Hazards;

use crate::diagnostic::Result;
use crate::frontend::cfg::Cfg;
use crate::ir::{Module, Registry};
use crate::netlist::Netlist;
use crate::passes::{self, Context, placed_period};
use crate::timing::Timing;

/// The most blocks that are read.
const MOST_BLOCKS: usize = 2000;
/// The most that may be left to schedule.
const MOST_SCHEDULED: usize = 256;
/// The least share by which the aim is cut, each time that a schedule misses its period and is made again.
const TIGHTENINGS: [f64; 5] = [0.02, 0.04, 0.08, 0.16, 0.32];
/// The most rounds of stores that a load is compared with.
const WIDEST_WINDOW: u32 = 4;
/// Each round that is forwarded costs area, so it must cut the run time to this share.
const WORTHWHILE: f64 = 0.9;
/// A load-store queue has a slower clock and ten times the LUTs, so it must promise to be this many times as fast.
const QUEUE_COST: f64 = 3.0;

/// A transformation. Those that are asked for run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Step {
    /// Turn branches into conditions and selects
    IfConvert,
    /// Flatten short loops of light logic
    Unroll,
    /// Keep words in registers where a load is sure to want them again
    Carry,
    /// Compare addresses with recent stores, and forward their words
    Forward,
    /// Replace division by constants with shifts and additions
    Divide,
    /// Balance sums, and replace multiplication by constants
    Balance,
    /// Work out counted loops' tests one round early
    ExitFlag,
    /// Narrow widths by range analysis, and cut products to fit DSP blocks
    Narrow,
    /// Give every op a fixed cycle; this follows any of the others
    Schedule,
}

impl Step {
    /// Every step.
    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }
}

/// A step, and what runs it.
type Stage = (Step, fn(&mut Program));

/// What gives the blocks their shape, and takes away accesses.
const SHAPING: [Stage; 5] = [
    (Step::IfConvert, steps::if_convert::run),
    (Step::Unroll, steps::unroll::run),
    (Step::IfConvert, steps::if_convert::run),
    (Step::Carry, steps::carry::run),
    (Step::IfConvert, steps::if_convert::run),
];

/// What makes the arithmetic cheaper. It hides what addresses are, so the accesses are put in order first.
const CHEAPENING: [Stage; 5] = [
    (Step::Divide, steps::divide::run),
    (Step::Balance, steps::balance::run),
    (Step::ExitFlag, steps::exit_flag::run),
    (Step::Narrow, steps::narrow::run),
    (Step::Balance, steps::balance::run),
];

struct Plan {
    program: Program,
    flow: Flow,
    schedule: Schedule,
}

/// Why a function is better built with handshakes and queues.
#[derive(Clone, Debug)]
pub struct Declined(pub String);

/// The function as a valid module, after these steps.
pub fn optimise(
    cfg: &Cfg,
    steps: &[Step],
    registry: &Arc<Registry>,
    context: &Context,
) -> Result<Result<Module, Declined>> {
    let (speeds, program) = match shape(cfg, steps) {
        Ok(program) => (Speeds::new(cfg, context, registry), program),
        Err(declined) => return Ok(Err(declined)),
    };
    let build = |period| match plan(&program, steps, &speeds, period) {
        Ok(plan) => {
            emit::emit(cfg, &plan, &plan.schedule.paces(&plan.program, &plan.flow, &speeds), registry).map(Ok)
        }
        Err(declined) => Ok(Err(declined)),
    };
    let estimate =
        |module: &Module| module.funcs().find_map(|func| placed_period(module.func(func))).unwrap_or(0.0);
    let (mut aim, mut best) = match (build(context.period)?, context.period) {
        (Ok(module), Some(period)) => (period.min(estimate(&module)), (excess(&module, context)?, module)),
        (module, _) => return Ok(module),
    };
    // The scheduler only estimates the control logic that `timing` will see, so a miss is scheduled again. An aim
    // above its own estimate would give the same schedule.
    for share in TIGHTENINGS {
        aim -= best.0.max(share * aim);
        let Some(Ok(module)) = (best.0 > 0.0).then(|| build(Some(aim))).transpose()? else { break };
        let excess = excess(&module, context)?;
        aim = aim.min(estimate(&module));
        best = if excess < best.0 { (excess, module) } else { best };
    }
    Ok(Ok(best.1))
}

/// By how much static timing finds the period missed.
fn excess(module: &Module, context: &Context) -> Result<f64> {
    let mut module = module.clone();
    passes::run(&mut module, passes::BUILDABLE, context)?;
    let period = Timing::new(&Netlist::lower(&module, &module.roots())?, &context.device)?.period();
    Ok(period - context.period.unwrap_or(period))
}

fn apply(program: &mut Program, stages: &[Stage], steps: &[Step]) {
    stages.iter().filter(|(step, _)| steps.contains(step)).for_each(|(_, run)| run(program));
}

/// All that does not depend on the period.
fn shape(cfg: &Cfg, steps: &[Step]) -> Result<Program, Declined> {
    let within = |blocks: usize, most: usize, when: &str| match blocks <= most {
        true => Ok(()),
        false => Err(Declined(format!("it has {blocks} blocks{when}, and at most {most} are scheduled"))),
    };
    within(cfg.order().len(), MOST_BLOCKS, "")?;
    let mut program =
        Program::import(cfg).ok_or_else(|| Declined("it has an integer of over 64 bits".into()))?;
    steps::count_trips(&mut program);
    apply(&mut program, &SHAPING, steps);
    within(program.block_order().len(), MOST_SCHEDULED, " after `if-convert`").map(|()| program)
}

fn plan(
    program: &Program,
    steps: &[Step],
    speeds: &Speeds<'_>,
    period: Option<f64>,
) -> Result<Plan, Declined> {
    let finish = |mut program: Program, hazards| {
        steps::order::run(&mut program, hazards);
        apply(&mut program, &CHEAPENING, steps);
        let flow = Flow::new(&program);
        match flow.blocks().contains(&program.exit) {
            true => Ok(Plan { schedule: Schedule::new(&program, &flow, speeds, period), program, flow }),
            false => Err(Declined("it never returns".into())),
        }
    };
    let mut best = finish(program.clone(), Hazards::Possible)?;
    if !steps.contains(&Step::Forward) || !steps::order::has_hazards(&best.program) {
        return Ok(best);
    }
    for window in 1..=WIDEST_WINDOW {
        let mut program = program.clone();
        if steps::forward::run(&mut program, window) {
            let plan = finish(program, Hazards::Possible)?;
            best = if plan.schedule.time() < WORTHWHILE * best.schedule.time() { plan } else { best };
        }
    }
    let ideal = finish(program.clone(), Hazards::Certain)?.schedule.time();
    match best.schedule.time() < QUEUE_COST * ideal {
        true => Ok(best),
        false => Err(Declined(
            "its loops would mostly wait for stores that may collide, so a queue is faster".into(),
        )),
    }
}
