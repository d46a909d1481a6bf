use fixedbitset::FixedBitSet;
use foldhash::HashSet;
use petgraph::algo::kosaraju_scc;

use super::Pass;
use crate::diagnostic::Result;
use crate::dialect::buffer::Cuts;
use crate::ir::Module;
use crate::ir::contract::Signal;
use crate::netlist::{Netlist, SignalGraph, SignalId};

/// Leaves no combinational loop, and adds nothing to IR that has none.
pub const CUT_LOOPS: Pass = Pass {
    name: "cut-loops",
    description: "Put a buffer on every combinational loop, through valid or through ready",
    needs_names: true,
    run: |module, _| find_cuts(module)?.insert(module),
};

fn find_cuts(module: &Module) -> Result<Cuts> {
    let roots = module.roots();
    if roots.is_empty() {
        return Ok(Default::default());
    }
    let netlist = Netlist::lower(module, &roots)?;
    let signals = SignalGraph::new(&netlist);
    let removed = FixedBitSet::with_capacity(signals.graph().node_count());
    let mut search = Search { netlist: &netlist, signals: &signals, removed, cuts: Cuts::default() };
    if signals.order().is_err() {
        search.after_merges();
        while search.anywhere()? {}
    }
    Ok(search.cuts)
}

struct Search<'a> {
    netlist: &'a Netlist<'a>,
    signals: &'a SignalGraph<'a, 'a>,
    removed: FixedBitSet,
    cuts: Cuts,
}

impl Search<'_> {
    /// With a slot after each merge, one iteration can always finish without the next one starting. A cut in the
    /// middle of a loop's body would leave two iterations waiting for each other.
    fn after_merges(&mut self) {
        let mut merged = HashSet::default();
        for (_, op) in self.netlist.units() {
            let merges = (op.kind().lanes)(op).into_iter().filter(|lane| lane.choices().len() > 1);
            merged.extend(merges.filter_map(|lane| Some(op.result(*lane.results.first()? as usize))));
        }
        for id in kosaraju_scc(self.signals.graph()).into_iter().filter(|ring| ring.len() > 1).flatten() {
            let Some((channel, _)) = self.signals.signal(id) else { continue };
            if merged.contains(&self.netlist.graph()[channel].value) && self.may_cut(id) {
                self.cut(id);
            }
        }
    }

    /// Cuts loops that pass no merge. Returns whether it found any.
    fn anywhere(&mut self) -> Result<bool> {
        let is_ready = |&id: &SignalId| matches!(self.signals.signal(id), Some((_, Signal::Ready)));
        let mut chosen = Vec::new();
        self.signals.search(&mut self.removed.clone(), |ring| {
            // A skid slot costs no cycle, so it is the choice wherever a loop runs through ready.
            let through_ready = ring.iter().any(is_ready);
            let position = ring.iter().position(|id| is_ready(id) == through_ready && self.may_cut(*id));
            let refusal = || self.signals.loop_error(ring).note("no channel on it may take a buffer");
            position.ok_or_else(refusal).inspect(|&position| chosen.push(ring[position]))
        })?;
        chosen.iter().for_each(|&id| self.cut(id));
        Ok(!chosen.is_empty())
    }

    fn may_cut(&self, id: SignalId) -> bool {
        self.signals.signal(id).is_some_and(|(channel, _)| {
            let into = self.netlist.graph()[channel].into;
            self.netlist.module().op(into.op).takes_buffer(into.operand as usize)
        })
    }

    fn cut(&mut self, id: SignalId) {
        let Some((channel, signal)) = self.signals.signal(id) else { return };
        let is_ready = signal == Signal::Ready;
        let severed = Signal::ALL.into_iter().filter(|&other| (other == Signal::Ready) == is_ready);
        self.removed.extend(severed.map(|signal| SignalGraph::id(channel, signal).index()));
        let places = if is_ready { &mut self.cuts.skids } else { &mut self.cuts.registers };
        places.insert(self.netlist.graph()[channel].into);
    }
}
