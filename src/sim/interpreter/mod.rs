//! The reference meaning of the IR. It steps in cycles, and agrees with the RTL cycle for cycle.

mod machine;
mod solo;

pub(super) use machine::Machine;
pub use solo::Solo;

use super::bench::patience;
use super::{Call, Deadlock, Ending, Meter, Outcome, Settings, Values};
use crate::diagnostic::Result;
use crate::ir::contract::{Memory, Side};
use crate::ir::{Bits, Func};
use crate::netlist::{Netlist, NodeId};

/// Runs these calls one after the other.
pub fn run(netlist: &Netlist<'_>, calls: &[Call], settings: Settings) -> Result<Outcome> {
    measure(netlist, calls, settings, &mut Meter::at_limit(netlist, settings))
}

/// The same, under a meter.
pub fn measure(
    netlist: &Netlist<'_>,
    calls: &[Call],
    settings: Settings,
    meter: &mut Meter,
) -> Result<Outcome> {
    let (mut machine, mut row) = (Machine::new(netlist)?, vec![[0; 4]; meter.words()]);
    let taps = machine.taps(netlist);
    let outcome = watch(&mut machine, netlist, calls, settings, |cycle, machine| {
        if cycle >= meter.first_cycle() {
            machine.sample(&taps, row.as_flattened_mut());
            meter.record(cycle, &row);
        } else if cycle + 1 == meter.first_cycle() {
            machine.memories.iter_mut().for_each(|memory| memory.used = 0);
        }
    });
    Ok(Outcome { lately: meter.lately(), ..outcome })
}

/// Shows the machine to `observe` at each edge: its memories have taken the edge, and its wires have not.
pub(super) fn watch(
    machine: &mut Machine,
    netlist: &Netlist<'_>,
    calls: &[Call],
    settings: Settings,
    mut observe: impl FnMut(u64, &mut Machine),
) -> Outcome {
    let (mut bench, patience) = (Bench::new(netlist), patience(netlist));
    let free = netlist.free_running();
    let mut watched: Vec<_> = (0..free.len()).filter(|&channel| !free[channel]).collect();
    let mut outcome =
        Outcome { ending: Ending::Finished, cycles: 0, outputs: Vec::new(), settings, lately: Vec::new() };
    let (mut calls, mut quiet) = (calls.iter(), 0);
    let Some(mut call) = calls.next() else { return outcome };
    bench.begin(machine, call, settings);
    for cycle in 0..=settings.max_cycles {
        machine.settle();
        // A channel that moved in one cycle often moves in the next, so it is asked first.
        let moved = watched
            .iter()
            .position(|&channel| machine.wires[channel].ready && machine.wires[channel].token.is_some());
        if let Some(position) = moved {
            watched.swap(position / 2, position);
            outcome.cycles = cycle;
        }
        quiet = if moved.is_some() || bench.is_holding_back(machine) { 0 } else { quiet + 1 };
        if quiet > patience {
            let channels = machine.wires.iter().map(|wire| (wire.token.is_some(), wire.ready)).collect();
            let missing = (0..bench.taken.len()).filter(|&result| bench.taken[result].is_none()).collect();
            return Outcome { ending: Ending::Deadlock(Deadlock { channels, missing }), ..outcome };
        }
        machine.clock();
        observe(cycle, machine);
        bench.clock(machine, call, settings, cycle);
        if bench.taken.iter().all(Option::is_some)
            && (calls.len() == 0 || bench.progress.iter().all(|&step| step == Progress::Taken))
        {
            outcome.outputs.push(bench.outputs(machine));
            let Some(next) = calls.next() else { return Outcome { cycles: cycle, ..outcome } };
            call = next;
            bench.begin(machine, call, settings);
        }
    }
    Outcome { ending: Ending::Timeout, cycles: settings.max_cycles, ..outcome }
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Offered,
    Taken,
}

/// The world outside the top function.
struct Bench<'m> {
    func: &'m Func,
    /// The position and the node of each memory argument.
    memories: Vec<(usize, NodeId)>,
    /// The position of each other argument, its wire, and how far it has come.
    arguments: Vec<usize>,
    argument_wires: Vec<u32>,
    progress: Vec<Progress>,
    result_wires: Vec<u32>,
    taken: Vec<Option<Bits>>,
}

impl<'m> Bench<'m> {
    fn new(netlist: &Netlist<'m>) -> Self {
        let (module, (arguments, results)) = (netlist.module(), netlist.ports(0));
        let func = module.func(netlist.top());
        let is_memory =
            |&(position, _): &(usize, NodeId)| !module.ty(func.arguments()[position].value).is_handshake();
        let (memories, channels): (Vec<_>, Vec<_>) = arguments.enumerate().partition(is_memory);
        Self {
            func,
            memories,
            arguments: channels.iter().map(|&(position, _)| position).collect(),
            argument_wires: channels
                .iter()
                .map(|&(_, node)| netlist.pins(node, Side::Result)[0].index() as u32)
                .collect(),
            progress: Vec::new(),
            result_wires: results.map(|node| netlist.pins(node, Side::Operand)[0].index() as u32).collect(),
            taken: Vec::new(),
        }
    }

    fn begin(&mut self, machine: &mut Machine, call: &Call, settings: Settings) {
        for &(position, node) in &self.memories {
            *machine.memory(node) = Memory {
                words: call.arguments[position].clone(),
                write_first: settings.stall.is_none(),
                used: 0,
            };
        }
        self.progress = vec![Progress::Waiting; self.arguments.len()];
        self.taken = vec![None; self.result_wires.len()];
    }

    /// Whether the bench itself has something yet to do.
    fn is_holding_back(&self, machine: &mut Machine) -> bool {
        let io = machine.io(&self.result_wires, &[]);
        self.progress.contains(&Progress::Waiting)
            || self.taken.iter().enumerate().any(|(result, taken)| taken.is_none() && io.valid(result))
    }

    fn clock(&mut self, machine: &mut Machine, call: &Call, settings: Settings, cycle: u64) {
        let mut io = machine.io(&self.result_wires, &self.argument_wires);
        // An argument may be wired straight to a result, so everything is read before anything is driven.
        for (port, progress) in self.progress.iter_mut().enumerate() {
            *progress = match *progress {
                Progress::Waiting if settings.acts(cycle, self.arguments[port]) => Progress::Offered,
                Progress::Offered if io.sent(port) => Progress::Taken,
                unchanged => unchanged,
            };
        }
        for (result, taken) in self.taken.iter_mut().enumerate() {
            *taken = taken.take().or_else(|| io.taken(result).cloned());
            io.accept(result, taken.is_none() && settings.acts(cycle, call.arguments.len() + result));
        }
        for (port, &progress) in self.progress.iter().enumerate() {
            io.offer(
                port,
                (progress == Progress::Offered)
                    .then(|| call.arguments[self.arguments[port]].first().cloned().unwrap_or_default()),
            );
        }
    }

    fn outputs(&self, machine: &mut Machine) -> Values {
        let mut values = Values::none(self.func);
        self.memories.iter().for_each(|&(position, node)| {
            values.arguments[position] = Some(machine.memory(node).words.clone())
        });
        for ((words, taken), result) in values.results.iter_mut().zip(&self.taken).zip(&self.func.results) {
            *words = taken.clone().filter(|_| result.ty.width() > 0).map(|word| vec![word]);
        }
        values
    }
}
