//! Which accesses can touch the same word.

use foldhash::HashMap;

use super::equation::Equation;
use super::{Affine, Analysis, Term};
use crate::frontend::cfg::{BlockId, Kind, LoopId, Value};

/// Accesses that are more iterations apart than this are never under way together.
const HORIZON: u64 = 1 << 20;
/// Past this many pairs of accesses to one array, they are not tested pair by pair.
const MAX_PAIRS: usize = 1 << 14;
/// How many instructions are searched for a chain from a load to a store.
const MAX_CHAIN: usize = 256;

impl Analysis<'_> {
    /// Whether `later` can touch a word that `earlier` has touched in this call. They may be one access.
    pub fn may_depend(&self, earlier: Value, later: Value) -> bool {
        let [Some(a), Some(b)] = [earlier, later].map(|access| self.cfg[access].kind.access()) else {
            return false;
        };
        if a.0 != b.0 || !self.loops.is_reducible {
            return a.0 == b.0;
        }
        let blocks = [earlier, later].map(|access| self.block_of(access));
        let place = |access| (self.dominators.rank(self.block_of(access)), self.positions[access]);
        let shared = self.loops.around(blocks[0]).filter(|&id| self.loops.contains(id, blocks[1]));
        // Within one iteration, an inner loop may come before a block that is ranked before its last blocks.
        let in_order = place(earlier) < place(later) || self.leaves_a_loop(blocks);
        let mut carriers = in_order.then_some(None).into_iter().chain(shared.map(Some));
        let forms = [self.affine(a.1), self.affine(b.1)];
        carriers.any(|carrier| self.may_meet(&forms, blocks, carrier))
    }

    /// Whether the first block is in a loop that the second comes after.
    fn leaves_a_loop(&self, [from, to]: [BlockId; 2]) -> bool {
        let left = self.loops.around(from).take_while(|&id| !self.loops.contains(id, to)).last();
        left.is_some_and(|id| self.dominators.rank(self.loops[id].header) < self.dominators.rank(to))
    }

    /// Whether two indices can be equal, when `carrier` is the outermost loop in which they are iterations apart.
    fn may_meet(&self, [a, b]: &[Affine; 2], blocks: [BlockId; 2], carrier: Option<LoopId>) -> bool {
        let bits = a.bits.min(b.bits);
        let mut equation = Equation { constant: a.constant - b.constant, unknowns: Vec::new(), bits };
        let only_in_b = b.terms.iter().filter(|entry| a.factor(entry.0) == 0);
        for &(term, _) in a.terms.iter().chain(only_in_b) {
            let changes = |id| {
                Some(id) == carrier
                    || self.loops.contains(id, blocks[0]) != self.loops.contains(id, blocks[1])
            };
            if Some(term) != carrier.map(Term::Iteration) && self.loops.around(self.home(term)).any(changes) {
                equation.add(a.factor(term), self.term_range(term));
                equation.add(-b.factor(term), self.term_range(term));
            } else {
                equation.add(a.factor(term) - b.factor(term), self.term_range(term));
            }
        }
        let Some(id) = carrier else { return equation.is_solvable() };
        let furthest = self.trips(id).map_or(HORIZON, |trips| trips.repeats.min(HORIZON));
        equation.add(-b.factor(Term::Iteration(id)), Some((1, furthest.into())));
        furthest > 0 && equation.is_solvable()
    }

    /// Those of an array's accesses that must be kept in program order, if each keeps to its own order and waits
    /// only for its operands.
    pub fn hazards(&self, accesses: &[Value]) -> Vec<Value> {
        let is_store = |access: Value| self.cfg[access].kind.is_store();
        let stores = accesses.iter().filter(|&&access| is_store(access)).count();
        let groups = match stores * accesses.len() {
            0 => return Vec::new(),
            1..=MAX_PAIRS => vec![accesses.to_vec()],
            _ => self.by_constant_index(accesses).unwrap_or_else(|| vec![accesses.to_vec()]),
        };
        let mut hazards = foldhash::HashSet::default();
        for group in &groups {
            let stores: Vec<_> = group.iter().copied().filter(|&access| is_store(access)).collect();
            if stores.len() * group.len() > MAX_PAIRS {
                hazards.extend(group);
                continue;
            }
            for &store in &stores {
                let awaited = self.awaited_by(store);
                for &other in group.iter().filter(|&&other| other != store) {
                    let conflicts = || {
                        self.may_depend(store, other)
                            || !awaited.contains(&other) && self.may_depend(other, store)
                    };
                    if !(hazards.contains(&store) && hazards.contains(&other)) && conflicts() {
                        hazards.extend([store, other]);
                    }
                }
            }
        }
        accesses.iter().copied().filter(|access| hazards.contains(access)).collect()
    }

    fn by_constant_index(&self, accesses: &[Value]) -> Option<Vec<Vec<Value>>> {
        let mut groups = HashMap::<_, Vec<_>>::default();
        for &access in accesses {
            groups.entry(self.cfg.bits(self.cfg[access].kind.access()?.1)?).or_default().push(access);
        }
        Some(groups.into_values().collect())
    }

    /// Some of the values that must be there before a store can be made.
    fn awaited_by(&self, store: Value) -> foldhash::HashSet<Value> {
        let (mut awaited, mut waiting) = (foldhash::HashSet::default(), vec![store]);
        while let Some(value) = waiting.pop().filter(|_| awaited.len() < MAX_CHAIN) {
            let operands = self.cfg[value].kind.operands();
            // A select does not wait for the value that it drops.
            let needed =
                if matches!(self.cfg[value].kind, Kind::Select(_)) { &operands[..1] } else { operands };
            waiting.extend(needed.iter().filter(|&&operand| awaited.insert(operand)));
        }
        awaited
    }
}
