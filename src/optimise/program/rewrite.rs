//! Walking the live nodes, and putting new ones in their place.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;

use super::{Edge, Id, Kind, Operands, Program};
use crate::frontend::cfg::{BlockId, Cfg, Predecessors, predecessors, reverse_postorder};

/// An edge: its block, and its position there.
pub type EdgeId = (BlockId, usize);

impl Program {
    pub fn edge(&self, (block, position): EdgeId) -> &Edge {
        &self[block].edges[position]
    }

    /// The blocks that the entry reaches, in reverse postorder.
    pub fn block_order(&self) -> Vec<BlockId> {
        reverse_postorder(Cfg::ENTRY, |block| self.successors(block))
    }

    /// The edges into each block from those of `order`, in that order.
    pub fn incoming(&self, order: &[BlockId]) -> Predecessors {
        predecessors(order, |block| self.successors(block))
    }

    fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        self[block].edges.iter().map(|edge| edge.to)
    }

    /// What a block's edges read or, for the exit, the results.
    pub fn reads(&self, block: BlockId) -> impl Iterator<Item = Id> {
        let edges = self[block].edges.iter().flat_map(|edge| edge.arguments.iter().chain([&edge.condition]));
        edges.chain(self.results.iter().filter(move |_| block == self.exit)).copied()
    }

    /// Every node that a block lists or reads, each after its operands.
    pub fn node_order(&self) -> Vec<Id> {
        let (mut seen, mut order) = (SecondaryMap::<Id, bool>::with_capacity(self.nodes.len()), Vec::new());
        for block in self.block_order() {
            for root in
                self[block].params.iter().chain(&self[block].accesses).copied().chain(self.reads(block))
            {
                self.postorder(root, |id| !std::mem::replace(&mut seen[id], true), &mut order);
            }
        }
        order
    }

    /// Appends `root` and what it needs, operands first. `enters` must say yes only once for each node.
    fn postorder(&self, root: Id, mut enters: impl FnMut(Id) -> bool, order: &mut Vec<Id>) {
        let mut stack = Vec::from_iter(enters(root).then_some((root, 0)));
        while let Some((id, done)) = stack.pop() {
            match self[id].operands.get(done) {
                None => order.push(id),
                Some(&operand) => {
                    stack.push((id, done + 1));
                    stack.extend(enters(operand).then_some((operand, 0)));
                }
            }
        }
    }

    /// `root` with some nodes swapped for others. Only nodes that `varies` are copied; none if one is impure.
    pub fn substitute(
        &mut self,
        root: Id,
        swaps: &mut HashMap<Id, Id>,
        varies: impl Fn(Id) -> bool,
    ) -> Option<Id> {
        let (mut order, mut seen) = (Vec::new(), foldhash::HashSet::default());
        self.postorder(root, |id| !swaps.contains_key(&id) && varies(id) && seen.insert(id), &mut order);
        for id in order {
            self.kind(id).is_pure().then_some(())?;
            let operands: Operands =
                self[id].operands.iter().map(|id| *swaps.get(id).unwrap_or(id)).collect();
            self.speak_of(id);
            swaps.insert(id, self.add(self.kind(id), &operands, self[id].ty));
        }
        Some(*swaps.get(&root).unwrap_or(&root))
    }

    /// Replaces each node, operands first. `change` gets the node and its operands' replacements, and may give a value.
    pub fn rewrite(&mut self, change: impl FnMut(&mut Self, Id, &[Id]) -> Option<Id>) {
        self.rewrite_once(change);
        self.tidy();
    }

    /// Simplifies, and removes what nothing needs.
    pub fn tidy(&mut self) {
        loop {
            self.rewrite_once(|_, _, _| None);
            if !self.prune() {
                break;
            }
        }
    }

    /// The same as `rewrite`, for a caller that has more to mend before it tidies.
    pub fn rewrite_once(&mut self, mut change: impl FnMut(&mut Self, Id, &[Id]) -> Option<Id>) {
        let mut new = SecondaryMap::<Id, Option<Id>>::with_capacity(self.nodes.len());
        for id in self.node_order() {
            let operands: Operands = self[id].operands.iter().map(|&old| new[old].unwrap_or(old)).collect();
            self.speak_of(id);
            new[id] = change(self, id, &operands);
            if !self.kind(id).is_pure() {
                self[id].operands = operands;
            } else if new[id].is_none() && (operands != self[id].operands || self.kind(id) == Kind::Copy) {
                new[id] = Some(self.add(self.kind(id), &operands, self[id].ty));
            }
        }
        let edges = self.blocks.values_mut().flat_map(|block| &mut block.edges);
        let reads = edges.flat_map(|edge| edge.arguments.iter_mut().chain([&mut edge.condition]));
        reads.chain(&mut self.results).for_each(|id| *id = new[*id].unwrap_or(*id));
    }

    /// Removes edges that are never taken, and parameters and accesses that are of no use. True if there may be more.
    fn prune(&mut self) -> bool {
        let mut has_changed = false;
        for block in self.block_order() {
            let mut edges = std::mem::take(&mut self[block].edges);
            let count = edges.len();
            edges.retain(|edge| self.value(edge.condition) != Some(0));
            if let [only] = &mut edges[..] {
                only.condition = self.constant(1, 1);
            }
            has_changed |= edges.len() < count;
            self[block].edges = edges;
        }
        let order = self.block_order();
        let incoming = self.incoming(&order);
        let mut feeds = HashMap::default();
        for &block in &order {
            for (position, param) in self[block].params.clone().into_iter().enumerate() {
                let given = incoming[block].iter().map(|&edge| self.edge(edge).arguments[position]);
                let others: Vec<_> = given.map(|id| self.resolve(id)).filter(|&id| id != param).collect();
                if self.kind(param) == Kind::Param && others.iter().all(|&id| id == others[0]) {
                    self.replace(param, others[0]);
                    has_changed = true;
                }
                feeds.insert(param, others);
            }
        }
        let live = self.live(&order, &feeds);
        let keeps = |program: &Self, id: Id| live[id] && !program.kind(id).is_pure();
        for &block in &order {
            let kept: Vec<_> = self[block].params.iter().map(|&id| keeps(self, id)).collect();
            let filter = |ids: &mut Vec<Id>| {
                let mut kept = kept.iter();
                ids.retain(|_| kept.next() == Some(&true));
            };
            filter(&mut self[block].params);
            incoming[block].iter().for_each(|&(from, at)| filter(&mut self[from].edges[at].arguments));
            self[block].accesses =
                self[block].accesses.iter().copied().filter(|&id| keeps(self, id)).collect();
        }
        has_changed
    }

    fn live(&self, order: &[BlockId], feeds: &HashMap<Id, Vec<Id>>) -> SecondaryMap<Id, bool> {
        let matters = |&id: &Id| {
            self.orders.is_some()
                || self.kind(id).is_store() && self.value(self.operand(id, super::GUARD)) != Some(0)
        };
        let mut waiting = Vec::new();
        for &block in order {
            waiting.extend(self[block].accesses.iter().copied().filter(matters));
            waiting.extend(self[block].edges.iter().map(|edge| edge.condition));
            waiting.extend(self.results.iter().filter(|_| block == self.exit));
        }
        let mut live = SecondaryMap::with_capacity(self.nodes.len());
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut live[id], true) {
                waiting.extend(self[id].operands.iter().chain(feeds.get(&id).into_iter().flatten()));
            }
        }
        live
    }

    /// Adds an edge, or joins it to the one that already leads to its block.
    pub fn add_edge(&mut self, block: BlockId, mut edge: Edge) {
        let Some(at) = self[block].edges.iter().position(|other| other.to == edge.to) else {
            return self[block].edges.push(edge);
        };
        let other = self[block].edges[at].clone();
        for (position, argument) in edge.arguments.iter_mut().enumerate() {
            self.speak_of(self[other.to].params[position]);
            *argument = self.select(other.condition, other.arguments[position], *argument);
        }
        self.speak_of(other.condition);
        edge.condition = self.binary(Kind::Or, other.condition, edge.condition);
        self[block].edges[at] = edge;
    }
}
