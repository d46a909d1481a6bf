//! The module that fits any design to the harness: every pin gets whole 32-bit words in one of two vectors.

use askama::Template;

use crate::ir::Type;
use crate::verilog::{Pin, Rtl};

/// No identifier made from a name ends in `__bench`, and no unit is called `bench`.
pub(super) const TOP: &str = "handloom__bench";
pub(super) const FILE: &str = "handloom__bench.sv";
/// Verilator gives a vector of fewer words another C++ type.
const FEWEST_WORDS: u32 = 3;

/// A port of the top function, whose pins follow each other in the order of [`Pin::of`].
pub(super) struct Port {
    pub ty: Type,
    pub is_argument: bool,
    /// The first word of its pins that the harness drives, and of those that it reads.
    pub drive: u32,
    pub sense: u32,
}

struct Field {
    name: String,
    is_driven: bool,
    word: u32,
    width: u32,
}

pub(super) struct Layout {
    pub ports: Vec<Port>,
    pub channels: usize,
    fields: Vec<Field>,
    /// The lengths of the two vectors.
    driven_words: u32,
    sensed_words: u32,
}

#[derive(Template)]
#[template(path = "sim/bench.sv")]
struct View<'a> {
    layout: &'a Layout,
    top: &'a str,
    /// For each channel, the two wires that a meter counts.
    probes: Vec<[String; 2]>,
    /// The paths of the channels on which a transfer is progress.
    watched: Vec<String>,
    /// Further items of the module.
    monitor: &'a str,
}

impl Layout {
    pub fn new(rtl: &Rtl<'_>) -> Self {
        let (netlist, module) = (rtl.netlist(), rtl.netlist().module());
        let (func, interface) = (module.func(netlist.top()), rtl.names().interface(netlist.top()));
        let arguments = func
            .arguments()
            .iter()
            .zip(&interface.arguments)
            .map(|(argument, name)| (name, module.ty(argument.value), true));
        let results =
            func.results.iter().zip(&interface.results).map(|(result, name)| (name, result.ty, false));
        // Word 0 of each vector is the bench's own.
        let (mut ports, mut fields, mut words) = (Vec::new(), Vec::new(), [1; 2]);
        for (name, ty, is_argument) in arguments.chain(results) {
            ports.push(Port { ty, is_argument, drive: words[1], sense: words[0] });
            for pin in Pin::of(ty) {
                let (is_driven, width) = (pin.is_forward == is_argument, pin.width(ty).unwrap_or(1));
                let next = &mut words[usize::from(is_driven)];
                fields.push(Field { name: format!("{name}{}", pin.suffix), is_driven, word: *next, width });
                *next += width.div_ceil(32);
            }
        }
        let [sensed_words, driven_words] = words.map(|words| words.max(FEWEST_WORDS));
        Self { ports, channels: netlist.graph().edge_count(), fields, driven_words, sensed_words }
    }

    pub fn render(&self, rtl: &Rtl<'_>, monitor: &str) -> askama::Result<String> {
        let (netlist, free) = (rtl.netlist(), rtl.netlist().free_running());
        let (mut probes, mut watched) = (Vec::new(), Vec::new());
        for channel in netlist.graph().edge_indices() {
            let (path, ty) = (rtl.names().path(netlist, channel), netlist.ty(channel));
            probes.push(match ty {
                Type::Memory(..) => ["_loadEn", "_storeEn"].map(|pin| format!("dut.{path}{pin}")),
                Type::BIT => [(); 2].map(|()| format!("dut.{path}")),
                Type::Raw(_) => ["1'b0"; 2].map(String::from),
                _ => ["_valid", "_ready"].map(|pin| format!("dut.{path}{pin}")),
            });
            watched.extend((ty.is_handshake() && !free[channel.index()]).then_some(path));
        }
        View { layout: self, top: rtl.top(), probes, watched, monitor }.render()
    }
}
