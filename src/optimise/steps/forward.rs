//! Lets a load run ahead of the stores of the last few rounds, by comparing addresses and taking their words.

use foldhash::HashMap;

use crate::frontend::cfg::BlockId;
use crate::optimise::analysis::{Addresses, Flow, Ranges};
use crate::optimise::program::{ADDRESS, GUARD, Id, Kind, Program, WORD};

/// The most comparisons for one loop.
const MOST_COMPARISONS: usize = 16;
/// The most accesses of a loop that is looked at.
const MOST_ACCESSES: usize = 64;

/// A load, a store that it may meet, and how many rounds earlier that ran.
type Hazard = (Id, Id, u32);

/// Forwards from up to `window` rounds back. Returns whether there was anything to forward.
pub fn run(program: &mut Program, window: u32) -> bool {
    let flow = Flow::new(program);
    let ranges = Ranges::new(program, &flow);
    let mut sources = HashMap::<Id, Vec<Vec<Id>>>::default();
    for &block in flow.blocks() {
        if program.self_edge(block).is_none() || program[block].accesses.len() > MOST_ACCESSES {
            continue;
        }
        let hazards = hazards(program, &Addresses::new(program, &flow, &ranges, block), block, window);
        let mut histories = HashMap::default();
        for &(load, store, laps) in hazards.iter().filter(|_| hazards.len() <= MOST_COMPARISONS) {
            let history =
                histories.entry(store).or_insert_with(|| history(program, &flow, block, store, window));
            sources.entry(load).or_default().push(history[laps as usize].clone());
        }
    }
    // Each load moves to a new node, so that the old one can stand for the word put right.
    for &block in flow.blocks() {
        for position in 0..program[block].accesses.len() {
            let old = program[block].accesses[position];
            let Some(stores) = sources.get(&old) else { continue };
            program.speak_of(old);
            let load = program.push(program.kind(old), &program[old].operands.clone(), program[old].ty);
            let mut word = load;
            for store in stores {
                let is_same = program.binary(Kind::Equal, store[ADDRESS], program.operand(load, ADDRESS));
                let hits = program.binary(Kind::And, store[GUARD], is_same);
                word = program.select(hits, store[WORD], word);
            }
            program[block].accesses[position] = load;
            program.windows.insert(load, window);
            program.replace(old, word);
        }
    }
    program.tidy();
    !sources.is_empty()
}

/// For each load, oldest store first.
fn hazards(program: &Program, addresses: &Addresses, block: BlockId, window: u32) -> Vec<Hazard> {
    let (accesses, mut hazards) = (&program[block].accesses, Vec::new());
    for (position, &load) in accesses.iter().enumerate() {
        let Kind::Load(array) = program.kind(load) else { continue };
        for laps in (0..=window).rev() {
            let earlier = if laps == 0 { &accesses[..position] } else { accesses };
            let stores = earlier.iter().filter(|&&store| program.kind(store) == Kind::Store(array));
            hazards.extend(
                stores
                    .filter(|&&store| addresses.may_meet(store, load, laps))
                    .map(|&store| (load, store, laps)),
            );
        }
    }
    hazards
}

/// A store's operands in this round and in each of the `window` before it. Before the first round it wrote nothing.
fn history(program: &mut Program, flow: &Flow, block: BlockId, store: Id, window: u32) -> Vec<Vec<Id>> {
    program.speak_of(store);
    let mut rounds = vec![program[store].operands.to_vec()];
    let mut remember = |(at, &value): (usize, &Id)| {
        let ty = program[value].ty;
        let first = program.add(if at == GUARD { Kind::Const(0) } else { Kind::Undefined }, &[], ty);
        for &(from, edge) in flow.incoming(block) {
            program[from].edges[edge].arguments.push(if from == block { value } else { first });
        }
        let param = program.push(Kind::Param, &[], ty);
        program[block].params.push(param);
        param
    };
    for laps in 0..window as usize {
        rounds.push(rounds[laps].iter().enumerate().map(&mut remember).collect());
    }
    rounds
}
