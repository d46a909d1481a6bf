//! An op's RTL: which Verilog module builds it, and the frame that the module's text is written in.

use std::cell::RefCell;
use std::fmt;

use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::ir::Bits;

/// The parameters that a unit with a memory port gets: the widths of that memory's addresses and words.
pub(crate) const ADDRESS_PARAM: &str = "MEM_ADDR_W";
pub(crate) const WORD_PARAM: &str = "MEM_DATA_W";

/// The value of a Verilog parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Param {
    /// An `int`.
    Int(u32),
    /// A vector of this width.
    Bits(Bits, u32),
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => f.write_str(itoa::Buffer::new().format(*value)),
            Self::Bits(bits, width) if bits.significant_bits() <= 16 => write!(f, "{width}'d{}", bits.low()),
            Self::Bits(bits, width) => write!(f, "{width}'h{bits:x}"),
        }
    }
}

/// The module that an op instantiates. Its ports and their width parameters follow from the op's ports.
#[derive(Clone, Debug)]
pub struct Unit {
    /// Lower case, and different for different text: `fork3`, `cmpi_slt`. `_ctl` is added if it has no data.
    pub name: SmolStr,
    /// Its parameters other than port widths.
    pub params: SmallVec<[(&'static str, Param); 2]>,
    /// Whether it has `clk` and `rst`.
    pub is_clocked: bool,
}

impl Unit {
    /// A unit without registers.
    pub fn combinational(name: impl Into<SmolStr>) -> Self {
        Self { name: name.into(), params: SmallVec::new(), is_clocked: false }
    }

    /// A unit with `clk` and `rst`.
    pub fn clocked(name: impl Into<SmolStr>) -> Self {
        Self { is_clocked: true, ..Self::combinational(name) }
    }

    /// Adds an `int` parameter.
    pub fn int(mut self, name: &'static str, value: u32) -> Self {
        self.params.push((name, Param::Int(value)));
        self
    }

    /// Adds a vector parameter.
    pub fn bits(mut self, name: &'static str, value: Bits, width: u32) -> Self {
        self.params.push((name, Param::Bits(value, width)));
        self
    }
}

/// A module that units instantiate and that is no op, such as a row of pipeline registers.
#[derive(Clone, Copy)]
pub struct Part {
    /// Its name, lower case and unlike any unit's.
    pub name: &'static str,
    /// Writes it, header included.
    pub write: fn(&Frame) -> askama::Result<String>,
}

/// What the text of a module needs to know of its surroundings.
pub struct Frame {
    /// The module's full name.
    pub name: String,
    /// For a unit, `module name #(parameters) (ports);`.
    pub header: String,
    /// False for a unit whose `W` ports are controls, and so have no data wires.
    pub has_data: bool,
    pub(crate) prefix: String,
    pub(crate) parts: RefCell<Vec<Part>>,
}

impl Frame {
    /// The full name of a part, which is then written with the design.
    pub fn part(&self, part: Part) -> String {
        self.parts.borrow_mut().push(part);
        format!("{}{}", self.prefix, part.name)
    }
}
