//! Orders and edges of any graph of blocks, and the numbering of its trees.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::BlockId;

/// For each block, the edges into it: their block, and their position in its exit.
pub type Predecessors = SecondaryMap<BlockId, Vec<(BlockId, usize)>>;

/// The blocks that `entry` reaches, each after those that dominate it. Of two arms, the first comes first.
pub fn reverse_postorder<I>(entry: BlockId, successors: impl Fn(BlockId) -> I) -> Vec<BlockId>
where
    I: DoubleEndedIterator<Item = BlockId>,
{
    let mut seen = SecondaryMap::<BlockId, bool>::new();
    seen[entry] = true;
    let (mut order, mut stack) = (Vec::new(), vec![(entry, successors(entry))]);
    while let Some((_, rest)) = stack.last_mut() {
        match rest.rfind(|&next| !std::mem::replace(&mut seen[next], true)) {
            Some(next) => stack.push((next, successors(next))),
            None => order.extend(stack.pop().map(|(block, _)| block)),
        }
    }
    order.reverse();
    order
}

/// The edges into each block from the blocks of `order`, in that order.
pub fn predecessors<I>(order: &[BlockId], successors: impl Fn(BlockId) -> I) -> Predecessors
where
    I: Iterator<Item = BlockId>,
{
    let mut predecessors = Predecessors::new();
    for &block in order {
        successors(block).enumerate().for_each(|(position, next)| predecessors[next].push((block, position)));
    }
    predecessors
}

/// Each node's subtree in a preorder numbering of a forest. `nodes` lists each after its parent.
pub fn subtrees<K: EntityRef>(nodes: &[K], parent: impl Fn(K) -> Option<K>) -> SecondaryMap<K, Range<u32>> {
    let mut sizes = SecondaryMap::<K, u32>::with_default(1);
    for &node in nodes.iter().rev() {
        parent(node).into_iter().for_each(|parent| sizes[parent] += sizes[node]);
    }
    let (mut subtrees, mut next, mut next_root) = (SecondaryMap::new(), SecondaryMap::<K, u32>::new(), 0);
    for &node in nodes {
        let free = parent(node).map_or(&mut next_root, |parent| &mut next[parent]);
        let start = std::mem::replace(free, *free + sizes[node]);
        (subtrees[node], next[node]) = (start..start + sizes[node], start + 1);
    }
    subtrees
}
