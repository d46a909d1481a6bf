//! The words for a finding.

use super::cause::{Diversion, Finding, Reason, last_branch, refused};
use super::waits::{WaitId, Waits};
use super::wiring::{handshakes, is_merge, operands_behind, sources};
use crate::diagnostic::quoted;
use crate::ir::contract::{Side, Signal};
use crate::netlist::{ChannelId, Netlist, NodeId};
use crate::sim::words::{MOST_NAMES, counted, list, located, port};

/// With the verdict's own line, that makes 40.
const MOST_LINES: usize = 39;
/// The most lines of one kind of clue.
const MOST_CLUES: usize = 3;

pub(super) fn lines(waits: &Waits<'_>, finding: &Finding<'_>) -> Vec<String> {
    let mut lines = cause(waits, finding);
    let Finding { chain, core, is_ring, .. } = finding;
    let Some(&root) = chain.first() else { return lines };
    if !waits.stop.is_replayed() {
        lines.push(
            "the interpreter cannot replay this run, so only the last state of the wires is known".into(),
        );
    }
    let (netlist, want) = (waits.stop.netlist, waits.graph[root].want);
    let (producer, consumer) = netlist.ends(want.channel);
    lines.push(match want.is_room {
        true => format!("{} is never taken; each op waits for the next:", netlist.describe(producer)),
        false => format!("{} never came; each op waits for the next:", netlist.describe(consumer)),
    });
    let next = |position: usize| chain.get(position + 1).or(is_ring.then(|| &chain[*core])).copied();
    let [lead, mut heart] = [0..*core, *core..chain.len()].map(|part| {
        let is_end = |position| !is_ring && (position == *core || position + 1 == chain.len());
        steps(waits, part.map(|position| (chain[position], next(position), is_end(position))))
    });
    if *is_ring {
        heart.push(format!("and so back to {}", quoted(netlist.name(waits.graph[chain[*core]].node))));
    }
    let room = MOST_LINES - lines.len();
    let heart = shorten(heart, room - lead.len().min(5));
    lines.extend(shorten(lead, (room - heart.len()).min(7)).into_iter().map(|line| format!("    {line}")));
    lines.extend(heart.into_iter().map(|line| format!("  > {line}")));
    lines
}

/// Leaves out the middle.
fn shorten(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        let (kept, left_out) = (most / 2, lines.len() + 1 - most);
        lines.splice(kept..kept + left_out, [format!("... {left_out} more steps ...")]);
    }
    lines
}

fn cause(waits: &Waits<'_>, finding: &Finding<'_>) -> Vec<String> {
    let netlist = waits.stop.netlist;
    let Some(&culprit) = finding.culprits.first() else {
        return vec!["cause: the function has nothing to wait for".into()];
    };
    let (mut lines, op) = (Vec::new(), located(netlist, culprit));
    match &finding.reason {
        Reason::Cured(cure) => {
            lines.push(
                "cause: a full buffer. A token cannot move on, and the room for it waits for that token"
                    .into(),
            );
            for slots in cure.slots.iter().take(MOST_NAMES) {
                let (count, name) = (counted(slots.slots.into(), "slot"), quoted(&slots.channel));
                lines.push(format!("fix: add {count} on the channel {name}, {}", between(netlist, slots.id)));
            }
            lines.extend((cure.slots.len() > MOST_NAMES).then(|| "fix: --json lists more channels".into()));
            let outcome = if cure.finished { "finishes in" } else { "is still running after" };
            lines.push(format!(
                "tried in the interpreter: with a FIFO_BREAK_NONE there, it {outcome} {} cycles",
                cure.cycles
            ));
        }
        Reason::Full(wait) => {
            let channel = waits.graph[*wait].want.channel;
            lines.push(format!(
                "cause: a full buffer. There is no room on the channel {}",
                between(netlist, channel)
            ));
            lines.push(match waits.stop.is_replayed() {
                true => "more slots there did not let it finish, so look on the ring for a token too many or too few".into(),
                false => "a slot there may help".into(),
            });
        }
        Reason::Diverted(first, others) => {
            lines.push(format!("cause: a missing token. {}", diversion(waits, first)));
            lines.extend(steering(netlist, culprit));
            if waits.graph[first.waiter].node != culprit {
                lines.push(expectation(waits, first.waiter, "waits for that token"));
            }
            lines.extend(others.iter().map(|other| format!("less likely: {}", diversion(waits, other))));
        }
        Reason::Expects(wait, why) => {
            lines.push(format!(
                "cause: a missing token. {}",
                expectation(waits, *wait, "waits for a token that is not on its way")
            ));
            lines.extend(why.iter().map(|why| format!("none can come: {}", diversion(waits, why))));
        }
        Reason::Spent(wait) => {
            let state = waits.graph[*wait].awaited.state.as_deref();
            let state = state.unwrap_or(match (netlist.op(culprit), waits.graph[*wait].want.is_room) {
                (None, false) => "gives one token a call, and has given it",
                (None, true) => "takes one token a call, and is offered another",
                (Some(_), false) => "lacks nothing, and yet gives no token",
                (Some(_), true) => "lacks nothing, and yet takes no token",
            });
            lines.push(format!("cause: a missing token. {op} {state}"));
        }
        Reason::Empty => {
            lines.push(format!("cause: a missing token. {op} waits on a ring that has no token to give it"))
        }
    }
    if let Some(waiter) = finding.waiter.filter(|_| !matches!(finding.reason, Reason::Cured(_))) {
        lines.extend(clues(waits, waiter, finding));
    }
    lines
}

/// Where the waiter's own tokens come from, and the ops that changed the number of tokens earlier in the run.
fn clues(waits: &Waits<'_>, waiter: WaitId, finding: &Finding<'_>) -> Vec<String> {
    let (stop, netlist, wait) = (&waits.stop, waits.stop.netlist, &waits.graph[waiter]);
    let operands: indexmap::IndexSet<_> = wait
        .awaited
        .deciders
        .iter()
        .copied()
        .chain(stop.held(wait.node).map(|(operand, _)| operand))
        .collect();
    let operands = operands.into_iter().take(MOST_CLUES);
    let mut lines: Vec<_> = operands
        .map(|operand| provenance(netlist, netlist.pins(wait.node, Side::Operand)[operand]))
        .collect();
    for &decider in wait.awaited.deciders.iter().take(1) {
        let merge = sources(netlist, netlist.pins(wait.node, Side::Operand)[decider]).pop();
        lines.extend(merge.filter(|&merge| is_merge(netlist, merge)).and_then(|merge| {
            let side = last_branch(stop, merge)?;
            let (branch, side) = (located(netlist, netlist.ends(side).0), port(netlist, side, Side::Result));
            Some(format!("the last token of {} came by {side} of {branch}", quoted(netlist.name(merge))))
        }));
    }
    let is_drain = |channel| netlist.op(netlist.ends(channel).1).is_some_and(|op| op.results().len() == 0);
    let dropped = finding.chain[finding.core..].iter().filter_map(|&wait| {
        let node = Some(waits.graph[wait].node).filter(|node| !finding.culprits.contains(node))?;
        let drains = handshakes(netlist, node, Side::Result).filter(|&(_, channel)| is_drain(channel));
        let past = drains.map(|(_, channel)| stop.past(channel)).max_by_key(|past| past.last_cycle)?;
        let (tokens, cycle) = (counted(past.tokens, "token"), past.last_cycle?);
        steering(netlist, node).map(|_| {
            format!("on the way, {} dropped {tokens}, the last in cycle {cycle}", located(netlist, node))
        })
    });
    lines.extend(dropped.take(MOST_CLUES));
    let gave_more =
        |&node: &NodeId| match (netlist.pins(node, Side::Operand), netlist.pins(node, Side::Result)) {
            (&[operand], &[result]) if netlist.shape(node).capacity > 0 => {
                stop.past(result).tokens > stop.past(operand).tokens
            }
            _ => false,
        };
    let primed: Vec<_> = netlist.graph().node_indices().filter(gave_more).collect();
    if (1..=MOST_CLUES).contains(&primed.len()) {
        lines.push(format!("more tokens left than entered {}", list(netlist, primed.into_iter())));
    }
    lines
}

fn diversion(waits: &Waits<'_>, &Diversion { at, to, cycle, .. }: &Diversion) -> String {
    let (netlist, wait) = (waits.stop.netlist, &waits.graph[at]);
    let (op, wanted) = (located(netlist, wait.node), port(netlist, wait.want.channel, Side::Result));
    let way = to.map(|to| {
        format!("{}, to {}", port(netlist, to, Side::Result), netlist.describe(netlist.ends(to).1))
    });
    match (way, cycle) {
        (Some(way), Some(cycle)) => {
            format!("{op} sent its last token, in cycle {cycle}, by {way}, and not by {wanted}")
        }
        (Some(way), None) => format!("{op} offers its token at {way}, and not at {wanted}"),
        (None, _) => format!("{op} dropped its last token"),
    }
}

fn expectation(waits: &Waits<'_>, id: WaitId, waiting: &str) -> String {
    let (netlist, wait) = (waits.stop.netlist, &waits.graph[id]);
    let state = wait.awaited.state.as_ref().map(|state| format!("{state}, and so "));
    let aside = refused(waits, id)
        .map(|operand| port(netlist, netlist.pins(wait.node, Side::Operand)[operand], Side::Operand));
    let aside = aside.map(|port| format!("; it leaves aside the one at {port}"));
    format!(
        "{} {}{waiting}{}",
        located(netlist, wait.node),
        state.unwrap_or_default(),
        aside.unwrap_or_default()
    )
}

/// Where the operand that steers an op comes from.
pub(super) fn steering(netlist: &Netlist<'_>, node: NodeId) -> Option<String> {
    Some(provenance(
        netlist,
        netlist.pins(node, Side::Operand)[*operands_behind(netlist, node, Signal::Data, None).first()?],
    ))
}

fn provenance(netlist: &Netlist<'_>, channel: ChannelId) -> String {
    let mut way = sources(netlist, channel);
    let origin = way.pop().map(|origin| located(netlist, origin)).unwrap_or_default();
    let through = if way.is_empty() {
        String::new()
    } else {
        format!(", through {}", list(netlist, way.into_iter().rev()))
    };
    let (port, op) = (port(netlist, channel, Side::Operand), quoted(netlist.name(netlist.ends(channel).1)));
    format!("the {port} of {op} comes from {origin}{through}")
}

/// One line for each op, but one for a whole run of ops that only pass a wait on.
fn steps(waits: &Waits<'_>, chain: impl Iterator<Item = (WaitId, Option<WaitId>, bool)>) -> Vec<String> {
    let (netlist, chain) = (waits.stop.netlist, chain.collect::<Vec<_>>());
    let passes_on = |&(id, next, is_end): &(WaitId, Option<WaitId>, bool)| {
        let (wait, is_room) = (&waits.graph[id], waits.graph[id].want.is_room);
        let is_plain = if is_room {
            wait.awaited.state.is_none()
        } else {
            !waits.holds_token(id) && wait.awaited.state.is_none()
        };
        next.filter(|&next| is_plain && !is_end && waits.graph[next].want.is_room == is_room).map(|_| is_room)
    };
    let line = |run: &[(WaitId, Option<WaitId>, bool)]| {
        let names = list(netlist, run.iter().map(|step| waits.graph[step.0].node));
        match passes_on(&run[0]) {
            Some(true) => format!("full: {names}"),
            Some(false) => format!("empty: {names}"),
            None => step(waits, run[0].0, run[0].1),
        }
    };
    chain
        .chunk_by(|one, other| passes_on(one).is_some() && passes_on(one) == passes_on(other))
        .map(line)
        .collect()
}

fn step(waits: &Waits<'_>, id: WaitId, next: Option<WaitId>) -> String {
    let (netlist, wait) = (waits.stop.netlist, &waits.graph[id]);
    let held = waits.stop.held(wait.node).filter(|(operand, _)| wait.awaited.operands.contains(operand));
    let held: Vec<_> =
        held.take(MOST_NAMES).map(|(_, channel)| port(netlist, channel, Side::Operand)).collect();
    let has = wait
        .awaited
        .state
        .clone()
        .or_else(|| (!held.is_empty()).then(|| format!("has {}", held.join(" and "))));
    let wants = match next.map(|next| waits.graph[next].want) {
        Some(want) if want.is_room => {
            format!("waits for room at {}", port(netlist, want.channel, Side::Result))
        }
        Some(want) => format!("waits for a token at {}", port(netlist, want.channel, Side::Operand)),
        None if wait.want.is_room => {
            format!("takes no token at {}", port(netlist, wait.want.channel, Side::Operand))
        }
        None => format!("has no token for {}", port(netlist, wait.want.channel, Side::Result)),
    };
    format!("{} {}{wants}", located(netlist, wait.node), has.map(|has| has + ", and ").unwrap_or_default())
}

fn between(netlist: &Netlist<'_>, channel: ChannelId) -> String {
    let (producer, consumer) = netlist.ends(channel);
    format!("from {} to {}", located(netlist, producer), located(netlist, consumer))
}
