//! Finding out by trial whether more slots would end a deadlock, where, and how many.

use serde::Serialize;

use super::stop::Stop;
use super::waits::{WaitId, Waits};
use crate::dialect::buffer::{Buffer, BufferKind, BufferOp};
use crate::ir::contract::Side;
use crate::ir::{OpHandle, Use};
use crate::netlist::{ChannelId, Netlist};
use crate::sim::interpreter::{self, Machine};
use crate::sim::{Call, Ending, Outcome, Settings, Status, Verdict};

/// The deepest buffer that is tried.
const MOST_SLOTS: u32 = 4096;
/// How often a trial may end in another deadlock, and so name more channels.
const MOST_ROUNDS: usize = 8;
/// How many full channels are passed in search of one that may take a buffer.
const MOST_PASSED: usize = 8;
/// What one trial may cost, in channels times cycles, unless the deadlock itself took longer to reach.
const WORK: u64 = 1 << 25;
/// The trials together may cost this many times that.
const FULL_TRIALS: u64 = 8;

/// Slots to add on one channel.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Slots {
    /// The channel, named by its two ends.
    pub channel: String,
    /// How many.
    pub slots: u32,
    /// The channel in the netlist.
    #[serde(skip)]
    pub id: ChannelId,
}

pub(super) struct Cure {
    pub slots: Vec<Slots>,
    /// The cycles that the circuit ran with them, and whether it finished in that time.
    pub cycles: u64,
    pub finished: bool,
}

enum Trial {
    Runs {
        cycles: u64,
        finished: bool,
    },
    /// It stopped again, with these channels to try next.
    Stops(Vec<Use>),
}

struct Trials<'a> {
    netlist: &'a Netlist<'a>,
    calls: &'a [Call],
    settings: Settings,
    cycles_left: u64,
}

/// The fewest slots with which the circuit gives the right results and leaves no token behind in them.
pub(super) fn find(waits: &Waits<'_>, calls: &[Call], outcome: &Outcome) -> Option<Cure> {
    let netlist = waits.stop.netlist;
    let max_cycles = (WORK / netlist.graph().edge_count().max(1) as u64)
        .max(2 * outcome.cycles + 8 * u64::from(MOST_SLOTS));
    let settings = Settings { max_cycles, ..outcome.settings };
    let mut trials = Trials { netlist, calls, settings, cycles_left: FULL_TRIALS * max_cycles };
    let (mut added, mut fresh) = (Vec::new(), candidates(waits));
    let mut rounds = 0..if waits.stop.is_replayed() { MOST_ROUNDS } else { 0 };
    let mut best = loop {
        rounds.next().filter(|_| !fresh.is_empty())?;
        added.extend(fresh.into_iter().map(|at| (at, MOST_SLOTS)));
        match trials.run(&added)? {
            Trial::Runs { cycles, finished } => break (cycles, finished),
            Trial::Stops(more) => fresh = more,
        }
    };
    let mut is_enough = |added: &mut [(Use, u32)], position: usize, slots: u32| {
        let before = std::mem::replace(&mut added[position].1, slots);
        match trials.run(added) {
            Some(Trial::Runs { cycles, finished }) => best = (cycles, finished),
            _ => added[position].1 = before,
        }
        added[position].1 == slots
    };
    // Channels that need nothing go first, so that the others' numbers do not lean on them.
    (0..added.len()).rev().for_each(|position| _ = is_enough(&mut added, position, 0));
    for position in 0..added.len() {
        let mut too_few = 0u32;
        while too_few + 1 < added[position].1 {
            let slots = (2 * too_few + 1).min(too_few.midpoint(added[position].1));
            too_few = if is_enough(&mut added, position, slots) { too_few } else { slots };
        }
    }
    let named = |(at, slots): (Use, u32)| {
        let id = netlist.graph().edge_indices().find(|&channel| netlist.graph()[channel].into == at)?;
        (slots > 0).then(|| Slots {
            channel: netlist.module().channel_name(at.op, at.operand as usize),
            slots,
            id,
        })
    };
    let slots: Vec<_> = added.into_iter().filter_map(named).collect();
    (!slots.is_empty()).then_some(Cure { slots, cycles: best.0, finished: best.1 })
}

/// The waits for room that keep a token from another consumer or, with none of those, all waits for room.
pub(super) fn turns(waits: &Waits<'_>) -> Vec<WaitId> {
    let is_room = |id: &WaitId| waits.graph[*id].want.is_room;
    let for_tokens = waits.graph.node_indices().filter(|id| !is_room(id));
    let turns: Vec<_> = for_tokens.flat_map(|id| waits.graph.neighbors(id).filter(is_room)).collect();
    if turns.is_empty() { waits.graph.node_indices().filter(is_room).collect() } else { turns }
}

/// After each turn, the first channel that may take a buffer.
fn candidates(waits: &Waits<'_>) -> Vec<Use> {
    let netlist = waits.stop.netlist;
    let first_place = |turn| {
        let onwards = std::iter::successors(Some(turn), |&id| waits.graph.neighbors(id).next());
        let full = onwards.map(|id| waits.graph[id].want).take_while(|want| want.is_room).take(MOST_PASSED);
        full.map(|want| netlist.graph()[want.channel].into)
            .find(|at| netlist.module().op(at.op).takes_buffer(at.operand as usize))
    };
    turns(waits).into_iter().filter_map(first_place).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

impl Trials<'_> {
    /// Nothing if it ends wrongly, or the trials have cost too much.
    fn run(&mut self, added: &[(Use, u32)]) -> Option<Trial> {
        self.cycles_left.checked_sub(1)?;
        let mut module = self.netlist.module().clone();
        let mut buffers = Vec::new();
        for &(at, slots) in added.iter().filter(|&&(_, slots)| slots > 0) {
            let buffer = Buffer { kind: BufferKind::FifoBreakNone, slots, latency: 0 };
            buffers.push(module.insert_before::<BufferOp>(at, "trial", buffer.attrs()).ok()?.id());
        }
        let netlist = Netlist::checked(&module, self.netlist.top()).ok()?;
        let is_added = |node: &_| netlist.op(*node).is_some_and(|op| buffers.contains(&op.id()));
        let ends = |node| [Side::Operand, Side::Result].map(|side| netlist.pins(node, side)[0].index());
        // Each added buffer's channels, its tokens, and the last cycle in which one left or none was there.
        let mut levels: Vec<_> =
            netlist.graph().node_indices().filter(is_added).map(|node| (ends(node), 0, 0)).collect();
        let mut machine = Machine::new(&netlist).ok()?;
        let outcome =
            interpreter::watch(&mut machine, &netlist, self.calls, self.settings, |cycle, machine| {
                for (ends, tokens, flowed) in &mut levels {
                    let [enters, leaves] = ends.map(|end| machine.wires[end].moves());
                    *tokens += i64::from(enters) - i64::from(leaves);
                    *flowed = if leaves || *tokens == 0 { cycle } else { *flowed };
                }
                self.cycles_left = self.cycles_left.saturating_sub(1);
            });
        // Slots that only swallow tokens hide a consumer that has stopped, and cure nothing.
        let cycles = outcome.cycles;
        match &outcome.ending {
            Ending::Deadlock(deadlock) => {
                let mut more = candidates(&Waits::new(Stop::new(&netlist, deadlock.clone(), Some(machine))));
                more.retain(|at| !buffers.contains(&at.op) && added.iter().all(|(tried, _)| tried != at));
                Some(Trial::Stops(more))
            }
            Ending::Timeout => levels
                .iter()
                .all(|level| level.2 > cycles / 2)
                .then_some(Trial::Runs { cycles, finished: false }),
            Ending::Finished => {
                let is_right = Verdict::new(&netlist, self.calls, &outcome).status == Status::Pass;
                (is_right && levels.iter().all(|level| level.1 == 0))
                    .then_some(Trial::Runs { cycles, finished: true })
            }
        }
    }
}
