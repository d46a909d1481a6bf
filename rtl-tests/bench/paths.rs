//! Every combinational path that Yosys finds in a unit, bit by bit, must be one that its shape states.

use std::collections::{HashMap, HashSet};

use handloom::ir::contract::{Pins, Side, Signal};
use serde::Deserialize;

use super::group::{Unit, Wire};
use super::simulator::Bench;
use super::tools::Workspace;
use super::{Checked, Group, ensure};

/// Cells in which bit `i` of `Y` depends on bit `i` of `A` and `B` only, where they are as wide as `Y`.
const BITWISE: [&str; 6] = ["$mux", "$and", "$or", "$xor", "$not", "$pos"];

#[derive(Deserialize)]
struct Design {
    modules: HashMap<String, Module>,
}

#[derive(Deserialize)]
struct Module {
    ports: HashMap<String, Port>,
    cells: HashMap<String, Cell>,
}

/// A net's number, or a constant as a string.
type Bit = serde_json::Value;

#[derive(Deserialize)]
struct Port {
    bits: Vec<Bit>,
}

#[derive(Deserialize)]
struct Cell {
    r#type: String,
    port_directions: HashMap<String, String>,
    connections: HashMap<String, Vec<Bit>>,
}

/// A net, or the inside of a cell that mixes all its inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Net(u64),
    Cell(usize),
}

fn net(bit: &Bit) -> Option<Node> {
    bit.as_u64().map(Node::Net)
}

fn fanout(module: &Module) -> HashMap<Node, Vec<Node>> {
    let mut fanout = HashMap::<_, Vec<_>>::new();
    for (number, cell) in module.cells.values().enumerate().filter(|(_, cell)| cell.r#type != "$dff") {
        let bitwise = cell.connections.get("Y").filter(|_| BITWISE.contains(&cell.r#type.as_str()));
        for (pin, bits) in &cell.connections {
            let lanes = bitwise.filter(|outputs| pin != "S" && outputs.len() == bits.len());
            for (at, bit) in bits.iter().enumerate().filter_map(|(at, bit)| Some((at, net(bit)?))) {
                match (cell.port_directions[pin].as_str(), lanes) {
                    ("output", _) => fanout.entry(Node::Cell(number)).or_default().push(bit),
                    (_, Some(outputs)) => fanout.entry(bit).or_default().extend(net(&outputs[at])),
                    (_, None) => fanout.entry(bit).or_default().push(Node::Cell(number)),
                }
            }
        }
    }
    fanout
}

/// Whether a wire is among some pins of a shape.
fn is_among(unit: &Unit, wire: &Wire, groups: &[Pins]) -> bool {
    let signal = match wire.suffix {
        "" | "_loadData" => Signal::Data,
        "_valid" => Signal::Valid,
        _ => Signal::Ready,
    };
    let (side, position) = match wire.port.checked_sub(unit.case.operands.len()) {
        Some(result) => (Side::Result, result),
        None => (Side::Operand, wire.port),
    };
    let covers = |pins: &Pins| pins.side == side && pins.positions(usize::MAX).contains(&position);
    groups.iter().any(|pins| covers(pins) && pins.signals().any(|listed| listed == signal))
}

fn check(unit: &Unit, module: &Module) -> Checked {
    let (fanout, shape) = (fanout(module), unit.op().shape());
    let nets = |wire: &Wire| module.ports[&wire.name].bits.iter().filter_map(net);
    let is_output = |wire: &&Wire| !wire.is_driven && !matches!(wire.suffix, "_withdrawn" | "_changed");
    for from in unit.wires.iter().filter(|wire| wire.is_driven) {
        let (mut reached, mut waiting) = (HashSet::new(), Vec::from_iter(nets(from)));
        while let Some(node) = waiting.pop() {
            waiting.extend(reached.insert(node).then(|| fanout.get(&node)).flatten().into_iter().flatten());
        }
        for to in unit.wires.iter().filter(is_output).filter(|to| nets(to).any(|net| reached.contains(&net)))
        {
            let is_stated = shape
                .paths
                .iter()
                .any(|path| is_among(unit, from, &path.from) && is_among(unit, to, &path.to));
            ensure!(is_stated, "its shape leaves out the path from {} to {}", from.name, to.name);
        }
    }
    Ok(())
}

/// Also checks that Yosys takes the RTL, and finds no loop and no net with two drivers or none.
pub fn trace_paths(group: &Group) -> Checked {
    let work = Workspace::new(Bench::new(group).sources()?)?;
    work.yosys(
        "hierarchy -check -top bench; proc; setattr -mod -set keep_hierarchy 1 case*; flatten; \
         hierarchy -top bench; delete bench; opt_clean -purge; check -assert; write_json units.json",
    )?;
    let design: Design = serde_json::from_slice(&std::fs::read(work.folder.path().join("units.json"))?)?;
    group.each(|_, unit| check(unit, &design.modules[&unit.name]))
}
