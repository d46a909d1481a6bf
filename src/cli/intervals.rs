//! What `timing` says of each loop.

use serde_json::{Value, json};

use crate::diagnostic::quoted;
use crate::netlist::{Netlist, NodeId};
use crate::throughput::{Interval, Limit, LoopPace, Pace};

/// A longer cycle is shown by the ops on it that take time.
const MAX_LISTED: usize = 16;

pub(super) fn loop_text(netlist: &Netlist<'_>, own: &LoopPace) -> String {
    let note = if own.is_innermost { "" } else { ", with each inner loop run once" };
    let mut text = format!("\nloop at {}{note}\n", netlist.describe(own.header));
    let ways = match &own.fastest {
        Some(fastest) => vec![(" on its fast way", fastest), (" on its slow way", &own.slowest)],
        None => vec![("", &own.slowest)],
    };
    for (way, pace) in ways {
        let interval = pace.interval.map_or("no steady pace".into(), |interval| {
            format!("initiation interval {}", (interval.value() * 100.0).round() / 100.0)
        });
        text += &format!("  {interval}{way}{}\n", cause(netlist, &pace.limit));
    }
    text
}

fn cause(netlist: &Netlist<'_>, limit: &Limit) -> String {
    let list = |nodes: &[NodeId]| {
        let is_slow = |node: NodeId| netlist.shape(node).latency > 0;
        let shows_all = nodes.len() <= MAX_LISTED || !nodes.iter().copied().any(is_slow);
        let shown = nodes.iter().filter(|&&node| shows_all || is_slow(node));
        let mut names: Vec<_> = shown.take(MAX_LISTED).map(|&node| quoted(netlist.name(node))).collect();
        names.extend((names.len() < nodes.len()).then(|| format!("and {} more", nodes.len() - names.len())));
        names.join(", ")
    };
    match limit {
        Limit::FullRate => String::new(),
        Limit::Recurrence(nodes) => format!(", set by the recurrence through {}", list(nodes)),
        Limit::Slots(nodes) => format!(", set by a lack of slots among {}", list(nodes)),
        Limit::ReadPort(node, loads) => {
            format!(", set by {loads} loads on the read port of {}", netlist.describe(*node))
        }
        Limit::WritePort(node, stores) => {
            format!(", set by {stores} stores on the write port of {}", netlist.describe(*node))
        }
    }
}

pub(super) fn loop_json(netlist: &Netlist<'_>, own: &LoopPace) -> Value {
    let pace = |pace: &Pace| {
        let (limit, nodes) = match &pace.limit {
            Limit::FullRate => ("none", &[][..]),
            Limit::Recurrence(nodes) => ("recurrence", &nodes[..]),
            Limit::Slots(nodes) => ("slots", &nodes[..]),
            Limit::ReadPort(node, _) => ("read_port", std::slice::from_ref(node)),
            Limit::WritePort(node, _) => ("write_port", std::slice::from_ref(node)),
        };
        let ops: Vec<_> = nodes.iter().map(|&node| netlist.name(node)).collect();
        json!({ "interval": pace.interval.map(Interval::value), "limit": limit, "ops": ops })
    };
    let mut json = pace(&own.slowest);
    json["header"] = netlist.name(own.header).into();
    json["depth"] = own.depth.into();
    json["fastest"] = own.fastest.as_ref().map(pace).into();
    json
}
