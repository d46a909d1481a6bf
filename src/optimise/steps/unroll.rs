//! Flattens short loops of light logic, such as the eight steps of a CRC.

use foldhash::HashMap;

use crate::frontend::cfg::BlockId;
use crate::optimise::analysis::{Flow, Test};
use crate::optimise::program::{Id, Kind, Program};

/// The most gates, counted in words, that a flattened loop may have.
const MOST_LOGIC: i128 = 48;
/// What an adder or a shifter counts as.
const ADDER: i128 = 3;

pub fn run(program: &mut Program) {
    let flow = Flow::new(program);
    let mut logic = HashMap::<BlockId, i128>::default();
    for &id in &flow.nodes {
        let is_with_constant = program[id].operands.iter().any(|&operand| program.value(operand).is_some());
        *logic.entry(flow.earliest(id)).or_default() += match program.kind(id) {
            Kind::Param | Kind::Slice { .. } => 0,
            Kind::And | Kind::Or | Kind::Xor if is_with_constant => 0,
            Kind::And | Kind::Or | Kind::Xor | Kind::Select | Kind::Equal => 1,
            Kind::Add | Kind::Less { .. } if is_with_constant => 1,
            Kind::Add | Kind::Sub | Kind::Less { .. } | Kind::ShiftUp | Kind::ShiftDown { .. } => ADDER,
            _ => MOST_LOGIC + 1,
        };
    }
    // Each is flattened on the program as it was found, and only then do its parameters change their meaning.
    let mut lasts = Vec::new();
    for &block in flow.blocks() {
        let Some(position) = program.self_edge(block) else { continue };
        let condition = program[block].edges[position].condition;
        let is_whole = |test: &&Test| test.node == program.inverted(condition).unwrap_or(condition);
        let trips =
            Test::all(program, &flow, block).iter().find(is_whole).and_then(|test| test.trips(program));
        if let Some(trips) =
            trips.filter(|trips| logic.get(&block).is_some_and(|logic| logic * trips <= MOST_LOGIC))
        {
            lasts.push((block, position, last_round(program, &flow, block, position, trips)));
        }
    }
    for (block, position, [firsts, lasts]) in lasts {
        program[block].edges.remove(position);
        let params = std::mem::replace(&mut program[block].params, firsts);
        params.into_iter().zip(lasts).for_each(|(param, last)| program.replace(param, last));
    }
    program.tidy();
    super::count_trips(program);
}

/// New parameters for the first round, and the values that the old ones have in the last.
fn last_round(
    program: &mut Program,
    flow: &Flow,
    block: BlockId,
    position: usize,
    trips: i128,
) -> [Vec<Id>; 2] {
    let (params, nexts) = (program[block].params.clone(), program[block].edges[position].arguments.clone());
    let copy = |&param: &Id| {
        program.speak_of(param);
        program.push(Kind::Param, &[], program[param].ty)
    };
    let firsts: Vec<_> = params.iter().map(copy).collect();
    let mut values = firsts.clone();
    for _ in 1..trips {
        let mut swaps = params.iter().copied().zip(values).collect();
        let next = |&next: &Id| program.substitute(next, &mut swaps, |id| flow.earliest(id) == block);
        values = nexts.iter().map(next).collect::<Option<_>>().expect("a light loop has no accesses");
    }
    [firsts, values]
}
