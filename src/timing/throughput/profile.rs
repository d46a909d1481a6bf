//! The profile that ops carry as annotations, as tokens on each channel.

use super::graph::Graph;
use crate::ir::contract::{Firing, Side};
use crate::netlist::{ChannelId, Netlist};
use crate::timing::Annotations;

/// Channels that are new since the run take their block's count. Nothing if a branch or a merge has none.
pub(crate) fn annotated_tokens(netlist: &Netlist<'_>, graph: &Graph) -> Option<Vec<u64>> {
    netlist.module().ops().find(|op| op.attr(Annotations::PROFILE).is_some())?;
    let mut blocks = vec![None; graph.edges.len()];
    for channel in netlist.graph().edge_indices() {
        let (block, (producer, consumer)) =
            (&mut blocks[graph.edges[channel.index()].block], netlist.ends(channel));
        for (node, side) in [(producer, Side::Result), (consumer, Side::Operand)] {
            let key = format!("{}.transfers", netlist.port_name(channel, side));
            *block = (*block).max(netlist.op(node).and_then(|op| Annotations::profiled(op, &key)));
        }
    }
    let tokens = |edge: usize| blocks[graph.edges[edge].block];
    let branches = graph.steps.iter().filter(|step| step.lane.firing == Firing::Branch);
    let mut decisions =
        branches.flat_map(|step| step.outputs()).chain(graph.steps.iter().flat_map(|step| step.choices()));
    let channels = netlist.graph().edge_indices().map(ChannelId::index);
    decisions
        .all(|edge| tokens(edge).is_some())
        .then(|| channels.map(|edge| tokens(edge).unwrap_or(0)).collect())
}
