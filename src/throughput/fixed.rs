//! The loops of a statically scheduled circuit. Nothing there can stall, so their heads simply state their pace.

use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::IndexSet;
use petgraph::visit::DfsPostOrder;

use super::{Interval, Limit, LoopOutline, LoopPace, Outline, Pace};
use crate::dialect::sync::{EnterOp, RunOp};
use crate::ir::contract::Side;
use crate::ir::{Attr, Op};
use crate::netlist::{Netlist, NodeId};

/// Adds these loops to an outline of the others.
pub(super) fn outline(netlist: &Netlist<'_>, outline: &mut Outline) {
    let mut heads: Vec<_> = netlist
        .units()
        .filter_map(|(node, op)| {
            Some((node, op, EnterOp::entries(op)?, op.attr(EnterOp::BLOCKS)?.as_counts()?))
        })
        .collect();
    heads.sort_by_key(|(.., blocks)| Reverse(blocks.len()));
    let mut loop_of_block = HashMap::<_, usize>::default();
    let block_of = |node, op: Op<'_>| (netlist.scope_of(node), op.block());
    for (header, op, entries, blocks) in heads {
        let parent = loop_of_block.get(&block_of(header, op)).copied();
        let depth = parent.map_or(1, |parent| outline.loops[parent].depth + 1);
        let edges = netlist.pins(header, Side::Operand).iter().enumerate();
        let heads = vec![edges.map(|(at, &channel)| (channel, at >= entries)).collect()];
        let scope = netlist.scope_of(header);
        loop_of_block.extend(blocks.into_iter().map(|block| ((scope, Some(block)), outline.loops.len())));
        outline.loops.push(LoopOutline { header, parent, depth, heads });
    }
    for (node, op) in netlist.units() {
        loop_of_block.get(&block_of(node, op)).inspect(|&&own| outline.loop_of[node.index()] = Some(own));
    }
    follow_strobes(netlist, outline);
}

/// Orders the ops as the strobe that starts a call reaches them. Wires against that order close loops.
fn follow_strobes(netlist: &Netlist<'_>, outline: &mut Outline) {
    let (mut search, mut reached) = (DfsPostOrder::empty(netlist.graph()), Vec::new());
    for (start, _) in netlist.units().filter(|(_, op)| op.is::<RunOp>()) {
        search.move_to(start);
        reached.extend(std::iter::from_fn(|| search.next(netlist.graph())));
    }
    let mut order: IndexSet<_> = reached.into_iter().rev().collect();
    for channel in netlist.graph().edge_indices().filter(|&channel| !netlist.ty(channel).is_handshake()) {
        let [from, to] = <[_; 2]>::from(netlist.ends(channel)).map(|end| order.get_index_of(&end));
        outline.is_back[channel.index()] = from >= to && to.is_some();
    }
    order.extend(&outline.order);
    outline.order = order.into_iter().collect();
}

/// Their paces, outer loops first.
pub(super) fn predict(netlist: &Netlist<'_>) -> Vec<LoopPace> {
    if !netlist.units().any(|(_, op)| EnterOp::entries(op).is_some()) {
        return Vec::new();
    }
    let nodes: HashMap<_, _> =
        netlist.units().map(|(node, op)| ((netlist.scope_of(node), op.label()), node)).collect();
    let loops = Outline::new(netlist).loops;
    let outer: foldhash::HashSet<_> = loops.iter().filter_map(|own| own.parent).collect();
    let pace = |(position, &LoopOutline { header, depth, .. }): (usize, &LoopOutline)| {
        let op = netlist.op(header).filter(|op| op.is::<EnterOp>())?;
        let [fastest, slowest] = op.attr(EnterOp::INTERVALS)?.as_counts()?.try_into().ok()?;
        let limit = limit(op, |name| nodes.get(&(netlist.scope_of(header), name.as_str()?)).copied());
        let pace = |cycles: u32| Pace {
            interval: Some(Interval::whole(cycles.into())),
            limit: if cycles > 1 {
                limit.clone().unwrap_or(Limit::Recurrence(vec![header]))
            } else {
                Limit::FullRate
            },
        };
        let (is_innermost, fastest) =
            (!outer.contains(&position), (fastest < slowest).then(|| pace(fastest)));
        Some(LoopPace { header, depth, is_innermost, slowest: pace(slowest), fastest })
    };
    loops.iter().enumerate().filter_map(pace).collect()
}

fn limit(op: Op<'_>, node: impl Fn(&Attr) -> Option<NodeId>) -> Option<Limit> {
    let Some(memory) = op.attr(EnterOp::PORT).and_then(&node) else {
        return Some(Limit::Recurrence(
            op.attr(EnterOp::RECURRENCE)?.as_array()?.iter().filter_map(node).collect(),
        ));
    };
    let loads = op.count(EnterOp::LOADS).map(|loads| Limit::ReadPort(memory, loads as usize));
    loads.or(op.count(EnterOp::STORES).map(|stores| Limit::WritePort(memory, stores as usize)))
}
