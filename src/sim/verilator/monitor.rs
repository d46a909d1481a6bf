//! `--check-protocol`: the protocol checker on every channel of a design.

use std::io::Write;

use askama::Template;

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::netlist::{ChannelId, Netlist};
use crate::sim::protocol::Promise;
use crate::verilog::Rtl;

pub(super) const CHECKER_FILE: &str = "handloom__protocol.sv";
/// Starts the report of a channel's first fault: its cycle, the channel, and whether the data changed.
const MARK: &str = "handloom__protocol: ";

struct Watch {
    channel: usize,
    path: String,
    /// 0 where the data may change.
    width: u32,
    holds_valid: bool,
}

#[derive(Template)]
#[template(path = "sim/monitor.sv")]
struct View {
    watches: Vec<Watch>,
}

/// Items for the bench's module.
pub(super) fn render(rtl: &Rtl<'_>) -> askama::Result<String> {
    let netlist = rtl.netlist();
    let channels = netlist.graph().edge_indices().zip(Promise::of_channels(netlist));
    let watches =
        channels.filter(|&(channel, _)| netlist.ty(channel).is_handshake()).map(|(channel, promise)| Watch {
            channel: channel.index(),
            path: rtl.names().path(netlist, channel),
            width: if promise.data { netlist.ty(channel).width() } else { 0 },
            holds_valid: promise.valid,
        });
    View { watches: watches.collect() }.render()
}

/// Passes on what the user's RTL printed, and fails if the checkers printed anything.
pub(super) fn judge(netlist: &Netlist<'_>, said: &str) -> Result<()> {
    let mut faults = Vec::new();
    for line in said.split_inclusive('\n') {
        let (text, report) = line.split_once(MARK).unwrap_or((line, ""));
        std::io::stderr().write_all(text.as_bytes()).ok();
        let numbers: Vec<usize> = report.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        faults
            .extend(<[_; 3]>::try_from(numbers).ok().filter(|fault| fault[1] < netlist.graph().edge_count()));
    }
    // A fault spreads, so those that begin in the first cycle are shown, and of them those that nothing passed on.
    let first = faults.iter().map(|fault| fault[0]).min();
    faults.retain(|fault| Some(fault[0]) == first);
    faults.sort_unstable();
    let ends = |fault: &[usize; 3]| netlist.ends(ChannelId::new(fault[1]));
    let misled: foldhash::HashSet<_> = faults.iter().map(|fault| ends(fault).1).collect();
    if faults.iter().any(|fault| !misled.contains(&ends(fault).0)) {
        faults.retain(|fault| !misled.contains(&ends(fault).0));
    }
    Error::check(faults.iter().map(|fault @ &[cycle, _, changed]| {
        let (producer, consumer) = ends(fault);
        let deed = if changed == 1 { "changed" } else { "withdrew" };
        let cause = format!("{deed} a token in cycle {cycle}, before {} took it", netlist.describe(consumer));
        let message = format!("{} {cause}", netlist.describe(producer));
        let error = match netlist.op(producer) {
            Some(op) => netlist.module().error_at(op.location(), message),
            None => Diagnostic::new(message),
        };
        error.note("a token must stay on offer, unchanged, until it is taken")
    }))
}
