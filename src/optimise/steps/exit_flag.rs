//! Works out a counted loop's test one round early, so that control reads it straight from a register.

use foldhash::HashMap;

use crate::optimise::analysis::{Flow, Interval, Ranges, Relation, Test};
use crate::optimise::program::{Id, Kind, Program};

pub fn run(program: &mut Program) {
    let flow = Flow::new(program);
    let (ranges, mut flags) = (Ranges::new(program, &flow), HashMap::default());
    let tests: Vec<_> = flow.blocks().iter().map(|&head| (head, Test::all(program, &flow, head))).collect();
    for (head, test) in
        tests.into_iter().flat_map(|(head, tests)| tests.into_iter().map(move |test| (head, test)))
    {
        program.speak_of(test.node);
        let Some(last) = last_but_one(program, &ranges, &test) else { continue };
        for param in program[head].params.clone() {
            let Interval { low, high } = ranges.of(program, param);
            program.bounds.insert(param, [low, high]);
        }
        for &(from, position) in flow.incoming(head) {
            let value = if (from, position) == test.counter.back_edge {
                let is_last = program.binary(Kind::Equal, test.counter.param, last);
                if test.holds { program.not(is_last) } else { is_last }
            } else {
                let firsts = program[head].params.iter().zip(&program[from].edges[position].arguments);
                let mut swaps = firsts.map(|(&param, &first)| (param, first)).collect();
                let varies = |id| !flow.is_invariant(id, head);
                program.substitute(test.node, &mut swaps, varies).expect("the test reads only its counter")
            };
            program[from].edges[position].arguments.push(value);
        }
        let flag = program.push(Kind::Param, &[], program[test.node].ty);
        program[head].params.push(flag);
        flags.insert(test.node, flag);
    }
    program.rewrite(|_, old, _| flags.get(&old).copied());
}

/// The value of the counter in the round before the test first fails.
fn last_but_one(program: &mut Program, ranges: &Ranges, test: &Test) -> Option<Id> {
    let (step, width) = (test.counter.step, program.width(test.bound));
    if let Some((trips, first)) = test.trips(program).zip(test.counter.first) {
        return Some(program.constant(first + step * (trips - 2), width));
    }
    let past = match test.relation {
        Relation::Differs => 0,
        Relation::Short { .. } if step.abs() > 1 => return None,
        Relation::Short { inclusive: false, .. } => 0,
        Relation::Short { signed, inclusive: true } => {
            let (beyond, whole) =
                (ranges.read(program, test.bound, signed).plus(step), Interval::whole(width, signed));
            (whole.low <= beyond.low && beyond.high <= whole.high).then_some(step)?
        }
    };
    Some(program.with_constant(Kind::Add, test.bound, past - step - test.offset))
}
