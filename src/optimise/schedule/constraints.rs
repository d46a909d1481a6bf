//! What must come before what.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use foldhash::HashSet;
use indexmap::IndexMap;

use super::distances::{Map, Route};
use super::speeds::{Speed, Speeds};
use crate::frontend::cfg::{ArrayId, BlockId};
use crate::optimise::analysis::Flow;
use crate::optimise::program::{Id, Kind, Program};

/// Something that happens in one cycle of a block.
pub struct Event {
    pub what: What,
    pub block: BlockId,
    /// The ways to build it, quickest first.
    pub speeds: Vec<Speed>,
    /// What it waits for.
    pub waits: Vec<Wait>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum What {
    Node(Id),
    /// The first cycle in which a parameter's register is right.
    Param(Id),
    /// The earliest that the edge of this number can be taken.
    Edge(usize),
    /// The results are offered.
    Finish,
}

#[derive(Clone, Copy)]
pub struct Wait {
    pub on: usize,
    pub route: Route,
    pub need: Need,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// The other's value, which within one run of a block may come straight from its logic.
    Value,
    /// The same, from a sum whose low bits are of use before its high ones.
    Sum,
    /// The same, to be written to a parameter as the edge of this number is taken.
    Argument(usize),
    /// The other's value, from a register.
    Held,
    /// Only to start so many cycles after the other.
    Gap(i32),
}

pub struct Constraints<'a> {
    pub flow: &'a Flow,
    pub map: Rc<Map>,
    /// Nodes, each after its operands; then edges; then the finish.
    pub events: Vec<Event>,
    pub overhead: u32,
    program: &'a Program,
    numbers: SecondaryMap<Id, Option<usize>>,
}

/// For each block that touches an array, its loads and its stores.
type Accesses = IndexMap<BlockId, [Vec<Id>; 2]>;

impl<'a> Constraints<'a> {
    pub fn new(program: &'a Program, flow: &'a Flow, speeds: &Speeds) -> Self {
        let (map, overhead) = (Rc::new(Map::new(program, flow)), speeds.overhead);
        let mut this =
            Self { flow, map, events: Vec::new(), overhead, program, numbers: SecondaryMap::new() };
        let mut arrays = IndexMap::<ArrayId, Accesses>::new();
        for &block in flow.blocks() {
            for &id in &program[block].accesses {
                let array = arrays.entry(program.kind(id).array().expect("it is an access")).or_default();
                array.entry(block).or_default()[usize::from(program.kind(id).is_store())].push(id);
            }
        }
        this.add_nodes(speeds, &arrays);
        this.add_edges(speeds);
        let finish = this.add(What::Finish, program.exit, vec![Speed::default()]);
        program.results.iter().for_each(|&result| this.read(finish, program.exit, result, Need::Held));
        arrays.values().for_each(|accesses| this.share(accesses, finish));
        for order in program
            .orders
            .iter()
            .flatten()
            .filter(|order| this.numbers[order.after].is_some())
            .collect::<Vec<_>>()
        {
            let route = if order.laps == 0 {
                Some(Route::Same)
            } else {
                this.laps(flow.earliest(order.after), order.laps)
            };
            this.follow(order.before, order.after, route);
        }
        this.slow_down_dividers();
        this
    }

    /// The least budget for logic in one cycle that every event can meet.
    pub fn least_budget(&self) -> u32 {
        let least = |event: &Event| event.speeds.iter().map(|speed| speed.longest).min();
        self.events.iter().filter_map(least).max().unwrap_or(0).max(1)
    }

    fn add(&mut self, what: What, block: BlockId, speeds: Vec<Speed>) -> usize {
        self.events.push(Event { what, block, speeds, waits: Vec::new() });
        self.events.len() - 1
    }

    fn add_nodes(&mut self, speeds: &Speeds, arrays: &IndexMap<ArrayId, Accesses>) {
        let (program, homes) = (self.program, self.flow.homes(self.program));
        let measured = speeds.measured(program, &self.flow.nodes);
        for &id in &self.flow.nodes {
            let (kind, Some(block)) = (program.kind(id), homes[id]) else { continue };
            let on_port =
                |array| arrays[&array].values().map(|sides| sides[usize::from(kind.is_store())].len()).sum();
            let event = match kind {
                _ if kind.is_wiring() => continue,
                _ if measured.contains_key(&id) => self.add(What::Node(id), block, vec![measured[&id]]),
                Kind::Param => self.add(What::Param(id), block, Vec::new()),
                _ => self.add(What::Node(id), block, speeds.of(program, id, kind.array().map_or(0, on_port))),
            };
            self.numbers[id] = Some(event);
            for &operand in &program[id].operands {
                let is_in_line =
                    matches!(program.kind(operand), Kind::Add | Kind::Sub | Kind::Slice { from: ..=0, .. });
                let is_sum = matches!(program.kind(program.source(operand)), Kind::Add | Kind::Sub);
                self.read(event, block, operand, if is_in_line && is_sum { Need::Sum } else { Need::Value });
            }
        }
    }

    fn add_edges(&mut self, speeds: &Speeds) {
        let program = self.program;
        for (number, &(block, position)) in self.map.clone().edges.iter().enumerate() {
            let (edge, event) = (
                program.edge((block, position)),
                self.add(What::Edge(number), block, vec![Speed::plain(speeds.control())]),
            );
            self.read(event, block, edge.condition, Need::Value);
            // No block starts twice in one cycle.
            self.events[event].waits.push(Wait {
                on: event,
                route: Route::Path(block, block),
                need: Need::Gap(1),
            });
            for (&param, &argument) in program[edge.to]
                .params
                .iter()
                .zip(&edge.arguments)
                .filter(|(param, argument)| param != argument)
            {
                self.read(self.number(param), block, argument, Need::Argument(number));
            }
        }
        for &block in self.flow.blocks() {
            for (position, &param) in program[block].params.iter().enumerate() {
                let given =
                    self.flow.incoming(block).iter().map(|&edge| program.edge(edge).arguments[position]);
                // A constant is a synchronous set or reset, which costs no logic.
                let values: HashSet<_> =
                    given.filter(|&id| id != param && self.numbers[program.source(id)].is_some()).collect();
                let event = self.number(param);
                self.events[event].speeds.push(Speed::plain(speeds.choice(values.len())));
            }
        }
    }

    fn number(&self, id: Id) -> usize {
        self.numbers[id].expect("a live parameter or access has an event")
    }

    fn read(&mut self, event: usize, block: BlockId, value: Id, need: Need) {
        if let Some(on) = self.numbers[self.program.source(value)] {
            let home = self.events[on].block;
            let route = if home == block { Route::Same } else { Route::Path(home, block) };
            self.events[event].waits.push(Wait { on, route, need });
        }
    }

    fn laps(&self, block: BlockId, laps: u32) -> Option<Route> {
        Some(Route::Laps(self.map.number((block, self.program.self_edge(block)?)), laps))
    }

    fn follow(&mut self, before: Id, after: Id, route: Option<Route>) {
        let (on, event) = (self.number(before), self.number(after));
        self.events[event].waits.extend(route.map(|route| Wait { on, route, need: Need::Gap(1) }));
    }

    /// Each port serves its accesses in program order. Between blocks, loads and stores keep their order too.
    fn share(&mut self, accesses: &Accesses, finish: usize) {
        for (&block, sides) in accesses {
            for side in sides {
                let (Some(&first), Some(&last)) = (side.first(), side.last()) else { continue };
                side.windows(2).for_each(|pair| self.follow(pair[0], pair[1], Some(Route::Same)));
                self.follow(last, first, self.laps(block, 1));
                for (&next, first) in accesses
                    .iter()
                    .flat_map(|(next, sides)| sides.iter().map(move |side| (next, side.first())))
                {
                    first
                        .into_iter()
                        .for_each(|&first| self.follow(last, first, Some(Route::Path(block, next))));
                }
                let exit = self.program.exit;
                let route = if block == exit { Route::Same } else { Route::Path(block, exit) };
                let wait = Wait { on: self.number(last), route, need: Need::Gap(1) };
                self.events[finish].waits.push(wait);
            }
        }
    }

    /// Spaces out divisions that are rare enough for that to cost little, so that a serial divider can do them.
    fn slow_down_dividers(&mut self) {
        let busiest = self.flow.blocks().iter().map(|&block| self.flow.runs(block)).fold(0.0, f64::max);
        for (on, event) in self.events.iter_mut().enumerate() {
            let (What::Node(id), block) = (event.what, event.block) else { continue };
            let latency = event.speeds[0].latency;
            let is_rare = self.program.self_edge(block).is_none()
                && self.flow.runs(block) * f64::from(latency) <= busiest;
            if matches!(self.program.kind(id), Kind::Divide { .. }) && is_rare {
                event.waits.push(Wait { on, route: Route::Path(block, block), need: Need::Gap(latency) });
            }
        }
    }
}
