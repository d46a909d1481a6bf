//! Fixes which of a block's loads and stores must wait for which, while their addresses are still easy to read.
//!
//! The loads of one array always keep their order, and so do its stores, since they share a port.

use indexmap::IndexMap;

use crate::optimise::analysis::{Addresses, Flow, Ranges};
use crate::optimise::program::{Id, Order, Program};

/// How many accesses back, and how many rounds back, are tried before a meeting is assumed.
const REACH: usize = 48;
/// The most pairs of one array that are tried across rounds.
const MOST_PAIRS: usize = 1024;

/// Which meetings between rounds are waited for.
#[derive(Clone, Copy, PartialEq)]
pub enum Hazards {
    Possible,
    /// This gives a wrong circuit, but shows how fast one that waits only when it must could be.
    Certain,
}

/// Whether a load may have to wait for a store of an earlier round.
pub fn has_hazards(program: &Program) -> bool {
    let is_near = |order: &&Order| (1..REACH as u32).contains(&order.laps);
    program.orders.iter().flatten().filter(is_near).any(|order| program.kind(order.before).is_store())
}

pub fn run(program: &mut Program, hazards: Hazards) {
    let flow = Flow::new(program);
    let (ranges, mut orders) = (Ranges::new(program, &flow), Vec::new());
    for &block in flow.blocks() {
        let addresses = Addresses::new(program, &flow, &ranges, block);
        let must_wait = |before: Id, after: Id, laps: u32| {
            program.windows.get(&after).is_none_or(|&window| laps > window)
                && addresses.may_meet(before, after, laps)
                && (hazards == Hazards::Possible || laps == 0 || addresses.must_meet(before, after, laps))
        };
        // For each array, its loads and its stores.
        let mut arrays = IndexMap::<_, [Vec<Id>; 2]>::new();
        for &after in &program[block].accesses {
            let (sides, side) =
                (arrays.entry(program.kind(after).array()).or_default(), program.kind(after).is_store());
            let mut others = sides[usize::from(!side)].iter().rev().enumerate();
            let nearest = others.find(|&(tried, &before)| tried == REACH || must_wait(before, after, 0));
            orders.extend(nearest.map(|(_, &before)| Order { before, after, laps: 0 }));
            sides[usize::from(side)].push(after);
        }
        for [loads, stores] in arrays.values().filter(|_| program.self_edge(block).is_some()) {
            for (befores, afters) in [(loads, stores), (stores, loads)] {
                if befores.len() * afters.len() > MOST_PAIRS {
                    orders.push(Order { before: befores[befores.len() - 1], after: afters[0], laps: 1 });
                    continue;
                }
                for (&before, &after) in
                    befores.iter().flat_map(|before| afters.iter().map(move |after| (before, after)))
                {
                    let laps = (1..REACH as u32).find(|&laps| must_wait(before, after, laps));
                    orders.push(Order { before, after, laps: laps.unwrap_or(REACH as u32) });
                }
            }
        }
    }
    program.orders = Some(orders);
}
