//! An op's ports: their names, what they accept, and the Verilog parameter that sizes them.

use std::fmt;

use smallvec::SmallVec;

use super::{Rule, ensure};
use crate::ir::{Op, Type};

/// The types that a port accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A channel with or without data.
    Token,
    /// A channel with data.
    Data,
    /// A channel of integers.
    Integer,
    /// A channel of floats.
    Float,
    /// A channel of one-bit integers.
    Bit,
    /// A channel without data.
    Control,
    /// A memory.
    Memory,
    /// Anything; the op's own rules decide.
    Any,
}

impl Class {
    pub(crate) fn admits(self, ty: Type) -> bool {
        match (self, ty) {
            (Self::Any, _) | (Self::Memory, Type::Memory(..)) => true,
            (Self::Token | Self::Control, Type::Control(_))
            | (Self::Token | Self::Data, Type::Channel(..)) => true,
            (Self::Integer, Type::Channel(scalar, _)) => !scalar.is_float(),
            (Self::Float, Type::Channel(scalar, _)) => scalar.is_float(),
            (Self::Bit, Type::Channel(scalar, _)) => scalar.width() == 1,
            _ => false,
        }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Token => "a channel or a control",
            Self::Data => "a channel with data",
            Self::Integer => "a channel of integers",
            Self::Float => "a channel of floats",
            Self::Bit => "a channel of i1",
            Self::Control => "a control",
            Self::Memory => "a memref",
            Self::Any => "a value",
        }
    }
}

/// The declaration of a port, or of a numbered group of ports.
#[derive(Clone, Copy, Debug)]
pub struct Port<'a> {
    /// Its name. In a group, `ins` gives `ins_0`, `ins_1`, ...
    pub name: &'a str,
    /// The types that it accepts.
    pub class: Class,
    /// The Verilog parameter that holds its width. Ports that share one have one data type.
    pub width: Option<&'static str>,
    /// For a group, the fewest ports that it may have.
    least: Option<u8>,
    is_bare: bool,
}

impl<'a> Port<'a> {
    /// A single port. If it carries data of any width, that width is the parameter `W`.
    pub const fn new(name: &'a str, class: Class) -> Self {
        let sized = matches!(class, Class::Token | Class::Data | Class::Integer | Class::Float);
        Self { name, class, width: if sized { Some("W") } else { None }, least: None, is_bare: false }
    }

    /// Names the parameter that holds its width.
    pub const fn sized(self, parameter: &'static str) -> Self {
        Self { width: Some(parameter), ..self }
    }

    /// Makes it take the data alone, on wires without a handshake.
    pub const fn bare(self) -> Self {
        Self { is_bare: true, ..self }
    }

    /// Fails with what it must be, unless it accepts this type.
    pub(crate) fn admit(self, ty: Type) -> Rule {
        let admits = match ty {
            Type::Raw(scalar) if self.is_bare => self.class.admits(Type::channel(scalar)),
            _ => !self.is_bare && self.class.admits(ty),
        };
        ensure!(
            admits,
            "{}{}",
            if self.is_bare { "the bare wires of " } else { "" },
            self.class.description()
        );
        Ok(())
    }

    /// Makes it a group of `least` or more. Each side of an op may have one group.
    pub const fn at_least(self, least: u8) -> Self {
        Self { least: Some(least), ..self }
    }
}

/// One port of one op.
#[derive(Clone, Copy, Debug)]
pub struct PortName<'a> {
    /// Its declaration.
    pub port: Port<'a>,
    /// Its number within its group.
    pub number: Option<u32>,
}

impl fmt::Display for PortName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.port.name)?;
        self.number.map_or(Ok(()), |number| write!(f, "_{number}"))
    }
}

/// The ports on one side of an op, kept as runs so that a wide op costs no more than a narrow one.
#[derive(Clone, Debug, Default)]
pub struct PortList<'a>(SmallVec<[(PortName<'a>, u32); 3]>);

impl<'a> PortList<'a> {
    fn declared(ports: &[Port<'a>], count: usize, noun: &str) -> Rule<Self> {
        let least: usize = ports.iter().map(|port| usize::from(port.least.unwrap_or(1))).sum();
        let open = ports.iter().any(|port| port.least.is_some());
        let (more, plural) = (if open { "at least " } else { "" }, if least == 1 { "" } else { "s" });
        ensure!(
            count == least || open && count > least,
            "it needs {more}{least} {noun}{plural}, but has {count}"
        );
        let run = |&port: &Port<'a>| match port.least {
            Some(_) => (PortName { port, number: Some(0) }, (count + 1 - ports.len()) as u32),
            None => (PortName { port, number: None }, 1),
        };
        Ok(Self(ports.iter().map(run).collect()))
    }

    /// Appends a port with no number.
    pub fn push(&mut self, port: Port<'a>) {
        self.0.push((PortName { port, number: None }, 1));
    }

    /// Appends ports with these numbers.
    pub fn push_numbered(&mut self, port: Port<'a>, numbers: std::ops::Range<usize>) {
        self.0.push((PortName { port, number: Some(numbers.start as u32) }, numbers.len() as u32));
    }

    /// The ports in order.
    pub fn iter(&self) -> impl Iterator<Item = PortName<'a>> {
        self.0.iter().flat_map(|&(first, count)| (0..count).map(move |step| first.plus(step)))
    }

    /// The port at a position.
    pub fn get(&self, position: usize) -> PortName<'a> {
        let mut step = position as u32;
        for &(first, count) in &self.0 {
            if step < count {
                return first.plus(step);
            }
            step -= count;
        }
        PortName { port: Port::new("port", Class::Any), number: Some(position as u32) }
    }
}

impl PortName<'_> {
    fn plus(self, step: u32) -> Self {
        Self { number: self.number.map(|number| number + step), ..self }
    }
}

/// The ports of one op.
#[derive(Clone, Debug, Default)]
pub struct Ports<'a> {
    /// One for each operand.
    pub operands: PortList<'a>,
    /// One for each result.
    pub results: PortList<'a>,
}

impl Ports<'_> {
    /// The ports that the op's definition declares; fails if the op has the wrong number.
    pub(crate) fn declared(op: Op<'_>) -> Rule<Self> {
        Ok(Self {
            operands: PortList::declared(op.kind().operands, op.operands().len(), "operand")?,
            results: PortList::declared(op.kind().results, op.results().len(), "result")?,
        })
    }
}
