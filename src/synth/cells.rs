//! A module of Yosys's JSON netlist, and the changes that it needs for nextpnr.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::ir::{Op, OpId};
use crate::timing::{End, Family, MERGED_CELL, PORT_CELL};
use crate::verilog::{Load, Pin, Rtl};

const TAG: &str = "handloom-op:";

#[derive(Deserialize, Serialize)]
pub(super) struct Cells {
    ports: BTreeMap<String, Port>,
    cells: BTreeMap<String, Cell>,
}

#[derive(Deserialize, Serialize)]
struct Port {
    direction: String,
    /// Numbers of nets, or constants as strings.
    bits: Vec<Value>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Cell {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    parameters: Value,
    #[serde(default)]
    attributes: BTreeMap<String, Value>,
    #[serde(default)]
    port_directions: Value,
    connections: BTreeMap<String, Vec<Value>>,
}

/// The source place for an op's instance. Flattening adds it to the places of the cells inside, and mapping keeps it
/// on all but plain LUTs.
pub(super) fn tag(op: OpId) -> String {
    format!("{TAG}{}", op.index())
}

/// The instances that lead to a cell, and last its unit. Empty if it is in no one op.
pub(super) type Place<'m> = Vec<Op<'m>>;

impl Cells {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Cell)> {
        self.cells.iter().map(|(name, cell)| (name.as_str(), cell))
    }

    /// Where each cell is, in the order of `iter`. A memory has no tag, but keeps its true hierarchical name.
    pub fn places<'m>(&self, rtl: &Rtl<'m>) -> Vec<Place<'m>> {
        let module = rtl.netlist().module();
        let instances: HashMap<_, _> =
            module.ops().map(|op| ((op.func(), rtl.names().instance(op.id())), op)).collect();
        let place = |(name, cell): (&str, &Cell)| {
            let sources = cell.attributes.get("src").and_then(Value::as_str).unwrap_or_default().split('|');
            let tags = sources.filter_map(|source| source.strip_prefix(TAG)?.parse().ok());
            let tagged: Vec<_> = tags.map(|index| module.op(OpId::new(index))).collect();
            let (mut place, mut func, mut steps) = (Vec::new(), Some(rtl.netlist().top()), name.split('.'));
            while let Some(within) = func {
                let named = steps.next().and_then(|step| instances.get(&(within, step)));
                let op = *tagged.iter().find(|op| op.func() == within).or(named)?;
                place.push(op);
                func = op.callee();
            }
            Some(place)
        };
        self.iter().map(|cell| place(cell).unwrap_or_default()).collect()
    }

    /// Names each cell `<instance>.c<number>`, or as merged.
    pub fn name_cells(&mut self, rtl: &Rtl<'_>, family: Family) {
        let mut places = self.places(rtl);
        if family == Family::Ice40 {
            self.give_luts_to_their_registers(&mut places);
        }
        let cells = std::mem::take(&mut self.cells).into_values().zip(places).enumerate();
        let named = cells.map(|(number, (mut cell, place))| {
            let path: String = place.iter().map(|op| format!("{}.", rtl.names().instance(op.id()))).collect();
            cell.attributes.remove("src");
            (
                if path.is_empty() { format!("{MERGED_CELL}{number}") } else { format!("{path}c{number}") },
                cell,
            )
        });
        self.cells = named.collect();
    }

    /// nextpnr packs a register into the LUT that feeds it alone, under the LUT's name.
    fn give_luts_to_their_registers(&self, places: &mut [Place<'_>]) {
        let mut pins = HashMap::<u64, Vec<(usize, &str)>>::default();
        for (number, cell) in self.cells.values().enumerate() {
            for (pin, bits) in &cell.connections {
                bits.iter()
                    .filter_map(Value::as_u64)
                    .for_each(|net| pins.entry(net).or_default().push((number, pin)));
            }
        }
        for net in pins.values() {
            if let [(lut, "O"), (register, "D")] | [(register, "D"), (lut, "O")] = net[..]
                && places[lut].is_empty()
            {
                places[lut] = places[register].clone();
            }
        }
    }

    /// Replaces every port but the clock with registers, so that paths to the ports count and no pins are needed.
    pub fn register_ports(&mut self, rtl: &Rtl<'_>, family: Family) {
        let wires = port_wires(rtl);
        let clock = self.ports.remove_entry("clk");
        let clock_bits = clock.iter().flat_map(|(_, port)| port.bits.clone()).collect::<Vec<_>>();
        let ports = std::mem::replace(&mut self.ports, clock.into_iter().collect());
        let bits = ports.iter().flat_map(|(wire, port)| port.bits.iter().map(move |bit| (bit, wire, port)));
        let pins = self.cells.values().flat_map(|cell| cell.connections.values().flatten());
        let nets = pins.chain(&clock_bits).chain(bits.clone().map(|(bit, ..)| bit));
        let unused = nets.filter_map(Value::as_u64).max().unwrap_or(0) + 1;
        for (number, (bit, wire, port)) in bits.filter(|(bit, ..)| bit.is_u64()).enumerate() {
            let (kind, [clock, data], parameters) = match family {
                Family::Ice40 => ("SB_DFF", ["C", "D"], json!({})),
                _ => ("TRELLIS_FF", ["CLK", "DI"], json!({ "CEMUX": "1 ", "GSR": "DISABLED" })),
            };
            // An input's register holds its own value. An output's drives a net of its own, or else nextpnr-ice40
            // takes its cell for a free one.
            let output =
                if port.direction == "input" { bit.clone() } else { (unused + number as u64).into() };
            let connections = [(clock, clock_bits.clone()), (data, vec![bit.clone()]), ("Q", vec![output])];
            let cell = Cell {
                kind: kind.into(),
                parameters,
                attributes: BTreeMap::new(),
                port_directions: json!({ clock: "input", data: "input", "Q": "output" }),
                connections: connections.into_iter().map(|(pin, bits)| (pin.into(), bits)).collect(),
            };
            self.cells.insert(format!("{PORT_CELL}.{}.c{number}", wires.get(wire).unwrap_or(wire)), cell);
        }
    }
}

/// For each wire of the top module, its port's position and its signal, as in `2.valid`.
fn port_wires(rtl: &Rtl<'_>) -> HashMap<String, String> {
    let (module, top) = (rtl.netlist().module(), rtl.netlist().top());
    let (func, interface) = (module.func(top), rtl.names().interface(top));
    let arguments = func.arguments().iter().map(|argument| module.ty(argument.value));
    let types = arguments.chain(func.results.iter().map(|result| result.ty));
    let mut wires = HashMap::default();
    for (position, (name, ty)) in interface.arguments.iter().chain(&interface.results).zip(types).enumerate()
    {
        for pin in Pin::of(ty) {
            let signal = match (pin.is_forward, pin.load) {
                (false, _) => End::Ready,
                (true, Load::Flag) => End::Valid,
                (true, _) => End::Data,
            };
            wires.insert(format!("{name}{}", pin.suffix), format!("{position}.{}", signal.name()));
        }
    }
    wires
}
