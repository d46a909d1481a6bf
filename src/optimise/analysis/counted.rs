//! Counters, and the tests on them that keep a loop going.

use super::{Flow, Interval};
use crate::frontend::cfg::BlockId;
use crate::optimise::program::{EdgeId, Id, Kind, Program, signed, unsigned};

/// A parameter of a loop's head that moves by a constant in each round.
#[derive(Clone, Copy)]
pub struct Induction {
    pub param: Id,
    pub step: i128,
    /// Its first value, if that is always one constant.
    pub first: Option<i128>,
    /// The only edge that closes the loop.
    pub back_edge: EdgeId,
}

impl Induction {
    pub fn of(program: &Program, flow: &Flow, head: BlockId, position: usize) -> Option<Self> {
        let mut back_edges = flow.back_edges(head);
        let back_edge = back_edges.next().filter(|_| back_edges.next().is_none())?;
        let (param, step) = program.offset(program.edge(back_edge).arguments[position]);
        let entries = flow.incoming(head).iter().filter(|&&edge| edge != back_edge);
        let firsts = entries.map(|&edge| program.value(program.edge(edge).arguments[position]));
        let first = firsts.reduce(|a, b| a.filter(|_| a == b)).flatten();
        (param == program[head].params[position] && step != 0).then_some(Self {
            param,
            step,
            first,
            back_edge,
        })
    }

    pub fn all(program: &Program, flow: &Flow, head: BlockId) -> Vec<Self> {
        (0..program[head].params.len())
            .filter_map(|position| Self::of(program, flow, head, position))
            .collect()
    }
}

/// What must hold between a counter and its bound.
#[derive(Clone, Copy)]
pub enum Relation {
    Differs,
    /// The counter has not passed the bound in the direction of its step or, if not `inclusive`, reached it.
    Short {
        signed: bool,
        inclusive: bool,
    },
}

/// A loop goes round only if `counter + offset` has a relation to a bound that the loop does not change.
#[derive(Clone, Copy)]
pub struct Test {
    /// The comparison, and its value when the relation holds.
    pub node: Id,
    pub holds: bool,
    pub counter: Induction,
    pub offset: i128,
    pub bound: Id,
    pub relation: Relation,
}

impl Test {
    pub fn all(program: &Program, flow: &Flow, head: BlockId) -> Vec<Self> {
        let mut tests = Vec::<Self>::new();
        for counter in Induction::all(program, flow, head) {
            for (node, holds) in program.conjuncts(program.edge(counter.back_edge).condition) {
                for side in 0..2 {
                    let relation = match program.kind(node) {
                        Kind::Equal if !holds => Relation::Differs,
                        Kind::Less { signed } if (holds == (side == 0)) == (counter.step > 0) => {
                            Relation::Short { signed, inclusive: !holds }
                        }
                        _ => continue,
                    };
                    let (base, offset) = program.offset(program.operand(node, side));
                    let bound = program.operand(node, 1 - side);
                    let is_new = tests.iter().all(|test| test.node != node);
                    if base == counter.param && flow.is_invariant(bound, head) && is_new {
                        tests.push(Self { node, holds, counter, offset, bound, relation });
                    }
                }
            }
        }
        tests
    }

    /// The round in which it first fails, counted from 1, if that is a constant.
    pub fn trips(&self, program: &Program) -> Option<i128> {
        let (first, bound) = (self.counter.first? + self.offset, program.value(self.bound)?);
        let (step, width) = (self.counter.step, program.width(self.bound));
        match self.relation {
            Relation::Differs => {
                let distance = unsigned((bound - first) * step.signum(), width);
                (distance % step == 0).then(|| distance / step.abs() + 1)
            }
            Relation::Short { signed: is_signed, inclusive } => {
                let [first, bound] =
                    [first, bound].map(|n| if is_signed { signed(n, width) } else { unsigned(n, width) });
                let distance = ((bound - first) * step.signum() + i128::from(inclusive)).max(0);
                let (steps, whole) =
                    ((distance + step.abs() - 1) / step.abs(), Interval::whole(width, is_signed));
                (whole.low..=whole.high).contains(&(first + steps * step)).then_some(steps + 1)
            }
        }
    }
}
