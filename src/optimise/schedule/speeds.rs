//! How long each node takes on a device, in picoseconds.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;
use smol_str::SmolStr;

use crate::dialect::sync::{ChooseOp, DivideOp, OVERLAPPED_BITS, PRODUCT_BITS, ProductOp};
use crate::frontend::cfg::{Arith, Cfg, Home};
use crate::ir::contract::{OpDef, Signal};
use crate::ir::{FuncId, Location, Module, NewOp, Registry, Type};
use crate::optimise::program::{GUARD, Id, Kind, Program};
use crate::passes::Context;
use crate::timing::{Annotations, Device, Leg};

/// One way to build a node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Speed {
    pub latency: i32,
    /// From its operands to its result or, with a latency, to its first register.
    pub before: u32,
    /// From its last register to its result.
    pub after: u32,
    /// Its longest stage.
    pub longest: u32,
    /// How much of `before` is a carry that runs up the bits. Those of two ops in a row overlap.
    pub ripple: u32,
}

impl Speed {
    pub fn plain(delay: u32) -> Self {
        Self { before: delay, longest: delay, ..Self::default() }
    }
}

pub struct Speeds<'a> {
    cfg: &'a Cfg,
    device: &'a Device,
    registry: &'a Registry,
    annotations: Option<&'a Annotations>,
    /// Float ops to ask the device about.
    samples: RefCell<(Module, FuncId)>,
    /// What a register takes of each cycle.
    pub overhead: u32,
    /// One level of look-up tables, with its wires.
    pub level: u32,
}

pub fn picoseconds(nanoseconds: f64) -> u32 {
    (nanoseconds * 1000.0).clamp(0.0, 1e6) as u32
}

/// An op that is not registered takes no time, and is refused when it is emitted.
fn data_delay(device: &Device, registry: &Registry, name: &str, width: u32, has_constant: bool) -> u32 {
    registry
        .find(name)
        .map_or(0, |kind| picoseconds(device.data_delay(registry.kind(kind), width, has_constant)))
}

impl<'a> Speeds<'a> {
    pub fn new(cfg: &'a Cfg, context: &'a Context, registry: &'a Arc<Registry>) -> Self {
        let (device, annotations) = (&*context.device, context.annotations.as_deref());
        let mut samples = Module::new(registry.clone());
        let func = samples.add_func("samples", Location::default()).expect("the module is empty");
        let port = device.port_delays();
        let overhead = picoseconds(port.launch(Signal::Data) + port.capture(Signal::Data));
        let level = data_delay(device, registry, ChooseOp::NAME, 8, false).max(1);
        Self { cfg, device, registry, annotations, samples: RefCell::new((samples, func)), overhead, level }
    }

    /// Choosing one of so many values.
    pub fn choice(&self, values: usize) -> u32 {
        if values < 2 {
            0
        } else {
            self.level * (2 * values as u32 - 1).ilog2().div_ceil(2).max(values.min(3) as u32 - 1)
        }
    }

    /// From an edge's condition to the registers that it writes.
    pub fn control(&self) -> u32 {
        self.level * 5 / 2
    }

    /// The delays that were measured on the logic of these nodes. A name that two of them would share fits neither.
    pub fn measured(&self, program: &Program, nodes: &[Id]) -> HashMap<Id, Speed> {
        let Some(annotations) = self.annotations else { return HashMap::default() };
        let mut owners = HashMap::default();
        for &id in nodes.iter().filter(|&&id| !program.kind(id).is_wiring()) {
            owners.entry(program[id].op_label().name).and_modify(|owner| *owner = None).or_insert(Some(id));
        }
        let speed = |(name, owner): (SmolStr, Option<Id>)| {
            let (entry, id) = (annotations.ops.get(&*name)?, owner?);
            let width = program[id].operands.iter().chain([&id]).map(|&id| program.width(id)).max();
            let fits =
                program.kind(id).is_pure() && !program.kind(id).is_slow() && entry.width.or(width) == width;
            Some((id, Speed::plain(picoseconds(*entry.delays.get(&Leg::DATA).filter(|_| fits)?))))
        };
        owners.into_iter().filter_map(speed).collect()
    }

    /// The ways to build a node, quickest first. `sharers` counts the accesses on its port.
    pub fn of(&self, program: &Program, id: Id, sharers: usize) -> Vec<Speed> {
        let operands = &program[id].operands;
        let width = operands.last().map_or(1, |&operand| program.width(operand));
        let is_with_constant = matches!(operands[..], [_, rhs] if program.value(rhs).is_some());
        let name = program.kind(id).sync_name();
        let delay = |name, width| data_delay(self.device, self.registry, name, width, is_with_constant);
        let carrying = |width| {
            let whole = delay(&name, width);
            Speed { ripple: whole.saturating_sub(delay(&name, OVERLAPPED_BITS)), ..Speed::plain(whole) }
        };
        vec![match program.kind(id) {
            Kind::Select => Speed::plain(delay(ChooseOp::NAME, width)),
            Kind::Product => Speed::plain(delay(ProductOp::NAME, PRODUCT_BITS)),
            Kind::Add | Kind::Sub | Kind::Less { .. } => carrying(width),
            Kind::Divide { .. } => {
                let step = delay("sync.subi", width) + self.level;
                Speed { latency: DivideOp::latency(width) as i32, ..Speed::plain(step) }
            }
            Kind::Load(array) | Kind::Store(array) => {
                let is_guarded = program.value(operands[GUARD]).is_none();
                let inside = (self.cfg[array].home != Home::Outside).then_some(self.cfg[array].words);
                let ram = inside
                    .map(|words| self.device.ram_delays(words, self.cfg[array].word.width()))
                    .unwrap_or_default();
                let request = picoseconds(ram.capture(Signal::Ready));
                let before = self.choice(sharers) + if is_guarded { self.level } else { 0 } + request;
                let after =
                    if program.kind(id).is_store() { 0 } else { picoseconds(ram.launch(Signal::Data)) };
                Speed { latency: 1, before, after, longest: before.max(after), ripple: 0 }
            }
            Kind::Float(op) => return self.float(program, id, op),
            Kind::Input(_) => Speed::default(),
            _ => Speed::plain(delay(&name, width)),
        }]
    }

    fn float(&self, program: &Program, id: Id, op: Arith) -> Vec<Speed> {
        let (module, func) = &mut *self.samples.borrow_mut();
        let argument =
            |&operand: &Id| module.add_argument(*func, "x", Type::channel(program[operand].ty)).value;
        let operands: Vec<_> = program[id].operands.iter().map(argument).collect();
        let Ok(sample) = op.add(module, *func, NewOp::new(operands, [Type::channel(program[id].ty)])) else {
            return vec![Speed::default()];
        };
        let (sample, port, data) = (module.op(sample), self.device.port_delays(), Signal::Data);
        let plain = |delays: crate::timing::Delays| Speed::plain(picoseconds(delays.through(data, data)));
        let speed = |variant: crate::timing::Variant| match variant.latency {
            0 => plain(variant.delays),
            latency => Speed {
                latency: latency as i32,
                before: picoseconds(variant.delays.capture(data) - port.capture(data)),
                after: picoseconds(variant.delays.launch(data) - port.launch(data)),
                longest: picoseconds(variant.period).saturating_sub(self.overhead),
                ripple: 0,
            },
        };
        let speeds: Vec<_> = self.device.variants(sample).into_iter().map(speed).collect();
        if speeds.is_empty() { vec![plain(self.device.delays(sample))] } else { speeds }
    }
}
