//! How reports speak of ops and ports.

use crate::diagnostic::quoted;
use crate::ir::contract::Side;
use crate::netlist::{ChannelId, Netlist, NodeId};

/// The most names in one list.
pub(super) const MOST_NAMES: usize = 8;

/// A node with its source line.
pub(super) fn located(netlist: &Netlist<'_>, node: NodeId) -> String {
    let place = netlist.op(node).and_then(|op| netlist.module().place(op.location()));
    let place = place.map(|place| format!(" ({place})"));
    format!("{}{}", netlist.describe(node), place.unwrap_or_default())
}

pub(super) fn port(netlist: &Netlist<'_>, channel: ChannelId, side: Side) -> String {
    quoted(&netlist.port_name(channel, side))
}

pub(super) fn list(netlist: &Netlist<'_>, nodes: impl ExactSizeIterator<Item = NodeId>) -> String {
    let more =
        nodes.len().checked_sub(MOST_NAMES).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    let names: Vec<_> = nodes.take(MOST_NAMES).map(|node| quoted(netlist.name(node))).collect();
    names.join(", ") + &more.unwrap_or_default()
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
