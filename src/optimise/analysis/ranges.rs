//! The values that each node can have.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;

use super::{Flow, Induction, Interval};
use crate::frontend::cfg::BlockId;
use crate::optimise::program::{Edge, Id, Kind, Program};

/// After this many rounds, a parameter that still grows may be anything.
const PATIENCE: u32 = 16;

/// Which ends of an interval to push outwards, to guess where it will settle.
#[derive(Clone, Copy, Default)]
struct Stretch {
    down: bool,
    up: bool,
}

pub struct Ranges {
    known: SecondaryMap<Id, Option<Interval>>,
}

impl Ranges {
    pub fn new(program: &Program, flow: &Flow) -> Self {
        let mut ranges = Self { known: SecondaryMap::with_capacity(program.nodes.len()) };
        let params =
            |&block: &BlockId| program[block].params.iter().zip(0..).map(move |(&id, at)| (id, (block, at)));
        let places: HashMap<_, _> = flow.blocks().iter().flat_map(params).collect();
        for round in 0.. {
            let mut has_grown = false;
            for &id in &flow.nodes {
                let range = match places.get(&id) {
                    Some(&(block, position)) => ranges.of_param(program, flow, block, position, round),
                    None if program[id].operands.iter().any(|&operand| ranges.known[operand].is_none()) => {
                        None
                    }
                    None => {
                        Some(ranges.of_node(program, id).unwrap_or(Interval::whole(program.width(id), true)))
                    }
                };
                let range = range.map(|range| range.tight(program.width(id)));
                has_grown |= std::mem::replace(&mut ranges.known[id], range) != range;
            }
            if !has_grown {
                break;
            }
        }
        ranges
    }

    /// The values of a node that existed when this was made.
    pub fn of(&self, program: &Program, id: Id) -> Interval {
        self.known[id].unwrap_or(Interval::whole(program.width(id), true))
    }

    /// The same, read as signed or not.
    pub fn read(&self, program: &Program, id: Id, signed: bool) -> Interval {
        self.of(program, id).read(program.width(id), signed)
    }

    fn of_node(&self, program: &Program, id: Id) -> Option<Interval> {
        let any = |at| self.of(program, program.operand(id, at));
        let read = |at, signed| self.read(program, program.operand(id, at), signed);
        let width = program.width(id);
        Some(match program.kind(id) {
            Kind::Const(value) => Interval::new(value, value),
            Kind::Add => Interval::new(any(0).low + any(1).low, any(0).high + any(1).high),
            Kind::Sub => Interval::new(any(0).low - any(1).high, any(0).high - any(1).low),
            Kind::Mul => any(0).times(any(1))?,
            Kind::Product => read(0, true).times(read(1, true))?,
            Kind::And => Interval::new(0, read(0, false).high.min(read(1, false).high)),
            Kind::Or | Kind::Xor => {
                let covering = |signed| {
                    Interval::whole(any(0).bits(width, signed).max(any(1).bits(width, signed)), signed)
                };
                covering(true).or_tighter(covering(false))
            }
            Kind::ShiftUp if read(1, false).high < width.into() => {
                any(0).times(Interval::new(1, 1 << read(1, false).high))?
            }
            Kind::ShiftDown { signed } => {
                Interval::new(read(0, signed).low.min(0), read(0, signed).high.max(0))
            }
            Kind::Select => any(1).union(any(2), width),
            Kind::Slice { from, signed } => {
                let is_extended = from + width as i32 > program.width(program.operand(id, 0)) as i32;
                let (range, down) = (if is_extended { read(0, signed) } else { any(0) }, from.clamp(0, 127));
                let scale = 1 << (-from).max(0);
                Interval::new(range.low >> down, range.high >> down).times(Interval::new(scale, scale))?
            }
            Kind::Divide { signed, remainder } if read(1, signed).low > 0 => {
                let (dividend, divisor) = (read(0, signed), read(1, signed));
                let (low, high) = (dividend.low.min(0), dividend.high.max(0));
                match remainder {
                    true => Interval::new(low.max(1 - divisor.high), high.min(divisor.high - 1)),
                    false => Interval::new(low / divisor.low, high / divisor.low),
                }
            }
            _ => return None,
        })
    }

    fn of_param(
        &self,
        program: &Program,
        flow: &Flow,
        block: BlockId,
        position: usize,
        round: u32,
    ) -> Option<Interval> {
        let id = program[block].params[position];
        let (old, width) = (self.known[id], program.width(id));
        if let Some(&[low, high]) = program.bounds.get(&id) {
            return Some(Interval::new(low, high));
        }
        let counter = program[block].trips.zip(Induction::of(program, flow, block, position));
        let gather = |stretch| {
            let given = flow.incoming(block).iter().filter_map(|&edge| match counter {
                Some((_, induction)) if edge == induction.back_edge => None,
                Some((trips, induction)) => {
                    let first = self.along(program, program.edge(edge), position, stretch)?;
                    let travel =
                        induction.step.checked_mul(trips - 1).filter(|travel| travel.abs() < 1 << width);
                    let moved = travel.map(|by| Interval::new(first.low + by.min(0), first.high + by.max(0)));
                    moved.or(Some(Interval::whole(width, true)))
                }
                None => self.along(program, program.edge(edge), position, stretch),
            });
            old.into_iter().chain(given).reduce(|a, b| a.union(b, width)).map(|range| range.tight(width))
        };
        let new = gather(Stretch::default());
        let is_loop = flow.incoming(block).iter().any(|edge| flow.rank(edge.0) >= flow.rank(block));
        match old.zip(new) {
            _ if old == new => old,
            Some(_) if round > PATIENCE => Some(Interval::whole(width, true)),
            Some((old, new)) if is_loop && round > 1 && counter.is_none() => {
                let stretch = Stretch { down: new.low < old.low, up: new.high > old.high };
                let closing =
                    flow.incoming(block).iter().filter(|edge| flow.rank(edge.0) >= flow.rank(block));
                let guesses =
                    closing.filter_map(|&edge| self.along(program, program.edge(edge), position, stretch));
                Some(guesses.fold(new, |a, b| a.union(b, width)))
            }
            _ => new,
        }
    }

    /// The values of an edge's argument, given that the edge is taken.
    fn along(&self, program: &Program, edge: &Edge, position: usize, stretch: Stretch) -> Option<Interval> {
        let argument = edge.arguments[position];
        let (range, width) = (self.known[argument]?, program.width(argument));
        let stretched = |range: Interval, to: Interval| {
            let low = if stretch.down { to.low.min(range.low) } else { range.low };
            Interval::new(low, if stretch.up { to.high.max(range.high) } else { range.high })
        };
        let (base, offset) = program.offset(argument);
        let mut best = stretched(range.read(width, true), Interval::whole(width, true));
        best = if stretch.down || stretch.up { best } else { range };
        for (test, holds) in program.conjuncts(edge.condition) {
            let signed = match program.kind(test) {
                Kind::Less { signed } => signed,
                Kind::Equal => true,
                _ => continue,
            };
            for side in (0..2).filter(|&side| program.offset(program.operand(test, side)).0 == base) {
                let shift = program.offset(program.operand(test, side)).1 - offset;
                let limit = self.known[program.operand(test, 1 - side)]?.read(width, signed);
                let mut tested =
                    stretched(range.plus(shift).read(width, signed), Interval::whole(width, signed));
                match (program.kind(test), holds) {
                    (Kind::Equal, true) => tested = limit,
                    (Kind::Equal, false) if limit.span() == 0 => {
                        tested = stretched(range.plus(shift).read(width, signed), limit);
                        tested.low += i128::from(tested.low == limit.low);
                        tested.high -= i128::from(tested.high == limit.low);
                    }
                    (Kind::Equal, false) => {}
                    _ if holds == (side == 0) => {
                        tested.high = tested.high.min(limit.high - i128::from(holds))
                    }
                    _ => tested.low = tested.low.max(limit.low + i128::from(holds)),
                }
                best = best.or_tighter((tested.span() >= 0).then(|| tested.plus(-shift))?);
            }
        }
        Some(best)
    }
}
