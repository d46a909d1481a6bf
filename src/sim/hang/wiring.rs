//! What the netlist and the ops' shapes say of who can wait for whom.

use crate::ir::contract::{Path, Pins, Side, Signal};
use crate::netlist::{ChannelId, Netlist, NodeId};

/// How far back a value's maker is looked for, which also ends the walk on a ring.
const MOST_SOURCES: usize = 39;

/// The ports on one side of a node that are channels and not memories.
pub(super) fn handshakes<'a>(
    netlist: &'a Netlist<'a>,
    node: NodeId,
    side: Side,
) -> impl Iterator<Item = (usize, ChannelId)> + 'a {
    let pins = netlist.pins(node, side).iter().copied().enumerate();
    pins.filter(|&(_, channel)| channel != ChannelId::end() && netlist.ty(channel).is_handshake())
}

/// The operands whose `signal` reaches the valid of this result, or of any, within a cycle.
pub(super) fn operands_behind(
    netlist: &Netlist<'_>,
    node: NodeId,
    signal: Signal,
    result: Option<usize>,
) -> Vec<usize> {
    let ports = |groups: &[Pins], side: Side, signal: Signal| -> Vec<_> {
        let groups =
            groups.iter().filter(|pins| pins.side == side && pins.signals().any(|one| one == signal));
        groups.map(|pins| pins.positions(netlist.pins(node, side).len())).collect()
    };
    let mut operands = Vec::new();
    for path in &netlist.shape(node).paths {
        if ports(&path.to, Side::Result, Signal::Valid)
            .iter()
            .any(|results| result.is_none_or(|at| results.contains(&at)))
        {
            operands.extend(ports(&path.from, Side::Operand, signal).into_iter().flatten());
        }
    }
    operands.sort_unstable();
    operands.dedup();
    operands
}

/// The operands that feed a result, or that feed a result together with this operand. Registers hide which do.
pub(super) fn tied_operands(netlist: &Netlist<'_>, node: NodeId, side: Side, port: usize) -> Vec<usize> {
    let behind = |result| operands_behind(netlist, node, Signal::Valid, Some(result));
    let tied = match side {
        Side::Result => Some(behind(port)).filter(|operands| !operands.is_empty()),
        Side::Operand => handshakes(netlist, node, Side::Result)
            .map(|(result, _)| behind(result))
            .find(|operands| operands.contains(&port)),
    };
    tied.unwrap_or_else(|| handshakes(netlist, node, Side::Operand).map(|(operand, _)| operand).collect())
}

/// Whether an op passes on whichever token comes: its data depends on which operands are valid.
pub(super) fn is_merge(netlist: &Netlist<'_>, node: NodeId) -> bool {
    let has = |groups: &[Pins], side, signal| {
        groups.iter().any(|pins| pins.side == side && pins.signals().any(|one| one == signal))
    };
    let chooses = |path: &Path| {
        has(&path.from, Side::Operand, Signal::Valid) && has(&path.to, Side::Result, Signal::Data)
    };
    netlist.shape(node).paths.iter().any(chooses)
}

/// The ops behind a channel, back to the one that makes its value or chooses it.
pub(super) fn sources(netlist: &Netlist<'_>, channel: ChannelId) -> Vec<NodeId> {
    let has_data = |channel| netlist.ty(channel).width() > 0;
    let only_source = |&node: &NodeId| match *netlist.pins(node, Side::Operand) {
        [operand] if has_data(operand) == has_data(channel) => Some(netlist.ends(operand).0),
        _ => None,
    };
    std::iter::successors(Some(netlist.ends(channel).0), only_source).take(MOST_SOURCES).collect()
}
