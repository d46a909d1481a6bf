use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::Pass;
use crate::diagnostic::Result;
use crate::dialect::buffer::{Buffer, BufferOp};
use crate::ir::contract::Signal;
use crate::ir::{Module, Use};
use crate::netlist::{Netlist, SignalGraph, SignalId};

/// Leaves no combinational loop, and adds nothing to IR that has none.
pub const CUT_LOOPS: Pass = Pass {
    name: "cut-loops",
    description: "Put a buffer on every combinational loop, through valid or through ready",
    needs_names: true,
    run: cut_loops,
};

fn cut_loops(module: &mut Module) -> Result<()> {
    let [registers, skids] = find_cuts(module)?;
    // Where a channel gets both, the skid slot comes second.
    for (cuts, buffer, suffix) in [(registers, Buffer::REGISTER, "reg"), (skids, Buffer::SKID, "skid")] {
        for at in cuts {
            module.insert_before::<BufferOp>(at, suffix, buffer.attrs())?;
        }
    }
    Ok(())
}

/// The operands that need a register, and those that need a skid slot.
fn find_cuts(module: &Module) -> Result<[BTreeSet<Use>; 2]> {
    let roots = module.roots();
    if roots.is_empty() {
        return Ok(Default::default());
    }
    let netlist = Netlist::lower(module, &roots)?;
    let signals = SignalGraph::new(&netlist);
    let is_ready = |id| matches!(signals.signal(id), Some((_, Signal::Ready)));
    let mut removed = FixedBitSet::with_capacity(signals.graph().node_count());
    let (mut registers, mut skids) = (BTreeSet::new(), BTreeSet::new());
    loop {
        let mut cut_channels = Vec::new();
        signals.search(&mut removed, |ring| {
            // A skid slot costs no cycle, so it is the choice wherever a loop runs through ready.
            let through_ready = ring.iter().any(|&id| is_ready(id));
            let place = |&id: &SignalId| {
                let (channel, _) = signals.signal(id).filter(|_| is_ready(id) == through_ready)?;
                let into = netlist.graph()[channel].into;
                module.op(into.op).takes_buffer(into.operand as usize).then_some((channel, into))
            };
            let found = ring.iter().enumerate().find_map(|(position, id)| Some((position, place(id)?)));
            let (position, (channel, into)) =
                found.ok_or_else(|| signals.loop_error(ring).note("no channel on it may take a buffer"))?;
            if through_ready { &mut skids } else { &mut registers }.insert(into);
            cut_channels.push((channel, through_ready));
            Ok(position)
        })?;
        if cut_channels.is_empty() {
            return Ok([registers, skids]);
        }
        for (channel, _) in cut_channels.into_iter().filter(|&(_, through_ready)| !through_ready) {
            removed
                .extend([Signal::Data, Signal::Valid].map(|signal| SignalGraph::id(channel, signal).index()));
        }
    }
}
