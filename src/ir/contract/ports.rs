//! An op's ports: their names, what they accept, and the Verilog parameter that sizes them.

use std::fmt;
use std::ops::Range;

use super::{Rule, Side, ensure};
use crate::ir::{Func, Op, Type};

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
pub struct PortList<'a> {
    /// Ports as the definition declares them, and the size of the group among them.
    declared: &'a [Port<'a>],
    group: u32,
    /// If these are the ports of one side of a function, and no others.
    func: Option<(&'a Func, Side)>,
    /// Further runs: the first port of each, and its positions among these.
    pushed: Vec<(PortName<'a>, Range<u32>)>,
}

impl<'a> PortList<'a> {
    #[inline]
    fn declared(ports: &'a [Port<'a>], count: usize) -> Self {
        Self { declared: ports, group: (count + 1).saturating_sub(ports.len()) as u32, ..Self::default() }
    }

    fn verify_count(&self, count: usize, noun: &str) -> Rule {
        let ports = self.declared;
        let least: usize = ports.iter().map(|port| usize::from(port.least.unwrap_or(1))).sum();
        let open = ports.iter().any(|port| port.least.is_some());
        let (more, plural) = (if open { "at least " } else { "" }, if least == 1 { "" } else { "s" });
        ensure!(
            count == least || open && count > least,
            "it needs {more}{least} {noun}{plural}, but has {count}"
        );
        Ok(())
    }

    /// Appends a port with no number.
    pub fn push(&mut self, port: Port<'a>) {
        self.push_run(PortName { port, number: None }, 1);
    }

    /// Appends ports with these numbers.
    pub fn push_numbered(&mut self, port: Port<'a>, numbers: Range<usize>) {
        self.push_run(PortName { port, number: Some(numbers.start as u32) }, numbers.len() as u32);
    }

    fn push_run(&mut self, first: PortName<'a>, length: u32) {
        let start = self.pushed.last().map_or(0, |(_, run)| run.end);
        self.pushed.push((first, start..start + length));
    }

    /// The port at a position.
    #[inline]
    pub fn get(&self, position: usize) -> PortName<'a> {
        let mut step = position as u32;
        for &port in self.declared {
            let count = port.least.map_or(1, |_| self.group);
            if step < count {
                return PortName { port, number: port.least.map(|_| step) };
            }
            step -= count;
        }
        if let Some((func, side)) = self.func {
            let name = if side == Side::Operand {
                &func.arguments()[position].name
            } else {
                &func.results[position].name
            };
            return PortName { port: Port::new(name, Class::Any), number: None };
        }
        match self.pushed.get(self.pushed.partition_point(|(_, run)| run.end <= step)) {
            Some((first, run)) => {
                PortName { number: first.number.map(|number| number + step - run.start), ..*first }
            }
            None => PortName { port: Port::new("port", Class::Any), number: Some(position as u32) },
        }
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

impl<'a> Ports<'a> {
    /// The arguments and the results of a function.
    pub(crate) fn of_function(func: &'a Func) -> Self {
        let side = |side| PortList { func: Some((func, side)), ..PortList::default() };
        Self { operands: side(Side::Operand), results: side(Side::Result) }
    }

    /// Each operand and then each result of the op whose ports these are, with its type.
    #[inline]
    pub(crate) fn typed(&self, op: Op<'a>) -> impl Iterator<Item = (PortName<'a>, Type)> {
        let operands = op.operands().len();
        (0..operands + op.results().len()).map(move |position| match position.checked_sub(operands) {
            None => (self.operands.get(position), op.operand_type(position)),
            Some(result) => (self.results.get(result), op.result_type(result)),
        })
    }

    /// The ports that the op's definition declares.
    #[inline]
    pub(crate) fn declared(op: Op<'_>) -> Self {
        Self {
            operands: PortList::declared(op.kind().operands, op.operands().len()),
            results: PortList::declared(op.kind().results, op.results().len()),
        }
    }

    /// Checks that the op has as many operands and results as are declared.
    pub(crate) fn verify_counts(&self, op: Op<'_>) -> Rule {
        self.operands.verify_count(op.operands().len(), "operand")?;
        self.results.verify_count(op.results().len(), "result")
    }
}
