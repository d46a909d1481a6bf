//! Which objects each pointer can point into, and what an offset is known to be a multiple of.

use cranelift_entity::SecondaryMap;
use num_integer::gcd;
use smallvec::SmallVec;

use super::{Objects, Placeholder, Storage};
use crate::frontend::cfg::{Arith, Cfg, Kind, Value};
use crate::frontend::llvm::text::Ty;
use crate::frontend::llvm::text::types::POINTER;

/// Stands for any object, since the pointer was read from memory.
pub(super) const UNKNOWN: usize = usize::MAX;
/// How deep an offset is searched for factors.
const MAX_DEPTH: u32 = 6;

/// Numbers of objects, in order; 0 for the null pointer.
pub(super) type Set = SmallVec<[usize; 2]>;

/// The set of each pointer. Other values have an empty one.
pub(super) fn targets(cfg: &Cfg, objects: &Objects) -> SecondaryMap<Value, Set> {
    let (mut sets, mut flows) = (SecondaryMap::<Value, Set>::new(), SecondaryMap::<Value, Vec<Value>>::new());
    let mut waiting = Vec::new();
    for (value, node) in cfg.nodes.iter().filter(|(_, node)| node.ty == POINTER) {
        match node.kind {
            Kind::Const(_) => sets[value].push(objects.at(cfg, value).map_or(0, |found| found.0)),
            Kind::Load(..) => sets[value].push(UNKNOWN),
            _ => continue,
        }
        waiting.push(value);
    }
    for block in cfg.order() {
        let operands = cfg[block].body.iter().filter(|&&value| cfg[value].kind.access().is_none());
        let operands =
            operands.flat_map(|value| cfg[*value].kind.operands().iter().map(move |from| (from, value)));
        let arguments =
            cfg[block].exit.edges().iter().flat_map(|edge| edge.arguments.iter().zip(&cfg[edge.to].params));
        operands
            .chain(arguments)
            .filter(|flow| cfg[*flow.1].ty == POINTER)
            .for_each(|(&from, &to)| flows[from].push(to));
    }
    while let Some(from) = waiting.pop() {
        for &to in &flows[from] {
            let mut both: Set = sets[to].iter().chain(&sets[from]).copied().collect();
            both.sort_unstable();
            both.dedup();
            if both.len() > sets[to].len() {
                sets[to] = both;
                waiting.push(to);
            }
        }
    }
    sets
}

/// A number that an offset or a length is always a multiple of; 0 if it is always zero.
pub(super) fn factor(cfg: &Cfg, value: Value) -> u64 {
    factor_within(cfg, value, MAX_DEPTH)
}

fn factor_within(cfg: &Cfg, value: Value, depth: u32) -> u64 {
    let of = |operand| depth.checked_sub(1).map_or(1, |depth| factor_within(cfg, operand, depth));
    // Only a power of two survives wrapping and masking.
    let twos = |factor: u64| factor & factor.wrapping_neg();
    let product = |a: u64, b: u64| a.checked_mul(b).unwrap_or(a);
    match cfg[value].kind {
        Kind::Const(ref bits) => {
            i64::try_from(bits.signed(cfg[value].ty.width())).map_or(1, i64::unsigned_abs)
        }
        Kind::Binary(Arith::MulI, [a, b]) => product(of(a), of(b)),
        Kind::Binary(Arith::ShlI, [a, by]) => {
            product(of(a), cfg.bits(by).map_or(1, |by| 1 << by.index().min(32)))
        }
        Kind::Binary(Arith::AddI | Arith::SubI, [a, b]) | Kind::Select([_, a, b]) => gcd(of(a), of(b)),
        Kind::Binary(Arith::OrI, [a, b]) => twos(gcd(of(a), of(b))),
        Kind::Binary(Arith::AndI, [a, b]) => twos(of(a)).max(twos(of(b))),
        Kind::Unary(Arith::ExtSi | Arith::ExtUi, a) => twos(of(a)),
        _ => 1,
    }
}

impl Objects {
    /// Gives each port that LLVM IR leaves without a type that of its narrowest access.
    pub(super) fn infer_words(&mut self, cfg: &mut Cfg, sets: &SecondaryMap<Value, Set>) {
        let mut accesses: Vec<_> =
            cfg.order().into_iter().flat_map(|block| cfg[block].body.clone()).collect();
        accesses.retain(|&value| matches!(Placeholder::of(&cfg[value].kind), Some((Placeholder::Bytes, _))));
        accesses.sort_by_key(|&value| (cfg[value].ty.width(), !cfg[value].ty.is_float()));
        for value in accesses {
            let (word, address) = (cfg[value].ty, cfg[value].kind.operands()[0]);
            for &number in sets[address].iter().filter(|_| word != POINTER) {
                if let Some(object) = self.0.get_mut(number).filter(|object| object.ty.element.is_none())
                    && let Storage::Port(array) = object.storage
                {
                    cfg[array].word = word;
                    object.ty = Ty::array(cfg[array].words.into(), Ty::scalar(word, 8));
                }
            }
        }
    }
}
