//! What is drawn: the ops in their loops and blocks, and the channels between them.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::diagnostic::{Error, Result, printable, quoted};
use crate::dialect::memory::LsqOp;
use crate::ir::Op;
use crate::ir::contract::Side;
use crate::netlist::{ChannelId, Netlist, NodeId};
use crate::throughput::{self, Outline};
use crate::timing::Count;

/// How many ops `--around` draws.
const NEIGHBOURS: usize = 120;
/// The longest name that is written out in a box.
const LONGEST_LABEL: usize = 32;

/// An op or a port.
pub(super) struct Symbol {
    pub node: NodeId,
    /// With the instances that it is in.
    pub name: String,
    pub label: String,
    pub group: usize,
    /// For a load or a store, the memory.
    pub memory: Option<NodeId>,
}

#[derive(Serialize)]
pub(super) struct Wire {
    #[serde(skip)]
    pub channel: ChannelId,
    pub from: usize,
    pub to: usize,
    /// The ports at its ends, and its type.
    pub ports: [String; 3],
    #[serde(skip)]
    pub class: &'static str,
    #[serde(skip)]
    pub is_back: bool,
    /// To or from a memory's interface. It would cross the whole drawing, and is shown only when it matters.
    #[serde(skip)]
    pub is_far: bool,
}

/// Group 0 is the whole, and the others follow their parents.
#[derive(Serialize)]
pub(super) struct Group {
    pub parent: usize,
    pub class: &'static str,
    pub title: String,
    pub note: String,
    /// With those of the groups inside it.
    pub ops: usize,
}

pub(super) struct Sheet<'a> {
    pub netlist: &'a Netlist<'a>,
    pub ops: Vec<Symbol>,
    pub wires: Vec<Wire>,
    pub groups: Vec<Group>,
    /// For each node, its position in `ops`.
    pub positions: Vec<Option<usize>>,
}

/// Where an op belongs, within its loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home {
    Memories,
    /// A scope, and a basic block if the ops name any.
    Block(usize, Option<u32>),
}

impl<'a> Sheet<'a> {
    pub fn new(netlist: &'a Netlist<'a>, around: Option<&str>) -> Result<Self> {
        let outline = Outline::new(netlist);
        let nodes = around.map_or_else(|| Ok(outline.order.clone()), |name| neighbours(netlist, name))?;
        let homes = homes(netlist, &outline);
        let (ops, wires, groups) = Default::default();
        let mut sheet = Self { netlist, ops, wires, groups, positions: vec![None; homes.len()] };
        let groups = sheet.add_groups(&outline, nodes.iter().map(|node| homes[node.index()]).collect());
        let memories = accessed_memories(netlist);
        for node in nodes {
            let name = path(netlist, netlist.scope_of(node)) + &printable(netlist.name(node));
            let (label, group) =
                (shorten(&printable(netlist.name(node)), LONGEST_LABEL), groups[&homes[node.index()]]);
            sheet.positions[node.index()] = Some(sheet.ops.len());
            sheet.ops.push(Symbol { node, name, label, group, memory: memories.get(&node).copied() });
            sheet.groups[group].ops += 1;
        }
        for group in (1..sheet.groups.len()).rev() {
            let Group { parent, ops, .. } = sheet.groups[group];
            sheet.groups[parent].ops += ops;
        }
        let ports = netlist.port_names();
        let wire = |channel: ChannelId| {
            let (ends, ty) = (<[_; 2]>::from(netlist.ends(channel)), netlist.ty(channel));
            let [from, to] = ends.map(|end| sheet.positions[end.index()]);
            let is_memory = ends.map(|end| homes[end.index()].1 == Home::Memories);
            let [result, operand] = ports[channel.index()].each_ref().map(|port| printable(port));
            let class = if ty.width() == 0 { "control" } else { "data" };
            let ports = [result, operand, ty.scalar().map_or("control".into(), |scalar| scalar.to_string())];
            let (is_back, is_far) = (outline.is_back[channel.index()], is_memory[0] != is_memory[1]);
            Some(Wire { channel, from: from?, to: to?, ports, class, is_back, is_far })
        };
        sheet.wires = netlist.graph().edge_indices().filter_map(wire).collect();
        Ok(sheet)
    }

    pub fn title(&self) -> &str {
        &self.groups[0].title
    }

    /// The groups just inside one, and the positions of its own ops.
    pub fn members(&self) -> Vec<[Vec<usize>; 2]> {
        let mut members = vec![[Vec::new(), Vec::new()]; self.groups.len()];
        self.groups
            .iter()
            .enumerate()
            .skip(1)
            .for_each(|(position, group)| members[group.parent][0].push(position));
        self.ops.iter().enumerate().for_each(|(position, op)| members[op.group][1].push(position));
        members
    }

    /// Adds the groups that these homes need, and returns the group of each.
    fn add_groups(
        &mut self,
        outline: &Outline,
        homes: IndexSet<(Option<usize>, Home)>,
    ) -> HashMap<(Option<usize>, Home), usize> {
        let netlist = self.netlist;
        let title = shorten(&printable(netlist.module().func(netlist.top()).name()), 2 * LONGEST_LABEL);
        let mut add = |parent, class, title, note| {
            self.groups.push(Group { parent, class, title, note, ops: 0 });
            self.groups.len() - 1
        };
        add(0, "whole", title, String::new());
        let notes = loop_notes(netlist, outline);
        let mut parts = vec![0; outline.loops.len()];
        homes
            .iter()
            .filter_map(|home| home.0)
            .chain(outline.loops.iter().filter_map(|own| own.parent))
            .for_each(|own| parts[own] += 1);
        let (mut loops, mut groups) = (vec![None; outline.loops.len()], HashMap::default());
        for (own, home) in homes {
            let block = match home {
                Home::Memories => Some("memories".into()),
                Home::Block(0, None) => None,
                Home::Block(scope, None) => Some(path(netlist, scope).trim_end_matches('/').into()),
                Home::Block(scope, Some(block)) => Some(format!("{}block {block}", path(netlist, scope))),
            };
            // A loop of one block is one box.
            let (mut block, mut parent) = (block.map(|block| shorten(&block, 2 * LONGEST_LABEL)), 0);
            let outwards: Vec<_> = std::iter::successors(own, |&inner| outline.loops[inner].parent).collect();
            for &outer in outwards.iter().rev() {
                parent = *loops[outer].get_or_insert_with(|| {
                    let header =
                        shorten(&printable(netlist.name(outline.loops[outer].header)), LONGEST_LABEL);
                    let only_block = block
                        .take_if(|_| Some(outer) == own && parts[outer] == 1)
                        .map(|block| format!(", {block}"));
                    add(
                        parent,
                        "loop",
                        format!("loop at {header}{}", only_block.unwrap_or_default()),
                        notes[outer].clone(),
                    )
                });
            }
            let class = if home == Home::Memories { "memories" } else { "block" };
            groups
                .insert((own, home), block.map_or(parent, |title| add(parent, class, title, String::new())));
        }
        groups
    }
}

/// Each node's loop and home. A block is in the loop that most of its ops are in.
fn homes(netlist: &Netlist<'_>, outline: &Outline) -> Vec<(Option<usize>, Home)> {
    let graph = netlist.graph();
    let has_memory = |node| {
        graph
            .edges_directed(node, petgraph::Incoming)
            .chain(graph.edges(node))
            .any(|edge| netlist.module().ty(edge.weight().value).words().is_some())
    };
    let is_interface = |node| has_memory(node) || netlist.op(node).is_some_and(|op| op.is::<LsqOp>());
    let is_port = |node| netlist.op(node).is_none();
    let stated = |node| match netlist.op(node).and_then(Op::block) {
        _ if is_interface(node) || is_port(node) && graph.neighbors_undirected(node).all(is_interface) => {
            Some(Home::Memories)
        }
        block => block.map(|_| Home::Block(netlist.scope_of(node), block)),
    };
    let mut homes: Vec<_> = graph.node_indices().map(stated).collect();
    // The others join the op that feeds them or, failing that, the one that they feed.
    let with_flow = outline.order.iter().map(|&node| (node, petgraph::Incoming));
    for (node, direction) in
        with_flow.chain(outline.order.iter().rev().map(|&node| (node, petgraph::Outgoing)))
    {
        let is_here = |home: &Home| matches!(home, Home::Block(scope, _) if *scope == netlist.scope_of(node));
        // A sink stays with its branch, though its token has left the loop.
        let is_sink = !is_port(node) && graph.neighbors(node).next().is_none();
        let is_near =
            |other: &NodeId| is_sink || outline.loop_of[other.index()] == outline.loop_of[node.index()];
        let beside = graph
            .neighbors_directed(node, direction)
            .filter(is_near)
            .find_map(|other| homes[other.index()].filter(is_here));
        homes[node.index()] = homes[node.index()].or(beside.filter(|_| !is_port(node)));
    }
    let mut votes = IndexMap::<Home, BTreeMap<Option<usize>, usize>>::new();
    for (home, &own) in homes.iter().zip(&outline.loop_of).filter_map(|(home, own)| Some(((*home)?, own))) {
        *votes.entry(home).or_default().entry(own).or_default() += 1;
    }
    let winner = |(home, votes): (Home, BTreeMap<_, _>)| {
        (home, votes.into_iter().max_by_key(|vote| vote.1).and_then(|vote| vote.0))
    };
    let loops: HashMap<_, Option<usize>> = votes.into_iter().map(winner).collect();
    let place = |node: NodeId| match homes[node.index()] {
        Some(Home::Memories) => (None, Home::Memories),
        Some(home) => (loops[&home], home),
        None => (outline.loop_of[node.index()], Home::Block(netlist.scope_of(node), None)),
    };
    graph.node_indices().map(place).collect()
}

/// The memory of each access: an op with two lanes, which sends its requests to an interface.
fn accessed_memories(netlist: &Netlist<'_>) -> HashMap<NodeId, NodeId> {
    let lanes = |op: Op<'_>| (op.kind().lanes)(op);
    let is_access = |&node: &NodeId| {
        [Side::Operand, Side::Result].iter().all(|&side| netlist.pins(node, side).len() == 2)
            && netlist.op(node).is_some_and(|op| lanes(op).len() > 1)
    };
    let mut memories = HashMap::default();
    for (interface, _) in netlist.units().filter(|&(_, op)| lanes(op).iter().any(|lane| lane.duty.is_some()))
    {
        let senders = netlist.graph().neighbors_directed(interface, petgraph::Incoming).filter(is_access);
        memories.extend(senders.zip(std::iter::repeat(netlist.memory_behind(interface))));
    }
    memories
}

/// For each loop, its predicted interval and its share of a profiled run.
fn loop_notes(netlist: &Netlist<'_>, outline: &Outline) -> Vec<String> {
    let innermost = throughput::predict(netlist).into_iter().filter(|pace| pace.is_innermost);
    let intervals: HashMap<_, _> =
        innermost.filter_map(|pace| Some((pace.header, pace.slowest.interval?.value()))).collect();
    let note = |header: NodeId| {
        let count = |key: Count<'_>| key.on(netlist.op(header)?);
        let share = count(Count::LoopCycles)
            .zip(count(Count::Cycles))
            .map(|(own, all)| format!("{:.0}% of the run", 100.0 * own as f64 / all.max(1) as f64));
        let interval =
            intervals.get(&header).map(|interval| format!("II {}", (interval * 100.0).round() / 100.0));
        interval.into_iter().chain(share).collect::<Vec<_>>().join(", ")
    };
    outline.loops.iter().map(|own| note(own.header)).collect()
}

/// The nodes nearest to the op of this name.
fn neighbours(netlist: &Netlist<'_>, name: &str) -> Result<Vec<NodeId>> {
    let mut queue: VecDeque<_> =
        netlist.graph().node_indices().filter(|&node| netlist.name(node) == name).collect();
    if queue.is_empty() {
        return Err(Error::new(format!("there is no op {} to draw around", quoted(name))));
    }
    let mut found = IndexSet::new();
    while let Some(node) = queue.pop_front().filter(|_| found.len() < NEIGHBOURS) {
        if found.insert(node) {
            queue.extend(netlist.graph().neighbors_undirected(node));
        }
    }
    Ok(found.into_iter().collect())
}

/// The instances that lead to a scope, as in `stage1/`.
fn path(netlist: &Netlist<'_>, scope: usize) -> String {
    netlist
        .instances(scope)
        .into_iter()
        .map(|instance| printable(netlist.module().op(instance).label()) + "/")
        .collect()
}

/// Leaves out the middle, since long names often differ only at the end.
pub(super) fn shorten(text: &str, most: usize) -> String {
    match text.chars().count().checked_sub(most) {
        None | Some(0) => text.into(),
        Some(excess) => {
            text.chars().take(most / 2).chain(['…']).chain(text.chars().skip(most / 2 + excess + 1)).collect()
        }
    }
}

/// The width of a text in a fixed-width font, at most.
pub(super) fn columns(text: &str) -> f64 {
    text.chars().map(|letter| if letter < '\u{1100}' { 1.0 } else { 2.0 }).sum()
}
