//! Natural loops, and how they nest.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::walk::subtrees;
use super::{BlockId, Cfg, Dominators};

/// A loop of one [`Loops`]. An inner loop comes before the loop around it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

/// A cycle of blocks with one way in.
#[derive(Clone, Debug)]
pub struct Loop {
    /// The block that dominates the others.
    pub header: BlockId,
    /// The blocks with an edge back to the header.
    pub latches: Vec<BlockId>,
    /// Its blocks and those of its inner loops, in reverse postorder.
    pub blocks: Vec<BlockId>,
    /// The loop around it.
    pub parent: Option<LoopId>,
}

/// The loops of a function.
#[derive(Default)]
pub struct Loops {
    /// Every loop.
    pub all: PrimaryMap<LoopId, Loop>,
    /// Whether every cycle is a loop. A `goto` into a loop's middle makes one that is not.
    pub is_reducible: bool,
    innermost: SecondaryMap<BlockId, Option<LoopId>>,
    subtrees: SecondaryMap<LoopId, Range<u32>>,
}

impl Loops {
    /// Finds them.
    pub fn new(dominators: &Dominators) -> Self {
        let mut loops = Self { is_reducible: true, ..Self::default() };
        let before = |block: BlockId| dominators.predecessors[block].iter().map(|edge| edge.0);
        for &header in dominators.order.iter().rev() {
            let (mut latches, others): (Vec<_>, Vec<_>) = before(header)
                .filter(|&from| dominators.rank(from) >= dominators.rank(header))
                .partition(|&from| dominators.dominates(header, from));
            loops.is_reducible &= others.is_empty();
            latches.dedup();
            if latches.is_empty() {
                continue;
            }
            let mut waiting = latches.clone();
            let id = loops.all.push(Loop { header, latches, blocks: Vec::new(), parent: None });
            loops.innermost[header] = Some(id);
            while let Some(block) = waiting.pop() {
                match loops.around(block).last() {
                    None => {
                        loops.innermost[block] = Some(id);
                        waiting.extend(before(block));
                    }
                    Some(inner) if inner != id => {
                        loops.all[inner].parent = Some(id);
                        waiting.extend(before(loops.all[inner].header));
                    }
                    Some(_) => {}
                }
            }
        }
        for &block in &dominators.order {
            loops
                .around(block)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| loops.all[id].blocks.push(block));
        }
        loops.subtrees = subtrees(&Vec::from_iter(loops.all.keys().rev()), |id| loops.all[id].parent);
        loops
    }

    /// The innermost loop that holds a block.
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loops that hold a block, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block], |&inner| self.all[inner].parent)
    }

    /// Whether a loop, or one inside it, holds a block.
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.innermost[block].is_some_and(|inner| self.subtrees[id].contains(&self.subtrees[inner].start))
    }

    /// The edges that leave a loop: their block, and their position in its exit.
    pub fn exits(&self, cfg: &Cfg, id: LoopId) -> Vec<(BlockId, usize)> {
        let edges = |&block: &BlockId| (0..cfg[block].exit.edges().len()).map(move |edge| (block, edge));
        let leaves = |&(block, edge): &(BlockId, usize)| !self.contains(id, cfg[block].exit.edges()[edge].to);
        self.all[id].blocks.iter().flat_map(edges).filter(leaves).collect()
    }
}

impl std::ops::Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.all[id]
    }
}
