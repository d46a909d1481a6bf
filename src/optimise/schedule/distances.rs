//! The delay of each edge, and the fewest cycles from the start of one block to the start of another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use crate::frontend::cfg::BlockId;
use crate::optimise::analysis::Flow;
use crate::optimise::program::{EdgeId, Program};

/// The blocks and the edges, numbered densely.
pub struct Map {
    pub edges: Vec<EdgeId>,
    /// The ranks of each edge's two blocks.
    pub ends: Vec<[usize; 2]>,
    /// The edges of the block of rank `n` are numbered from `firsts[n]` to before `firsts[n + 1]`.
    firsts: Vec<usize>,
    ranks: SecondaryMap<BlockId, usize>,
}

impl Map {
    pub fn new(program: &Program, flow: &Flow) -> Self {
        let mut map =
            Self { edges: Vec::new(), ends: Vec::new(), firsts: vec![0], ranks: SecondaryMap::new() };
        for &block in flow.blocks() {
            map.ranks[block] = flow.rank(block);
            map.edges.extend((0..program[block].edges.len()).map(|position| (block, position)));
            map.ends.extend(program[block].edges.iter().map(|edge| [flow.rank(block), flow.rank(edge.to)]));
            map.firsts.push(map.edges.len());
        }
        map
    }

    pub fn number(&self, (block, position): EdgeId) -> usize {
        self.firsts[self.ranks[block]] + position
    }

    pub fn leaving(&self, rank: usize) -> std::ops::Range<usize> {
        self.firsts[rank]..self.firsts[rank + 1]
    }

    fn blocks(&self) -> usize {
        self.firsts.len() - 1
    }
}

/// How the run of one block is related to an earlier run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// It is the same run.
    Same,
    /// It is reached by any path with no edge from a block to itself. The two blocks may be one.
    Path(BlockId, BlockId),
    /// It is reached by taking the edge of this number so many times.
    Laps(usize, u32),
}

#[derive(Clone)]
pub struct Distances {
    map: Rc<Map>,
    pub(super) delays: Vec<i32>,
    /// For each pair of ranks, the length of the shortest path and its last edge.
    paths: Vec<Option<(i32, usize)>>,
}

impl Distances {
    pub(super) fn new(map: Rc<Map>, delays: Vec<i32>) -> Self {
        let count = map.blocks();
        let (mut paths, mut waiting) = (vec![None; count * count], BinaryHeap::new());
        for (source, row) in paths.chunks_mut(count).enumerate() {
            let onward = |rank: usize, length: i32| {
                let edges = map.leaving(rank).filter(|&edge| map.ends[edge][0] != map.ends[edge][1]);
                edges
                    .zip(std::iter::repeat(length))
                    .map(|(edge, length)| Reverse((length + delays[edge], edge)))
            };
            waiting.extend(onward(source, 0));
            while let Some(Reverse((length, edge))) = waiting.pop() {
                let rank = map.ends[edge][1];
                if row[rank].is_none() {
                    row[rank] = Some((length, edge));
                    waiting.extend(onward(rank, length).filter(|_| rank != source));
                }
            }
        }
        Self { map, delays, paths }
    }

    /// The cycle of its block in which an edge starts the next.
    pub fn delay(&self, edge: EdgeId) -> i32 {
        self.delays[self.map.number(edge)]
    }

    fn path(&self, from: usize, to: usize) -> Option<(i32, usize)> {
        self.paths[from * self.map.blocks() + to]
    }

    /// None if there is no such route.
    pub(super) fn length(&self, route: Route) -> Option<i32> {
        match route {
            Route::Same => Some(0),
            Route::Path(from, to) => self.path(self.map.ranks[from], self.map.ranks[to]).map(|path| path.0),
            Route::Laps(edge, laps) => Some(self.delays[edge] * laps as i32),
        }
    }

    /// Appends the edges of a shortest way along a route.
    pub(super) fn trace(&self, route: Route, edges: &mut Vec<usize>) {
        match route {
            Route::Same => {}
            Route::Laps(edge, laps) => edges.extend(std::iter::repeat_n(edge, laps as usize)),
            Route::Path(from, to) => {
                let (from, mut rank) = (self.map.ranks[from], Some(self.map.ranks[to]));
                while let Some((_, edge)) = rank.and_then(|rank| self.path(from, rank)) {
                    edges.push(edge);
                    rank = Some(self.map.ends[edge][0]).filter(|&rank| rank != from);
                }
            }
        }
    }

    /// The fewest cycles from one run of a block to the next; none if it runs once.
    pub fn interval(&self, block: BlockId) -> Option<i32> {
        let rank = self.map.ranks[block];
        let direct = self.map.leaving(rank).filter(|&edge| self.map.ends[edge][1] == rank);
        direct.map(|edge| self.delays[edge]).chain(self.length(Route::Path(block, block))).min()
    }

    /// The fewest cycles from the start of `from` to the next start of `to`; none if that never comes.
    pub fn between(&self, from: BlockId, to: BlockId) -> Option<i32> {
        if from == to { self.interval(from) } else { self.length(Route::Path(from, to)) }
    }
}
