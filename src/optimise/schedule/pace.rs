//! How fast each loop of a schedule goes round, and why no faster.

use cranelift_entity::SecondaryMap;

use super::constraints::{Constraints, Need, What};
use super::{Schedule, Speeds, solve};
use crate::frontend::cfg::BlockId;
use crate::optimise::analysis::Flow;
use crate::optimise::program::{Id, Program};

pub struct Pace {
    pub head: BlockId,
    /// Its blocks, with those of its inner loops.
    pub blocks: Vec<BlockId>,
    /// The cycles of its fastest and its slowest way round, with each inner loop run once.
    pub intervals: [i32; 2],
    pub limit: Limit,
}

pub enum Limit {
    /// These accesses take turns on one port.
    Port(Vec<Id>),
    /// The next round waits for these nodes.
    Recurrence(Vec<Id>),
}

impl Schedule {
    pub fn paces(&self, program: &Program, flow: &Flow, speeds: &Speeds<'_>) -> Vec<Pace> {
        let constraints = Constraints::new(program, flow, speeds);
        let pace = |&head: &BlockId| {
            let blocks: Vec<_> =
                flow.blocks().iter().copied().filter(|&block| flow.is_inside(block, head)).collect();
            let intervals = self.intervals(flow, head, &blocks)?;
            let own = blocks.iter().flat_map(|&block| flow.incoming(block));
            let own = own.filter(|edge| flow.is_inside(edge.0, head));
            let longest = own.copied().max_by_key(|&edge| self.distances.delay(edge))?;
            let chain = match intervals[1] {
                ..=1 => Vec::new(),
                _ => solve::obstacle(&constraints, self, constraints.map.number(longest)),
            };
            let node = |event: usize| match constraints.events[event].what {
                What::Node(id) | What::Param(id) => Some(id),
                _ => None,
            };
            let nodes: Vec<_> = chain.iter().filter_map(|(_, wait)| node(wait.on)).collect();
            let take_turns = nodes.len() > 1
                && nodes.iter().all(|&id| program.kind(id) == program.kind(nodes[0]))
                && chain.iter().all(|(_, wait)| wait.need == Need::Gap(1));
            let limit = if take_turns { Limit::Port(nodes) } else { Limit::Recurrence(nodes) };
            Some(Pace { head, blocks, intervals, limit })
        };
        flow.blocks().iter().filter_map(pace).collect()
    }

    /// None unless `head` heads a loop.
    fn intervals(&self, flow: &Flow, head: BlockId, blocks: &[BlockId]) -> Option<[i32; 2]> {
        let mut starts = SecondaryMap::<BlockId, Option<[i32; 2]>>::new();
        starts[head] = Some([0, 0]);
        let arrival = |starts: &SecondaryMap<_, Option<[i32; 2]>>, block| {
            let edges = flow.incoming(block).iter();
            let times =
                edges.filter_map(|&edge| Some(starts[edge.0]?.map(|at| at + self.distances.delay(edge))));
            times.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        };
        for &block in blocks.get(1..)? {
            starts[block] = arrival(&starts, block);
        }
        arrival(&starts, head)
    }
}
