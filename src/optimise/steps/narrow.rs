//! Computes only the bits that can vary and that something reads, and cuts products to the size of a DSP block.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;

use crate::ir::Scalar;
use crate::optimise::analysis::{Flow, Interval, Ranges};
use crate::optimise::program::{Id, Kind, Operands, Program};

/// The signed width that one DSP block multiplies on every device that has them.
const DSP_BITS: u32 = 18;

struct Widths {
    ranges: Ranges,
    /// How many low bits of each node are read.
    wanted: SecondaryMap<Id, u32>,
}

pub fn run(program: &mut Program) {
    let flow = Flow::new(program);
    let mut widths = Widths { ranges: Ranges::new(program, &flow), wanted: SecondaryMap::new() };
    widths.find_wanted(program, &flow);
    program.bounds.clear();
    let mut params = HashMap::default();
    program.rewrite_once(|program, old, operands| {
        let (Scalar::Int(full), (width, signed)) = (program[old].ty, widths.computed(program, old)) else {
            return None;
        };
        let range = widths.ranges.of(program, old);
        let narrow = match program.kind(old) {
            kind if range.span() == 0 && (kind.is_pure() || kind == Kind::Param) => {
                return Some(program.constant(range.low, full));
            }
            Kind::Param if width < full => {
                *params.entry(old).or_insert(program.push(Kind::Param, &[], Scalar::Int(width)))
            }
            _ => widths.narrowed(program, old, operands, width)?,
        };
        Some(program.resize(narrow, full, signed))
    });
    for &block in flow.blocks() {
        for position in 0..program[block].params.len() {
            let Some(&param) = params.get(&program[block].params[position]) else { continue };
            program[block].params[position] = param;
            program.speak_of(param);
            for &(from, edge) in flow.incoming(block) {
                let argument = program[from].edges[edge].arguments[position];
                program[from].edges[edge].arguments[position] = match program.kind(argument) {
                    Kind::Undefined => program.add(Kind::Undefined, &[], program[param].ty),
                    _ => program.resize(argument, program.width(param), false),
                };
            }
        }
    }
    program.tidy();
}

impl Widths {
    /// How many bits of a node are computed, and whether the others are copies of the sign.
    fn computed(&self, program: &Program, id: Id) -> (u32, bool) {
        let (bits, signed) = self.ranges.of(program, id).fewest_bits(program.width(id));
        match program[id].ty {
            Scalar::Int(_) if self.wanted[id] < bits => (self.wanted[id].max(1), false),
            Scalar::Int(_) => (bits, signed),
            ty => (ty.width(), false),
        }
    }

    fn find_wanted(&mut self, program: &Program, flow: &Flow) {
        let (mut waiting, mut feeds) = (Vec::new(), HashMap::<Id, Vec<Id>>::default());
        for edge in flow.blocks().iter().flat_map(|&block| &program[block].edges) {
            let pairs = program[edge.to].params.iter().zip(&edge.arguments);
            pairs.for_each(|(&param, &argument)| feeds.entry(param).or_default().push(argument));
            waiting.push((edge.condition, 1));
        }
        waiting.extend(flow.blocks().iter().flat_map(|&block| &program[block].accesses).map(|&id| (id, 1)));
        waiting.extend(program.results.iter().map(|&id| (id, u32::MAX)));
        while let Some((id, bits)) = waiting.pop() {
            let bits = bits.min(program.width(id));
            if bits <= self.wanted[id] {
                continue;
            }
            self.wanted[id] = bits;
            let computed = self.computed(program, id).0;
            waiting.extend(feeds.get(&id).into_iter().flatten().map(|&argument| (argument, computed)));
            for (position, &operand) in program[id].operands.iter().enumerate() {
                let bits = match program.kind(id) {
                    Kind::Add | Kind::Sub | Kind::Mul | Kind::And | Kind::Or | Kind::Xor | Kind::Select => {
                        computed
                    }
                    Kind::ShiftUp if position == 0 => computed,
                    Kind::Slice { from, .. } => bits.saturating_add_signed(from).max(1),
                    _ => u32::MAX,
                };
                waiting.push((operand, bits));
            }
        }
    }

    /// A node of which the low `width` bits are those of `old`.
    fn narrowed(&self, program: &mut Program, old: Id, operands: &[Id], width: u32) -> Option<Id> {
        let kind = program.kind(old);
        let whole = program.width(*operands.last()?);
        let ranges: Vec<_> = program[old].operands.iter().map(|&id| self.ranges.of(program, id)).collect();
        let bits = |at: usize, signed| ranges[at].bits(whole, signed);
        let both = |signed| bits(0, signed).max(bits(1, signed));
        let (kind, width) = match kind {
            Kind::Add | Kind::Sub | Kind::And | Kind::Or | Kind::Xor | Kind::Select => (kind, width),
            Kind::Mul => {
                return Some(product(program, [0, 1].map(|at| (operands[at], bits(at, true))), width));
            }
            Kind::Equal => (kind, both(false).min(both(true))),
            Kind::Less { signed } => {
                let [a, b] = [0, 1].map(|at| ranges[at].read(whole, signed));
                if a.high < b.low || a.low >= b.high {
                    return Some(program.constant((a.high < b.low).into(), 1));
                }
                let signed = a.low < 0 || b.low < 0;
                (Kind::Less { signed }, both(signed))
            }
            Kind::ShiftUp => (kind, width.max(bits(1, false))),
            Kind::ShiftDown { signed } => (kind, bits(0, signed).max(bits(1, false))),
            Kind::Divide { signed, remainder } => {
                let signed = signed && ranges.iter().any(|range: &Interval| range.read(whole, true).low < 0);
                (Kind::Divide { signed, remainder }, whole.min(both(signed) + u32::from(signed)))
            }
            _ => return None,
        };
        let cut = |&id: &Id| program.resize(id, width.min(program.width(id)), false);
        let operands: Operands = operands.iter().map(cut).collect();
        Some(match kind {
            Kind::Select => program.select(operands[0], operands[1], operands[2]),
            Kind::ShiftDown { signed } | Kind::Divide { signed, .. } => {
                let narrow = program.binary(kind, operands[0], operands[1]);
                program.resize(narrow, whole, signed)
            }
            _ => program.binary(kind, operands[0], operands[1]),
        })
    }
}

/// The low `width` bits of a product. Each factor comes with its width as a signed number.
fn product(program: &mut Program, factors: [(Id, u32); 2], width: u32) -> Id {
    let [left, right] = factors.map(|(id, bits)| limbs(program, id, bits.min(width)));
    let mut sum = program.constant(0, width);
    let mut pairs: Vec<_> =
        left.iter().flat_map(|a| right.iter().map(move |b| (a.1 + b.1, [a.0, b.0]))).collect();
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.0));
    for (shift, limbs) in pairs.into_iter().filter(|pair| pair.0 < width) {
        let limbs = limbs.map(|limb| program.resize(limb, program.width(limb).min(width - shift), true));
        let bits = (program.width(limbs[0]) + program.width(limbs[1])).min(width - shift);
        let part = program.add(Kind::Product, &limbs, Scalar::Int(bits));
        let part = program.slice(part, -(shift as i32), width, true);
        sum = program.binary(Kind::Add, sum, part);
    }
    sum
}

/// A signed number of so many `bits` as a sum of signed numbers that fit a DSP block, each with its shift.
fn limbs(program: &mut Program, id: Id, bits: u32) -> Vec<(Id, u32)> {
    let (mut limbs, mut shift) = (Vec::new(), 0);
    while bits - shift > DSP_BITS {
        let low = program.slice(id, shift as i32, DSP_BITS - 1, false);
        limbs.push((program.resize(low, DSP_BITS, false), shift));
        shift += DSP_BITS - 1;
    }
    limbs.push((program.slice(id, shift as i32, bits - shift, false), shift));
    limbs
}
