//! From IR to the graph, with the checks on drivers and widths.

use cranelift_entity::SecondaryMap;
use petgraph::graph::DiGraph;

use super::{Channel, ChannelId, Netlist, Node, NodeId, NodeKind, Scope, Wiring};
use crate::diagnostic::{Diagnostic, Error, Result, quoted};
use crate::ir::contract::Side;
use crate::ir::{Def, Extras, FuncId, Module, Op, OpId, Type, Use, ValueId};

/// How deep instances may nest.
const MAX_DEPTH: usize = 64;
/// How many nodes the copies of functions may add.
const MAX_UNFOLDED: usize = 1 << 22;

/// A port of a node, by its position in `Wiring::pins`.
#[derive(Clone, Copy, Default)]
struct Pin {
    node: NodeId,
    position: u32,
}

struct Lowering<'m> {
    module: &'m Module,
    wiring: Wiring,
    /// Where each value of the scope in hand is driven.
    drivers: SecondaryMap<ValueId, Pin>,
    errors: Vec<Diagnostic>,
}

impl<'m> Netlist<'m> {
    /// Lowers these functions and all that they instantiate. Each channel must have exactly one consumer.
    pub fn lower(module: &'m Module, roots: &[FuncId]) -> Result<Self> {
        let size = module.value_count();
        let wiring = Wiring {
            revision: module.revision(),
            graph: DiGraph::with_capacity(size, size),
            scopes: Vec::new(),
            pins: Vec::with_capacity(2 * size),
        };
        let mut lowering =
            Lowering { module, wiring, drivers: SecondaryMap::with_capacity(size), errors: Vec::new() };
        roots.iter().for_each(|&root| _ = lowering.add_scope(root, None));
        let mut scope = 0;
        while scope < lowering.wiring.scopes.len() && lowering.errors.is_empty() {
            lowering.fill(scope)?;
            scope += 1;
        }
        if !lowering.errors.is_empty() {
            // An op that has no hardware is the cause of whatever is wrong with its wires.
            let ops = module.ops().filter(|op| op.callee().is_none());
            Error::check(ops.filter_map(|op| op.unit().err()))?;
        }
        Error::check(lowering.errors).map(|()| Self { module, wiring: lowering.wiring.into() })
    }
}

impl<'m> Lowering<'m> {
    fn add_node(&mut self, kind: NodeKind, scope: usize, operands: usize, results: usize) -> NodeId {
        let pins = &mut self.wiring.pins;
        let start = pins.len();
        pins.resize(start + operands + results, ChannelId::end());
        let (operands, results_end) = (start as u32..(start + operands) as u32, pins.len() as u32);
        self.wiring.graph.add_node(Node { kind, scope: scope as u32, operands, results_end })
    }

    fn pin(&self, node: NodeId, side: Side, index: usize) -> Pin {
        let operands = &self.wiring.graph[node].operands;
        Pin {
            node,
            position: index as u32 + if side == Side::Operand { operands.start } else { operands.end },
        }
    }

    fn add_scope(&mut self, func: FuncId, instance: Option<(usize, OpId)>) -> usize {
        let (scope, inner) = (self.wiring.scopes.len(), usize::from(instance.is_some()));
        self.wiring.scopes.push(Scope { func, instance, first_port: self.wiring.graph.node_count() });
        let func = self.module.func(func);
        (0..func.arguments().len() as u32)
            .for_each(|at| _ = self.add_node(NodeKind::Argument(at), scope, inner, 1));
        (0..func.results.len() as u32)
            .for_each(|at| _ = self.add_node(NodeKind::Result(at), scope, 1, inner));
        scope
    }

    fn add_instance(&mut self, op: Op<'_>, callee: FuncId, scope: usize) -> Result<usize> {
        let module = self.module;
        if self.wiring.outwards(scope).count() == MAX_DEPTH
            || self.wiring.pins.len() + self.wiring.scopes.len() > 2 * (module.value_count() + MAX_UNFOLDED)
        {
            let limits = format!("{MAX_DEPTH} levels or {MAX_UNFOLDED} copied channels");
            return Err(op.error(format!("the hierarchy is over the limit of {limits}")).into());
        }
        Ok(self.add_scope(callee, Some((scope, op.id()))))
    }

    /// Adds a scope's units, and connects them.
    fn fill(&mut self, scope: usize) -> Result<()> {
        let (module, func) = (self.module, self.wiring.scopes[scope].func);
        let [arguments, results] = self.wiring.ports(module, scope);
        for (argument, node) in module.func(func).arguments().iter().zip(arguments) {
            self.drivers[argument.value] = self.pin(node, Side::Result, 0);
        }
        // The pin that each operand feeds, in the order of the ops.
        let (mut readers, mut results) = (Vec::new(), Some(results));
        for op in module.ops_of(func) {
            if op.kind().is_terminator {
                readers.extend(
                    results.take().into_iter().flatten().map(|node| self.pin(node, Side::Operand, 0)),
                );
            } else if let Some(callee) = op.callee().filter(|&callee| !module.func(callee).is_external()) {
                let inner = self.add_instance(op, callee, scope)?;
                let [arguments, results] = self.wiring.ports(module, inner);
                readers.extend(arguments.map(|node| self.pin(node, Side::Operand, 0)));
                op.results()
                    .zip(results)
                    .for_each(|(value, node)| self.drivers[value] = self.pin(node, Side::Result, 0));
            } else {
                let node =
                    self.add_node(NodeKind::Unit(op.id()), scope, op.operands().len(), op.results().len());
                readers.extend((0..op.operands().len()).map(|index| self.pin(node, Side::Operand, index)));
                op.results()
                    .enumerate()
                    .for_each(|(index, value)| self.drivers[value] = self.pin(node, Side::Result, index));
            }
        }
        let uses = module
            .ops_of(func)
            .flat_map(|op| (0..op.operands().len() as u32).map(move |operand| (op, operand)));
        uses.zip(readers).for_each(|((op, operand), reader)| self.connect(op, operand, reader, scope));
        let arguments = module.func(func).arguments().iter().map(|argument| argument.value);
        arguments.chain(module.ops_of(func).flat_map(Op::results)).for_each(|value| self.check_value(value));
        Ok(())
    }

    fn connect(&mut self, op: Op<'_>, operand: u32, reader: Pin, scope: usize) {
        let (module, value) = (self.module, op.operand(operand as usize));
        let (driver, is_memory) = (self.drivers[value], module.ty(value).words().is_some());
        // The library may lower IR that it has not verified.
        let wanted = match self.wiring.graph[reader.node].kind {
            NodeKind::Unit(_) => module.ty(value),
            NodeKind::Argument(at) => op
                .callee()
                .map_or(module.ty(value), |f| module.ty(module.func(f).arguments()[at as usize].value)),
            NodeKind::Result(at) => module.func(op.func()).results[at as usize].ty,
        };
        let cause = if self.wiring.pins[driver.position as usize] != ChannelId::end() {
            if is_memory {
                "is a memory that another op already uses"
            } else {
                "has another consumer, and needs a fork"
            }
        } else if wanted != module.ty(value) {
            "does not have the width of the port that it drives"
        } else if op.kind().is_terminator && !module.ty(value).is_handshake() {
            "is no channel, and so cannot be a result"
        } else {
            let channel = Channel { value, into: Use { op: op.id(), operand }, scope: scope as u32 };
            let channel = self.wiring.graph.add_edge(driver.node, reader.node, channel);
            [driver, reader].into_iter().for_each(|pin| self.wiring.pins[pin.position as usize] = channel);
            return;
        };
        self.errors.push(op.error(format!("operand `{}` {cause}", op.operand_port(operand as usize))));
    }

    fn check_value(&mut self, value: ValueId) {
        let (module, ty) = (self.module, self.module.ty(value));
        let cause = match ty {
            Type::Memory(..) => return,
            Type::Raw(_) if module.producer(value).is_none() => "is a bare wire, which no port may be",
            _ if ty.extras() != Extras::NONE => "has extra signals; building those is not supported",
            _ if self.wiring.pins[self.drivers[value].position as usize] == ChannelId::end() => {
                "has no consumer, and needs a sink"
            }
            _ => return,
        };
        self.errors.push(match module.def(value) {
            Def::Result(op, at) => {
                module.op(op).error(format!("result `{}` {cause}", module.op(op).result_port(at as usize)))
            }
            Def::Argument(func, at) => module.func_error(
                func,
                format!("argument {} {cause}", quoted(&module.func(func).arguments()[at as usize].name)),
            ),
        });
    }
}
