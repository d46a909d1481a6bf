//! The Verilog of a queue: one module for each arrangement of ports, made of shared parts.

use super::LsqOp;
use super::layout::{CACHE_LINES, Layout, depths};
use crate::dialect::memory::Role;
use crate::ir::Op;
use crate::ir::contract::{ADDRESS_PARAM, Frame, Part, Rule, Unit};

/// A longer description of a queue is replaced by its hash in the module's name.
const MAX_DESCRIPTION: usize = 24;

const LOAD_PORT: Part = Part { name: "queue_load_port", write: |frame| render!("queue/load_port.sv", frame) };
const STORE_PORT: Part =
    Part { name: "queue_store_port", write: |frame| render!("queue/store_port.sv", frame) };
const WINDOW: Part = Part { name: "queue_window", write: |frame| render!("queue/window.sv", frame) };
const SEARCH: Part = Part { name: "queue_search", write: |frame| render!("queue/search.sv", frame) };
const CACHE: Part = Part { name: "queue_cache", write: |frame| render!("queue/cache.sv", frame) };

/// The name spells the groups and then any depths, as in `queue_lls_s` or `slave_queue_ls_8x4`.
pub(super) fn unit(op: Op<'_>) -> Rule<Unit> {
    let layout = Layout::of(op)?;
    let letter = |(_, role)| match role {
        Role::Control => '_',
        Role::Load => 'l',
        Role::Store => 's',
    };
    let mut description: String = LsqOp::roles(op).into_iter().map(letter).collect();
    if op.attr(LsqOp::DEPTH).is_some() {
        let [loads, stores] = depths(op)?;
        description += &format!("_{loads}x{stores}");
    }
    if description.len() > MAX_DESCRIPTION {
        description = format!("_{}", &blake3::hash(description.as_bytes()).to_hex()[..16]);
    }
    Ok(match layout.is_master {
        true => Unit::clocked(format!("queue{description}")),
        false => Unit::clocked(format!("slave_queue{description}")).int(ADDRESS_PARAM, layout.address_width),
    })
}

pub(super) fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
    render!("queue/queue.sv", frame, q: Layout = Layout::of(op).map_err(askama::Error::custom)?)
}
