//! What each channel must have and may have: for the user's constraints, and to keep the circuit right.

use foldhash::{HashMap, HashSet};

use super::Demands;
use super::chain::{Chain, Ready};
use crate::diagnostic::Result;
use crate::dialect::buffer::Properties;
use crate::ir::contract::{Duty, Firing, Rule, ensure};
use crate::netlist::{ChannelId, Netlist};
use crate::throughput::graph::{Graph, Step};

/// No channel gets more slots of one kind.
pub(super) const MAX_SLOTS: u32 = 1024;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    /// What it has in any case.
    pub least: Chain,
    /// Whether it needs a slot in which one iteration hands a value on to the next.
    pub hands_on: bool,
    most_opaque: u32,
    most_transparent: u32,
    /// The user's delays in ns: before its buffers, after them, and without any.
    pub delays: [f32; 3],
}

impl Limits {
    const OPEN: Self = Self {
        least: Chain { latency: 0, queued: 0, bypassed: 0, ready: Ready::Passes },
        hands_on: false,
        most_opaque: MAX_SLOTS,
        most_transparent: MAX_SLOTS,
        delays: [0.0; 3],
    };

    /// The chain to start from.
    pub fn first(&self) -> Chain {
        if self.hands_on { self.least.with(Ready::Skid) } else { self.least }
    }

    pub fn allow(&self, chain: Chain) -> bool {
        chain.is_sound()
            && chain.latency >= self.least.latency
            && (chain.has_skid() || !self.least.has_skid())
            && (self.least.opaque()..=self.most_opaque).contains(&chain.opaque())
            && (self.least.transparent()..=self.most_transparent).contains(&chain.transparent())
    }

    /// The circuit would be wrong without this, so it overrides any maximum.
    fn require(&mut self, chain: Chain) {
        self.least = self.least.covering(chain);
        self.most_opaque = self.most_opaque.max(self.least.opaque());
        self.most_transparent = self.most_transparent.max(self.least.transparent());
    }

    fn freeze(&mut self) {
        (self.most_opaque, self.most_transparent) = (self.least.opaque(), self.least.transparent());
    }

    fn stated(properties: Properties) -> Rule<Self> {
        let Properties { minimum_trans, minimum_opaque: opaque, minimum_slots: slots, .. } = properties;
        let least = minimum_trans.max(opaque).max(slots);
        ensure!(
            least <= MAX_SLOTS,
            "`{}` asks for more than the limit of {MAX_SLOTS} slots",
            Properties::ATTR
        );
        let [most_transparent, most_opaque] = [properties.maximum_trans, properties.maximum_opaque]
            .map(|most| most.unwrap_or(MAX_SLOTS).min(MAX_SLOTS));
        let transparent = minimum_trans.max(slots.saturating_sub(opaque).min(most_transparent));
        let opaque = opaque.max(slots.saturating_sub(transparent));
        let ready = if transparent > 0 { Ready::Skid } else { Ready::Passes };
        let (queued, bypassed) = (opaque.saturating_sub(1), transparent.saturating_sub(1));
        Ok(Self {
            least: Chain { latency: opaque.min(1), queued, bypassed, ready },
            most_opaque,
            most_transparent,
            delays: properties.delays().map(|delay| delay as f32),
            hands_on: false,
        })
    }
}

/// The limits of every edge.
pub(super) fn find(netlist: &Netlist<'_>, graph: &Graph, demands: &Demands) -> Result<Vec<Limits>> {
    let (module, channels) = (netlist.module(), netlist.graph().raw_edges());
    let mut stated = HashMap::default();
    for op in module.ops() {
        for (operand, properties) in Properties::of(op).map_err(|cause| op.error(cause))? {
            stated.insert((op.id(), operand), Limits::stated(properties).map_err(|cause| op.error(cause))?);
        }
    }
    // Copies of a function share their buffers, so what one copy forbids, all do.
    let sensitive = graph.steps.iter().flat_map(|step| racing_edges(netlist, graph, step));
    let frozen: HashSet<_> = sensitive.filter_map(|edge| Some(channels.get(edge)?.weight.into)).collect();
    let mut all = vec![Limits::default(); graph.edges.len()];
    for (limits, into) in all.iter_mut().zip(channels.iter().map(|channel| channel.weight.into)) {
        if module.op(into.op).takes_buffer(into.operand as usize) {
            *limits = stated.get(&(into.op, into.operand)).copied().unwrap_or(Limits::OPEN);
            if frozen.contains(&into) {
                limits.freeze();
            }
            if demands.cuts.registers.contains(&into) {
                limits.require(Chain::default().delayed());
            }
            if demands.cuts.skids.contains(&into) {
                limits.require(Chain::default().with(Ready::Skid));
            }
        }
    }
    // With a slot of its own for every value that it hands on, an iteration can finish without the next one
    // starting. A cycle's register is then one slot more than the cycle has tokens, so it cannot fill up.
    for (number, edge) in graph.edges.iter().enumerate().filter(|(_, edge)| edge.is_back) {
        let header = &graph.steps[edge.to];
        let mut places = std::iter::once(number).chain(header.outputs().take(1));
        if let Some(place) = places.find(|&place| {
            header.lane.before.slots == 0 && all[place].allow(all[place].least.with(Ready::Skid))
        }) {
            all[place].hands_on = true;
        }
    }
    Ok(all)
}

/// The edges before a step on which a delay could change what the circuit computes.
fn racing_edges(netlist: &Netlist<'_>, graph: &Graph, step: &Step) -> Vec<usize> {
    let width = |edge: usize| {
        if edge < netlist.graph().edge_count() { netlist.ty(ChannelId::new(edge)).width() } else { 0 }
    };
    let producer = |edge: usize| &graph.steps[graph.edges[edge].from];
    let is_forward = |&edge: &usize| !graph.edges[edge].is_back;
    let carries_control_on = |edge: usize| {
        let firing = graph.steps[graph.edges[edge].to].lane.firing;
        width(edge) == 0 && matches!(firing, Firing::Branch | Firing::Merge)
    };
    if step.lane.duty == Some(Duty::Count) {
        // A count must not fall behind the control token, from the fork where the two part.
        let upstream = |&edge: &usize| {
            let from = producer(edge);
            let is_on_its_way = from.lane.operands.len() == 1 && !from.outputs().any(carries_control_on);
            from.inputs().find(|edge| is_on_its_way && is_forward(edge))
        };
        return std::iter::successors(step.inputs().next(), upstream).collect();
    } else if step.lane.firing != Firing::Merge
        || !step.inputs().all(|edge| width(edge) > 0 && is_forward(&edge))
    {
        return Vec::new();
    }
    // There is one control token, but there may be many of data, and a merge would let one arm overtake the other.
    let (mut arms, mut waiting) = (HashSet::default(), step.inputs().collect::<Vec<_>>());
    while let Some(edge) = waiting.pop() {
        let from = producer(edge);
        if arms.insert(edge) && from.lane.firing != Firing::Branch && from.lane.choices().is_empty() {
            waiting.extend(from.inputs().filter(is_forward));
        }
    }
    // Arms that start at no branch are not in step with each other in the first place.
    let is_branched = arms.iter().any(|&edge| producer(edge).lane.firing == Firing::Branch);
    arms.into_iter().filter(|_| is_branched).collect()
}
