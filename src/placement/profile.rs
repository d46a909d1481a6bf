//! The profile that ops carry as annotations, as tokens on each channel.

use crate::ir::contract::Firing;
use crate::netlist::{ChannelId, Netlist};
use crate::throughput::graph::Graph;
use crate::timing::{Annotations, Count};

/// Channels that are new since the run take their block's count. Nothing if a branch or a merge has none.
pub(super) fn annotated_tokens(netlist: &Netlist<'_>, graph: &Graph) -> Option<Vec<u64>> {
    netlist.module().ops().find(|op| op.attr(Annotations::PROFILE).is_some())?;
    let mut blocks = vec![None; graph.edges.len()];
    for (channel, ports) in netlist.graph().edge_indices().zip(netlist.port_names()) {
        let block = &mut blocks[graph.edges[channel.index()].block];
        for (node, port) in <[_; 2]>::from(netlist.ends(channel)).into_iter().zip(&ports) {
            *block = (*block).max(netlist.op(node).and_then(|op| Count::Transfers(port).on(op)));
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
