//! Unrolling where a pragma asks for it, and moving each loop's test to its end.

use foldhash::HashMap;

use super::{Copies, simplify};
use crate::diagnostic::Result;
use crate::frontend::MAX_NODES;
use crate::frontend::analysis::{Analysis, Trips};
use crate::frontend::cfg::{BlockId, Cfg, Dominators, Exit, Loop, Loops, Unroll};

/// A longer header is not copied.
const MAX_TEST: usize = 32;
/// A loop is not wholly unrolled for a longer run that it only may have.
const MAX_GUESS: u64 = 64;

/// Turns `while (test) body` into `if (test) do body while (test)`, which needs one block less.
pub fn rotate(cfg: &mut Cfg) {
    let dominators = Dominators::new(cfg);
    let (loops, mut copies) = (Loops::new(&dominators), Copies::default());
    let (mut guards, mut heirs) = (HashMap::default(), Vec::new());
    for (id, Loop { header, latches, .. }) in &loops.all {
        let leaves =
            |block: &BlockId| cfg[*block].exit.edges().iter().any(|edge| !loops.contains(id, edge.to));
        if leaves(header) && !latches.iter().any(leaves) && cfg[*header].body.len() <= MAX_TEST {
            let (guard, label) = (copies.copy(cfg, *header), cfg[*header].label.clone());
            guards.insert(*header, (id, guard));
            (cfg[guard].label, cfg[*header].label) = (label.with("guard"), label.with("test"));
            let mut onward = cfg[*header].exit.edges().iter().map(|edge| edge.to);
            heirs.extend(onward.find(|&to| loops.contains(id, to)).map(|first| (id, first, label.name)));
        }
    }
    // A loop's name stays with whichever block now heads it, which may be the guard of an inner loop.
    for (id, first, name) in heirs {
        let guard = guards.get(&first).map(|&(_, guard)| guard);
        if let Some(heir) = guard.or((loops.innermost(first) == Some(id)).then_some(first)) {
            cfg[heir].label.name = name;
        }
    }
    let originals = dominators.order.iter().map(|&block| (block, block));
    for (block, original) in originals.chain(guards.iter().map(|(&header, &(_, guard))| (guard, header))) {
        for edge in cfg[block].exit.edges_mut() {
            match guards.get(&edge.to) {
                Some(&(id, guard)) if !loops.contains(id, original) => edge.to = guard,
                _ => {}
            }
        }
    }
    copies.finish(cfg);
    simplify(cfg);
}

/// Unrolls the loops that ask for it, inner ones first, and returns whether there were any.
pub fn unroll(cfg: &mut Cfg) -> Result<bool> {
    let mut found = false;
    while cfg.order().into_iter().any(|block| cfg[block].unroll.is_some()) {
        let (ready, waiting) = innermost_requests(&Analysis::new(cfg));
        let requests: Vec<_> = ready.iter().map(|(cycle, _)| cfg[cycle.header].unroll).collect();
        for (_, block) in cfg.blocks.iter_mut().filter(|(id, _)| !waiting.contains(id)) {
            block.unroll = None;
        }
        let mut copies = Copies::default();
        for ((cycle, trips), request) in ready.iter().zip(requests) {
            unroll_one(cfg, &mut copies, cycle, request, *trips)?;
        }
        copies.finish(cfg);
        simplify(cfg);
        found = true;
    }
    Ok(found)
}

/// The loops that ask to be unrolled and hold no other that does, and the headers of the rest that ask.
fn innermost_requests(analysis: &Analysis<'_>) -> (Vec<(Loop, Option<Trips>)>, foldhash::HashSet<BlockId>) {
    let (mut ready, mut waiting, loops) = (Vec::new(), foldhash::HashSet::default(), &analysis.loops);
    for (id, cycle) in loops.all.iter().filter(|(_, cycle)| analysis.cfg[cycle.header].unroll.is_some()) {
        if !waiting.contains(&cycle.header) {
            ready.push((cycle.clone(), analysis.trips(id)));
        }
        waiting.extend(loops.around(cycle.header).skip(1).map(|outer| loops[outer].header));
    }
    (ready, waiting)
}

/// Chains copies of a loop in a ring. With a copy for every iteration, the last one leaves and the ring is open.
fn unroll_one(
    cfg: &mut Cfg,
    copies: &mut Copies,
    cycle: &Loop,
    request: Option<Unroll>,
    trips: Option<Trips>,
) -> Result<()> {
    let most = trips.filter(|trips| trips.is_exact || trips.repeats <= MAX_GUESS).map(|trips| trips.repeats);
    let (count, is_whole) = match (request, most) {
        (Some(Unroll::By(factor)), _) if most.is_none_or(|most| u64::from(factor) < most) => {
            (factor.into(), false)
        }
        (_, Some(most)) => (most.saturating_add(1), true),
        (_, None) => return Ok(()),
    };
    let size: usize =
        cycle.blocks.iter().map(|&block| cfg[block].params.len() + cfg[block].body.len() + 1).sum();
    if count.saturating_mul(size as u64).saturating_add(cfg.nodes.len() as u64) > MAX_NODES as u64 {
        let cause = format!(
            "unrolling this loop would pass the limit of {MAX_NODES} instructions; give a smaller count"
        );
        return Err(cfg.error_at(&cfg[cycle.header].label.location, cause).into());
    }
    let positions: HashMap<_, _> = cycle.blocks.iter().copied().zip(0..).collect();
    let copy = |_| cycle.blocks.iter().map(|&block| copies.copy(cfg, block)).collect::<Vec<_>>();
    let bodies: Vec<_> = [cycle.blocks.clone()].into_iter().chain((1..count).map(copy)).collect();
    for (number, body) in bodies.iter().enumerate() {
        let next = bodies[(number + 1) % bodies.len()][0];
        for &block in body {
            for edge in cfg[block].exit.edges_mut() {
                edge.to = positions
                    .get(&edge.to)
                    .map_or(edge.to, |&at: &usize| if at == 0 { next } else { body[at] });
            }
        }
        let Some(Trips { repeats, is_exact, exit: (block, leaving) }) = trips else { continue };
        let (is_last, test) = (number as u64 == repeats % count, &mut cfg[body[positions[&block]]].exit);
        if is_whole && is_last {
            *test = Exit::Jump(test.edges()[leaving].clone());
        } else if is_exact && !is_last {
            *test = Exit::Jump(test.edges()[1 - leaving].clone());
        }
    }
    Ok(())
}
