//! The structure and sizes of one queue, which its model and its RTL share.

use std::ops::Range;

use super::LsqOp;
use crate::dialect::memory::{MemControllerOp, Role};
use crate::ir::contract::{Duty, Lane, Lanes, Room, Rule, ensure};
use crate::ir::{Attr, Op, ValueId};

/// Loads, and stores, that may be under way where the op does not say.
const DEFAULT_DEPTH: usize = 16;
const MAX_DEPTH: usize = 1 << 16;
/// Each slot of the window costs a comparator for each load, and more slots only let loads run further ahead.
const MAX_WINDOW: usize = 64;
/// The words in a cache: one LUT RAM's worth.
pub(super) const CACHE_LINES: usize = 16;

pub(super) struct Layout {
    pub is_master: bool,
    memory: ValueId,
    /// The bits of an address that reach the memory.
    pub address_width: u32,
    /// How many stores a load can be compared with; a power of two.
    pub window: usize,
    pub groups: Vec<Group>,
    pub loads: Vec<Access>,
    pub stores: Vec<Access>,
}

pub(super) struct Group {
    pub operand: usize,
    pub loads: Range<usize>,
    pub stores: Range<usize>,
}

/// One load port or store port.
pub(super) struct Access {
    /// Its address. A store's word is the next operand.
    pub operand: usize,
    pub group: usize,
    /// The stores before it in its group.
    pub stores_before: usize,
    /// How many executions of it may be under way; a power of two.
    pub capacity: usize,
}

impl Layout {
    pub fn of(op: Op<'_>) -> Rule<Self> {
        let (mut groups, mut loads, mut stores) = (Vec::<Group>::new(), Vec::new(), Vec::new());
        for (operand, role) in LsqOp::roles(op) {
            if role == Role::Control {
                groups.push(Group {
                    operand,
                    loads: loads.len()..loads.len(),
                    stores: stores.len()..stores.len(),
                });
                continue;
            }
            let index = groups.len() - 1;
            let group = &mut groups[index];
            let access = Access { operand, group: index, stores_before: group.stores.len(), capacity: 0 };
            if role == Role::Load { &mut loads } else { &mut stores }.push(access);
            (group.loads.end, group.stores.end) = (loads.len(), stores.len());
        }
        let [load_depth, store_depth] = depths(op)?;
        share(load_depth, &mut loads);
        let window = share(store_depth, &mut stores).clamp(2, MAX_WINDOW).next_power_of_two();
        let memory = memory_owner(op)?.operand(0);
        let address_width = op.module().ty(memory).address_width().unwrap_or(1);
        Ok(Self { is_master: LsqOp::is_master(op), memory, address_width, window, groups, loads, stores })
    }

    /// A lane for each group, and one for each access, which follows its group's.
    pub fn lanes(&self) -> Lanes {
        let room = |access: &Access| Room { slots: access.capacity as u32, refill: 1 };
        let groups = self.groups.iter().map(|group| Lane::new([group.operand], []));
        let loads = self.loads.iter().enumerate().map(|(result, load)| Lane {
            before: room(load),
            latency: 2,
            after: room(load),
            follows: Some(load.group),
            duty: (!self.has_cache(load)).then_some(Duty::Read(self.memory)),
            ..Lane::new([load.operand], [result])
        });
        let stores = self.stores.iter().map(|store| Lane {
            before: room(store),
            follows: Some(store.group),
            duty: Some(Duty::Write(self.memory)),
            ..Lane::new([store.operand, store.operand + 1], [])
        });
        groups.chain(loads).chain(stores).collect()
    }

    /// The bits that tell apart, with a sign, the numbers of all stores under way.
    pub fn tag_width(&self) -> u32 {
        let waiting: usize = self.stores.iter().map(|store| store.capacity).sum();
        waiting.max(self.window + 1).next_power_of_two().ilog2() + 1
    }

    /// Whether a load looks among the words written lately before it reads the memory.
    ///
    /// Groups come one a cycle, so only loads that share a group can be short of reads, and in a large group a few
    /// hits gain little. A slave has no cache, since it does not see its controller's other stores.
    pub fn has_cache(&self, load: &Access) -> bool {
        self.is_master && !self.stores.is_empty() && (2..=4).contains(&self.groups[load.group].loads.len())
    }
}

/// Gives each port as many entries as it could fill in one queue of `depth`, and returns that depth, raised
/// to exceed the largest group.
fn share(depth: usize, ports: &mut [Access]) -> usize {
    let same_group = |a: &Access, b: &Access| a.group == b.group;
    let depth = ports.chunk_by(same_group).map(|group| group.len() + 1).fold(depth, usize::max);
    for group in ports.chunk_by_mut(same_group) {
        let capacity = depth.div_ceil(group.len()).next_power_of_two();
        group.iter_mut().for_each(|port| port.capacity = capacity);
    }
    depth
}

/// How many loads, and how many stores, the op asks to have under way.
pub(super) fn depths(op: Op<'_>) -> Rule<[usize; 2]> {
    let read = |attr: &Attr| {
        let Attr::Opaque(text) = attr else { return None };
        let (loads, stores) =
            text.split_once("lsqDepth")?.1.split_once('[')?.1.split_once(']')?.0.split_once(',')?;
        Some([loads.trim().parse().ok()?, stores.trim().parse().ok()?])
    };
    let depths = op.attr(LsqOp::DEPTH).map_or(Some([DEFAULT_DEPTH; 2]), read);
    let depths = depths.ok_or("`handshake.lsqDepth` must be of the form `#handshake<lsqDepth[8, 4]>`")?;
    ensure!(depths.iter().all(|&depth| depth <= MAX_DEPTH), "its depth is over the limit of {MAX_DEPTH}");
    Ok(depths)
}

/// The op whose first operand is the memory. A slave counts on its controller's timing, so nothing may lie between.
fn memory_owner(op: Op<'_>) -> Rule<Op<'_>> {
    if LsqOp::is_master(op) {
        return Ok(op);
    }
    let is_joined = |controller: &Op<'_>| {
        let mut requests = op.results().rev().take(3);
        controller.is::<MemControllerOp>() && requests.all(|request| controller.operands().contains(&request))
    };
    let controller = op.module().producer(op.operand(op.operands().len() - 1)).filter(is_joined);
    Ok(controller.ok_or("its four channels to a memory controller must all join the same one directly")?)
}
