//! Reducing the graph of waits to one cause.
//!
//! Most waits are consequences. The knot is the group of waits that leads to no other stuck token; the cause lies in
//! it, or on the empty way behind it.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::Cause;
use super::slots::{Cure, turns};
use super::stop::Stop;
use super::waits::{Wait, WaitId, Waits, Want};
use super::wiring::{handshakes, is_merge, operands_behind};
use crate::ir::contract::{Side, Signal};
use crate::netlist::{ChannelId, NodeId};

/// How many other ops that sent a token astray are named.
const MOST_OTHERS: usize = 3;

pub(super) enum Reason<'a> {
    /// These slots end the deadlock.
    Cured(&'a Cure),
    /// Nothing but room is lacking at this wait.
    Full(WaitId),
    /// An op gave its last token to another result, or to none. Others did too.
    Diverted(Diversion, Vec<Diversion>),
    /// An op's own state makes it wait for a token that is not on its way. This may be why it is not.
    Expects(WaitId, Option<Diversion>),
    /// The op or port at the end of the chain has no token to give.
    Spent(WaitId),
    /// The ops of the ring wait for each other's tokens.
    Empty,
}

#[derive(Clone, Copy)]
pub(super) struct Diversion {
    /// The op that waits for the token, and the op that diverted it.
    pub waiter: WaitId,
    pub at: WaitId,
    pub to: Option<ChannelId>,
    /// None if the token is still on offer there.
    pub cycle: Option<u64>,
}

pub(super) struct Finding<'a> {
    pub cause: Cause,
    pub reason: Reason<'a>,
    pub culprits: Vec<NodeId>,
    /// The op that waits for the cause itself.
    pub waiter: Option<WaitId>,
    /// From the test bench to the cause.
    pub chain: Vec<WaitId>,
    /// The position in the chain of the waiter, or of the first op on its ring.
    pub core: usize,
    /// Whether the end of the chain waits for its core.
    pub is_ring: bool,
}

impl<'a> Finding<'a> {
    pub fn new(waits: &Waits<'_>, cure: Option<&'a Cure>) -> Self {
        let Some((reason, waiter, end)) = reduce(waits, cure) else {
            let (cause, reason) = (Cause::MissingToken, Reason::Empty);
            return Self {
                cause,
                reason,
                culprits: Vec::new(),
                waiter: None,
                chain: Vec::new(),
                core: 0,
                is_ring: false,
            };
        };
        let (netlist, node) = (waits.stop.netlist, |wait: WaitId| waits.graph[wait].node);
        let mut chain = waits.path(waits.roots.iter().copied(), waiter).unwrap_or_else(|| vec![waiter]);
        // The chain may have come to the same op before, by another port.
        let is_same = |&wait: &WaitId| {
            node(wait) == node(waiter) && waits.graph.neighbors(wait).eq(waits.graph.neighbors(waiter))
        };
        let mut core = chain.iter().position(is_same).filter(|_| end != waiter).unwrap_or(chain.len() - 1);
        chain.truncate(core + 1);
        chain.extend(waits.path([waiter], end).into_iter().flatten().skip(1));
        let has_end = matches!(reason, Reason::Diverted(..) | Reason::Expects(_, Some(_)));
        let back = waits.path(waits.graph.neighbors(end), waiter).filter(|_| !has_end);
        // The way back may meet the chain before its core.
        for &wait in back.iter().flatten() {
            if let Some(position) = chain.iter().position(|&known| known == wait) {
                core = position;
                break;
            }
            chain.push(wait);
        }
        let (cause, mut culprits) = match &reason {
            Reason::Cured(cure) => (
                Cause::FullBuffer,
                cure.slots.iter().flat_map(|slots| <[_; 2]>::from(netlist.ends(slots.id))).collect(),
            ),
            Reason::Full(wait) => {
                (Cause::FullBuffer, <[_; 2]>::from(netlist.ends(waits.graph[*wait].want.channel)).into())
            }
            Reason::Expects(..) => (Cause::MissingToken, vec![node(waiter), node(end)]),
            _ => (Cause::MissingToken, vec![node(end), node(waiter)]),
        };
        culprits.dedup();
        Self { cause, reason, culprits, waiter: Some(waiter), chain, core, is_ring: back.is_some() }
    }
}

/// The reason, the wait that suffers from it, and the wait where it lies.
fn reduce<'a>(waits: &Waits<'_>, cure: Option<&'a Cure>) -> Option<(Reason<'a>, WaitId, WaitId)> {
    let knot = knot(waits);
    if let Some(cure) = cure {
        let cured = cure.slots.iter().find_map(|slots| waits.find(Want { channel: slots.id, is_room: true }));
        let wait = cured.or(knot.first().copied())?;
        return Some((Reason::Cured(cure), wait, wait));
    }
    let (mut diversions, dead_ends) = look_upstream(waits, &knot);
    // A token that went where one is wanted too was an earlier one, and was not lost.
    diversions.sort_by_key(|diversion| {
        let is_wanted =
            diversion.to.is_some_and(|channel| waits.find(Want { channel, is_room: false }).is_some());
        (is_wanted, std::cmp::Reverse(diversion.cycle.unwrap_or(u64::MAX)))
    });
    if let [first, others @ ..] = &diversions[..] {
        // Behind an idle merge, the whole program went another way, and the op that still waits is the odd one.
        let way = waits.path([first.waiter], first.at)?;
        let is_merge = |wait: &WaitId| is_merge(waits.stop.netlist, waits.graph[*wait].node);
        let reason = match waits.graph[first.waiter].awaited.state.is_some() && way[1..].iter().any(is_merge)
        {
            true => Reason::Expects(first.waiter, Some(*first)),
            false => Reason::Diverted(*first, others.iter().take(MOST_OTHERS).copied().collect()),
        };
        return Some((reason, first.waiter, first.at));
    }
    let refusal = knot
        .iter()
        .find(|&&wait| refused(waits, wait).is_some())
        .map(|&wait| (Reason::Expects(wait, None), wait, wait));
    let full = || {
        turns(waits).into_iter().find(|turn| knot.contains(turn)).map(|wait| (Reason::Full(wait), wait, wait))
    };
    let spent = || dead_ends.first().map(|&(waiter, end)| (Reason::Spent(end), waiter, end));
    let first = *knot.first()?;
    let is_ring = knot.len() > 1;
    refusal.or_else(|| if is_ring { full() } else { spent() }).or(Some((Reason::Empty, first, first)))
}

/// The waits of the first strongly connected group that holds a token and leads to no other that does.
fn knot(waits: &Waits<'_>) -> Vec<WaitId> {
    let mut leads_to_token = FixedBitSet::with_capacity(waits.graph.node_count());
    let mut knots = Vec::new();
    // A group comes after all that it leads to.
    for mut group in petgraph::algo::kosaraju_scc(&waits.graph) {
        let leads_on = group
            .iter()
            .flat_map(|&wait| waits.graph.neighbors(wait))
            .any(|next| leads_to_token[next.index()]);
        if leads_on || group.iter().any(|&wait| waits.holds_token(wait)) {
            leads_to_token.extend(group.iter().map(|wait| wait.index()));
            group.sort_by_key(|&wait| (!waits.holds_token(wait), wait));
            knots.extend((!leads_on).then_some(group));
        }
    }
    knots
        .into_iter()
        .min_by_key(|group| group[0])
        .unwrap_or_else(|| waits.roots.iter().copied().take(1).collect())
}

/// Follows the empty ways behind the knot's tokens, as far as the ops that diverted a token and those that have none.
fn look_upstream(waits: &Waits<'_>, knot: &[WaitId]) -> (Vec<Diversion>, Vec<(WaitId, WaitId)>) {
    let (mut diversions, mut dead_ends) = (Vec::new(), Vec::new());
    let mut queue = VecDeque::new();
    for &wait in knot {
        if waits.holds_token(wait) && waits.graph.neighbors(wait).next().is_some() {
            queue.extend(waits.graph.neighbors(wait).map(|next| (wait, next)));
        } else if wait == knot[0] {
            queue.push_back((wait, wait));
        }
    }
    let mut seen = FixedBitSet::with_capacity(waits.graph.node_count());
    while let Some((waiter, at)) = queue.pop_front() {
        if seen.put(at.index()) {
            continue;
        } else if let Some((to, cycle)) = diverted(waits, at) {
            diversions.push(Diversion { waiter, at, to, cycle });
        } else if waits.graph.neighbors(at).next().is_none() {
            dead_ends.push((waiter, at));
        } else if !waits.holds_token(at) {
            queue.extend(waits.graph.neighbors(at).map(|next| (waiter, next)));
        }
    }
    (diversions, dead_ends)
}

/// Where and when an op's latest token went, if not to the result that is wanted.
fn diverted(waits: &Waits<'_>, wait: WaitId) -> Option<(Option<ChannelId>, Option<u64>)> {
    let (Wait { want, node, port, awaited }, stop) = (&waits.graph[wait], &waits.stop);
    if want.is_room || operands_behind(stop.netlist, *node, Signal::Data, Some(*port)).is_empty() {
        return None;
    }
    let others = || {
        handshakes(stop.netlist, *node, Side::Result).map(|pin| pin.1).filter(|&other| other != want.channel)
    };
    if let Some(other) = others().find(|&other| stop.is_valid(other)) {
        return Some((Some(other), None));
    }
    let taken =
        awaited.operands.iter().map(|&operand| stop.past(stop.netlist.pins(*node, Side::Operand)[operand]));
    let (taken, given) = (taken.min_by_key(|past| past.tokens)?, stop.past(want.channel));
    (taken.tokens > given.tokens && taken.last_cycle > given.last_cycle)
        .then(|| (others().find(|&other| stop.past(other).last_cycle == taken.last_cycle), taken.last_cycle))
}

/// The result by which the latest token to reach a node last left a branch.
pub(super) fn last_branch(stop: &Stop<'_>, node: NodeId) -> Option<ChannelId> {
    let netlist = stop.netlist;
    let latest = |node| {
        let operands = handshakes(netlist, node, Side::Operand).map(|(_, channel)| channel);
        operands
            .max_by_key(|&channel| stop.past(channel).last_cycle)
            .filter(|&channel| stop.past(channel).tokens > 0)
    };
    let way = std::iter::successors(latest(node), |&channel| latest(netlist.ends(channel).0));
    way.take(netlist.graph().node_count()).find(|&channel| {
        let producer = netlist.ends(channel).0;
        netlist.pins(producer, Side::Result).len() > 1
            && !operands_behind(netlist, producer, Signal::Data, None).is_empty()
    })
}

/// The operand whose token an op leaves aside, while it waits at another that it has chosen.
pub(super) fn refused(waits: &Waits<'_>, wait: WaitId) -> Option<usize> {
    let Wait { node, awaited, .. } = &waits.graph[wait];
    let waits_for_token = waits.graph.neighbors(wait).any(|next| !waits.graph[next].want.is_room);
    let mut held = waits.stop.held(*node).map(|(operand, _)| operand);
    held.find(|operand| !awaited.operands.contains(operand))
        .filter(|_| awaited.state.is_some() && waits_for_token)
}
