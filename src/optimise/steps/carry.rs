//! Keeps a word in a register where a load is sure to want one that its block has just read or written.

use foldhash::HashMap;

use crate::frontend::cfg::BlockId;
use crate::optimise::analysis::{Addresses, Flow, Ranges};
use crate::optimise::program::{ADDRESS, Block, Edge, GUARD, Id, Kind, Program, WORD};

/// How many earlier accesses are tried for each load.
const REACH: usize = 48;

pub fn run(program: &mut Program) {
    for laps in [0, 1] {
        let flow = Flow::new(program);
        let ranges = Ranges::new(program, &flow);
        let mut found = Vec::new();
        for &block in flow.blocks().iter().filter(|&&block| !program[block].accesses.is_empty()) {
            let addresses = Addresses::new(program, &flow, &ranges, block);
            let is_plain_loop = program.self_edge(block).is_some() && flow.incoming(block).len() == 2;
            for position in (0..program[block].accesses.len()).filter(|_| laps == 0 || is_plain_loop) {
                found.extend(supplier(program, &addresses, block, position, laps).map(|pair| (block, pair)));
            }
        }
        let mut preheaders = HashMap::default();
        let values: Vec<_> = found
            .into_iter()
            .filter_map(|(block, [load, word])| match laps {
                0 => Some((load, word)),
                _ => Some((load, carry(program, &flow, block, [load, word], &mut preheaders)?)),
            })
            .collect();
        values.into_iter().for_each(|(load, value)| program.replace(load, value));
        program.tidy();
    }
}

/// For a load, the word that an access `laps` rounds before is sure to have left at its address.
fn supplier(
    program: &Program,
    addresses: &Addresses,
    block: BlockId,
    position: usize,
    laps: u32,
) -> Option<[Id; 2]> {
    let accesses = &program[block].accesses;
    let load = Some(accesses[position]).filter(|&id| !program.kind(id).is_store())?;
    let facts = program.conjuncts(match program.self_edge(block).filter(|_| laps == 1) {
        Some(edge) => program[block].edges[edge].condition,
        None => program.operand(load, GUARD),
    });
    let this_round = accesses[..position].iter().rev().map(|&id| (id, 0));
    let last_round = accesses.iter().rev().map(|&id| (id, 1)).filter(|_| laps == 1);
    for (earlier, distance) in this_round.chain(last_round).take(REACH) {
        let (kind, guard) = (program.kind(earlier), program.operand(earlier, GUARD));
        if kind.array() != program.kind(load).array() {
            continue;
        }
        let has_run = program.value(guard) == Some(1) || facts.contains(&(guard, true));
        if distance == laps && has_run && addresses.must_meet(earlier, load, distance) {
            return Some([load, if kind.is_store() { program.operand(earlier, WORD) } else { earlier }]);
        } else if kind.is_store() && addresses.may_meet(earlier, load, distance) {
            break;
        }
    }
    None
}

/// A new parameter that holds `word` from the round before, and in the first round a word read before the loop.
fn carry(
    program: &mut Program,
    flow: &Flow,
    block: BlockId,
    [load, word]: [Id; 2],
    preheaders: &mut HashMap<BlockId, BlockId>,
) -> Option<Id> {
    let entry = *flow.incoming(block).iter().find(|edge| edge.0 != block)?;
    let arguments = preheaders
        .get(&block)
        .map_or(program.edge(entry), |&before| program.edge((before, 0)))
        .arguments
        .clone();
    let mut swaps = program[block].params.iter().copied().zip(arguments.clone()).collect();
    let mut first =
        |at| program.substitute(program.operand(load, at), &mut swaps, |id| flow.earliest(id) == block);
    let operands = [first(GUARD)?, first(ADDRESS)?];
    let before = *preheaders.entry(block).or_insert_with(|| {
        let edges = vec![Edge { to: block, condition: program.constant(1, 1), arguments }];
        let mut label = program[block].label.clone();
        label.name = format!("{}_before", label.name).into();
        let before = program.blocks.push(Block { label, edges, ..Block::default() });
        let edge = &mut program[entry.0].edges[entry.1];
        (edge.to, edge.arguments) = (before, Vec::new());
        before
    });
    program.speak_of(load);
    let first = program.push(program.kind(load), &operands, program[load].ty);
    let param = program.push(Kind::Param, &[], program[load].ty);
    let again = program.self_edge(block)?;
    program[before].accesses.push(first);
    program[before].edges[0].arguments.push(first);
    program[block].params.push(param);
    program[block].edges[again].arguments.push(word);
    Some(param)
}
