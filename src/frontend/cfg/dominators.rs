//! Which blocks lie on every path to which.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::walk::subtrees;
use super::{BlockId, Cfg, Predecessors};

/// The dominator tree of the blocks that the entry reaches.
pub struct Dominators {
    /// Those blocks, as [`Cfg::order`] gives them.
    pub order: Vec<BlockId>,
    /// The edges into each.
    pub predecessors: Predecessors,
    ranks: SecondaryMap<BlockId, u32>,
    parents: SecondaryMap<BlockId, Option<BlockId>>,
    subtrees: SecondaryMap<BlockId, Range<u32>>,
}

impl Dominators {
    /// Those of a function.
    pub fn new(cfg: &Cfg) -> Self {
        let order = cfg.order();
        Self::of_edges(cfg.predecessors(&order), order)
    }

    /// Those of any blocks in reverse postorder, by the method of Cooper, Harvey and Kennedy.
    pub(crate) fn of_edges(predecessors: Predecessors, order: Vec<BlockId>) -> Self {
        let (ranks, parents) = Default::default();
        let mut tree = Self { predecessors, order, ranks, parents, subtrees: SecondaryMap::new() };
        tree.order.iter().zip(0..).for_each(|(&block, rank)| tree.ranks[block] = rank);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &tree.order[1..] {
                let from = tree.predecessors[block].iter().rev().map(|edge| edge.0);
                let known = from.filter(|&from| from == Cfg::ENTRY || tree.parents[from].is_some());
                let parent = known.reduce(|a, b| tree.common(a, b));
                changed |= std::mem::replace(&mut tree.parents[block], parent) != parent;
            }
        }
        tree.subtrees = subtrees(&tree.order, |block| tree.parents[block]);
        tree
    }

    /// A block's position in `order`.
    pub fn rank(&self, block: BlockId) -> u32 {
        self.ranks[block]
    }

    /// A block's immediate dominator; none for the entry.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block]
    }

    /// Whether every path to `block` passes through `above`. A block dominates itself.
    pub fn dominates(&self, above: BlockId, block: BlockId) -> bool {
        self.subtrees[above].contains(&self.subtrees[block].start)
    }

    /// The nearest block that dominates both.
    pub fn common(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if self.ranks[a] > self.ranks[b] { &mut a } else { &mut b };
            *later = self.parents[*later].unwrap_or(Cfg::ENTRY);
        }
        a
    }
}
