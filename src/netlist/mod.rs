//! The circuit as a graph: units and ports are nodes, and channels are edges.
//!
//! The hierarchy is unfolded, so that a loop or a path through several functions is a loop or a path here.

mod lower;
mod signals;

use std::ops::Range;
use std::sync::Arc;

use petgraph::Direction;
use petgraph::graph::DiGraph;
pub use petgraph::graph::{EdgeIndex as ChannelId, NodeIndex as NodeId};
pub use signals::{SignalGraph, SignalId};
use smol_str::{SmolStr, ToSmolStr};

use crate::diagnostic::{Result, quoted};
use crate::ir::contract::{Shape, Side};
use crate::ir::{Def, FuncId, Module, Op, OpId, Type, Use, ValueId};

/// One copy of a function: a root, or an instance.
#[derive(Clone, Debug)]
pub struct Scope {
    /// The function.
    pub func: FuncId,
    /// The scope that holds the instance, and the instance; none for a root.
    pub instance: Option<(usize, OpId)>,
    /// Its argument nodes and then its result nodes are numbered from here.
    first_port: usize,
}

/// What a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// An op with hardware of its own.
    Unit(OpId),
    /// An argument of the scope's function. In an instance it is a wire from the caller.
    Argument(u32),
    /// A result of the scope's function. In an instance it is a wire to the caller.
    Result(u32),
}

/// A unit or a port.
#[derive(Clone, Debug)]
pub struct Node {
    /// What it stands for.
    pub kind: NodeKind,
    scope: u32,
    /// Its operands' and then its results' channels, as positions in `Wiring::pins`.
    operands: Range<u32>,
    results_end: u32,
}

/// A channel, or the pins between a memory and its interface.
#[derive(Clone, Copy, Debug)]
pub struct Channel {
    /// The value that it carries.
    pub value: ValueId,
    /// The operand that it feeds.
    pub into: Use,
    scope: u32,
}

/// A circuit in which every port has one driver and one reader, of one width.
pub struct Netlist<'m> {
    module: &'m Module,
    wiring: Arc<Wiring>,
}

/// A netlist apart from its module, so that the owner of the module can keep it.
pub(crate) struct Wiring {
    /// The revision of the module that it was lowered from.
    revision: u64,
    graph: DiGraph<Node, Channel>,
    scopes: Vec<Scope>,
    /// A memory that nothing uses has `ChannelId::end()`.
    pins: Vec<ChannelId>,
}

impl Wiring {
    fn ports(&self, module: &Module, scope: usize) -> [impl Iterator<Item = NodeId> + use<>; 2] {
        let (first, func) = (self.scopes[scope].first_port, module.func(self.scopes[scope].func));
        let middle = first + func.arguments().len();
        [first..middle, middle..middle + func.results.len()].map(|nodes| nodes.map(NodeId::new))
    }

    /// The instances that lead to a scope, innermost first.
    fn outwards(&self, scope: usize) -> impl Iterator<Item = OpId> {
        let steps =
            std::iter::successors(self.scopes[scope].instance, |&(outer, _)| self.scopes[outer].instance);
        steps.map(|(_, instance)| instance)
    }
}

impl<'m> Netlist<'m> {
    /// Lowers `top`, and checks that it has no combinational loop.
    pub fn checked(module: &'m Module, top: FuncId) -> Result<Self> {
        let netlist = Self::lower(module, &[top])?;
        SignalGraph::new(&netlist).order()?;
        Ok(netlist)
    }

    /// What to keep of it, for [`Self::again`].
    pub(crate) fn into_wiring(self) -> Arc<Wiring> {
        self.wiring
    }

    /// The netlist that was made of this module before, unless the module has changed since.
    pub(crate) fn again(module: &'m Module, wiring: &Arc<Wiring>) -> Option<Self> {
        (wiring.revision == module.revision()).then(|| Self { module, wiring: wiring.clone() })
    }

    /// The IR that it was lowered from.
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// The graph itself.
    pub fn graph(&self) -> &DiGraph<Node, Channel> {
        &self.wiring.graph
    }

    /// The roots first, and every instance after the scope that holds it.
    pub fn scopes(&self) -> &[Scope] {
        &self.wiring.scopes
    }

    /// The first root's function.
    pub fn top(&self) -> FuncId {
        self.wiring.scopes[0].func
    }

    /// The op of a unit.
    pub fn op(&self, node: NodeId) -> Option<Op<'m>> {
        if let NodeKind::Unit(op) = self.wiring.graph[node].kind { Some(self.module.op(op)) } else { None }
    }

    /// Every unit, with its op.
    pub fn units(&self) -> impl Iterator<Item = (NodeId, Op<'m>)> {
        self.wiring.graph.node_indices().filter_map(|node| Some((node, self.op(node)?)))
    }

    /// The memory behind an interface, or else the interface itself.
    pub(crate) fn memory_behind(&self, interface: NodeId) -> NodeId {
        let pins =
            self.pins(interface, Side::Operand).iter().find(|&&channel| self.ty(channel).words().is_some());
        pins.map_or(interface, |&channel| self.ends(channel).0)
    }

    /// The position of the scope that a node is in.
    pub fn scope_of(&self, node: NodeId) -> usize {
        self.wiring.graph[node].scope as usize
    }

    /// The position of the scope whose function holds a channel's value.
    pub fn scope_of_channel(&self, channel: ChannelId) -> usize {
        self.wiring.graph[channel].scope as usize
    }

    /// Whether a node is a port of a root, and so faces the outside.
    pub fn is_outer_port(&self, node: NodeId) -> bool {
        self.op(node).is_none() && self.wiring.scopes[self.scope_of(node)].instance.is_none()
    }

    /// A scope's argument nodes and its result nodes.
    pub fn ports(
        &self,
        scope: usize,
    ) -> (impl Iterator<Item = NodeId> + use<>, impl Iterator<Item = NodeId> + use<>) {
        self.wiring.ports(self.module, scope).into()
    }

    /// The channels on one side of a node, in port order. An unused memory has `ChannelId::end()`.
    #[inline]
    pub fn pins(&self, node: NodeId, side: Side) -> &[ChannelId] {
        let Node { operands, results_end, .. } = &self.wiring.graph[node];
        match side {
            Side::Operand => &self.wiring.pins[operands.start as usize..operands.end as usize],
            Side::Result => &self.wiring.pins[operands.end as usize..*results_end as usize],
        }
    }

    /// A channel's producer and consumer.
    pub fn ends(&self, channel: ChannelId) -> (NodeId, NodeId) {
        self.wiring.graph.edge_endpoints(channel).expect("channels are never removed")
    }

    /// A channel's position among its producer's results, or among its consumer's operands.
    pub fn port_of(&self, channel: ChannelId, side: Side) -> usize {
        let (producer, consumer) = self.ends(channel);
        let (node, Channel { value, into, .. }) =
            (if side == Side::Result { producer } else { consumer }, self.wiring.graph[channel]);
        match (self.op(node), side, self.module.def(value)) {
            (Some(_), Side::Operand, _) => into.operand as usize,
            (Some(_), Side::Result, Def::Result(_, result)) => result as usize,
            _ => 0,
        }
    }

    /// The name of the port at one end of a channel.
    pub fn port_name(&self, channel: ChannelId, side: Side) -> String {
        let ((producer, consumer), port) = (self.ends(channel), self.port_of(channel, side));
        let node = if side == Side::Result { producer } else { consumer };
        match (self.op(node), side) {
            (Some(op), Side::Operand) => op.operand_port(port).to_string(),
            (Some(op), Side::Result) => op.result_port(port).to_string(),
            (None, _) => self.name(node).into(),
        }
    }

    /// The same for all channels: the producer's port and the consumer's. A wide op's ports are listed only once.
    pub(crate) fn port_names(&self) -> Vec<[SmolStr; 2]> {
        let mut names = vec![<[SmolStr; 2]>::default(); self.wiring.graph.edge_count()];
        for node in self.wiring.graph.node_indices() {
            let ports = self.op(node).map(Op::ports);
            for (end, side) in [Side::Result, Side::Operand].into_iter().enumerate() {
                let list = ports
                    .as_ref()
                    .map(|ports| if side == Side::Result { &ports.results } else { &ports.operands });
                for (at, channel) in self.pins(node, side).iter().enumerate() {
                    if let Some(ends) = names.get_mut(channel.index()) {
                        ends[end] =
                            list.map_or_else(|| self.name(node).into(), |list| list.get(at).to_smolstr());
                    }
                }
            }
        }
        names
    }

    /// A channel's type.
    #[inline]
    pub fn ty(&self, channel: ChannelId) -> Type {
        self.module.ty(self.wiring.graph[channel].value)
    }

    /// A node's timing shape. A port is a wire.
    pub fn shape(&self, node: NodeId) -> Shape {
        self.op(node).map_or_else(Shape::wire, Op::shape)
    }

    /// The instances that lead to a scope, outermost first.
    pub fn instances(&self, scope: usize) -> Vec<OpId> {
        let mut instances: Vec<_> = self.wiring.outwards(scope).collect();
        instances.reverse();
        instances
    }

    /// The name of a node's op or port.
    pub fn name(&self, node: NodeId) -> &'m str {
        let func = self.module.func(self.wiring.scopes[self.scope_of(node)].func);
        match self.wiring.graph[node].kind {
            NodeKind::Unit(op) => self.module.op(op).label(),
            NodeKind::Argument(position) => &func.arguments()[position as usize].name,
            NodeKind::Result(position) => &func.results[position as usize].name,
        }
    }

    /// How messages call a node: ``addi `sum` in `stage1` ``.
    pub fn describe(&self, node: NodeId) -> String {
        let what = match self.wiring.graph[node].kind {
            NodeKind::Unit(op) => self.module.op(op).kind().mnemonic(),
            NodeKind::Argument(_) => "argument",
            NodeKind::Result(_) => "result",
        };
        let outer = self.instances(self.scope_of(node)).into_iter().rev();
        let within: String =
            outer.map(|instance| format!(" in {}", quoted(self.module.op(instance).label()))).collect();
        format!("{what} {}{within}", quoted(self.name(node)))
    }

    /// For each channel, whether its tokens come from sources alone. Those may move for ever, and are no progress.
    pub fn free_running(&self) -> Vec<bool> {
        let mut free = vec![false; self.wiring.graph.edge_count()];
        let mut waiting: Vec<_> =
            self.wiring.graph.node_indices().map(|node| self.pins(node, Side::Operand).len()).collect();
        let mut ready: Vec<_> = self
            .wiring
            .graph
            .externals(Direction::Incoming)
            .filter(|&node| self.op(node).is_some())
            .collect();
        while let Some(node) = ready.pop() {
            for &channel in
                self.pins(node, Side::Result).iter().filter(|&&channel| channel != ChannelId::end())
            {
                let consumer = self.ends(channel).1;
                free[channel.index()] = true;
                waiting[consumer.index()] -= 1;
                ready.extend((waiting[consumer.index()] == 0).then_some(consumer));
            }
        }
        free
    }
}
