//! The types of values.

use std::fmt;

use internment::Intern;
use smol_str::SmolStr;

/// The type of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// `iN`: ops decide whether it is signed.
    Int(u32),
    /// `siN`.
    Signed(u32),
    /// `uiN`.
    Unsigned(u32),
    /// The IEEE-754 format of this width.
    Float(u32),
    /// `bf16`.
    BFloat,
    /// `index`, which no channel may carry.
    Index,
}

impl Scalar {
    /// The widest integer accepted.
    pub const MAX_WIDTH: u32 = 4096;

    /// The number of bits.
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) | Self::Signed(width) | Self::Unsigned(width) | Self::Float(width) => width,
            Self::BFloat => 16,
            Self::Index => 64,
        }
    }

    /// Whether it is a floating-point format.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_) | Self::BFloat)
    }

    /// The name as a stem and a width, for writers that avoid formatting.
    pub(crate) fn spelling(self) -> (&'static str, Option<u32>) {
        match self {
            Self::Int(width) => ("i", Some(width)),
            Self::Signed(width) => ("si", Some(width)),
            Self::Unsigned(width) => ("ui", Some(width)),
            Self::Float(width) => ("f", Some(width)),
            Self::BFloat => ("bf", Some(16)),
            Self::Index => ("index", None),
        }
    }
}

/// A named signal that travels with a token.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Extra {
    /// Unique within its type.
    pub name: SmolStr,
    /// What it carries.
    pub scalar: Scalar,
    /// Whether it runs with ready and not with valid.
    pub upstream: bool,
}

/// A channel's extra signals. They are interned, so that a [`Type`] is `Copy`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extras(Option<Intern<Vec<Extra>>>);

impl Extras {
    /// No extra signals.
    pub const NONE: Self = Self(None);

    /// These signals, in this order.
    pub fn new(extras: Vec<Extra>) -> Self {
        Self((!extras.is_empty()).then(|| Intern::new(extras)))
    }

    /// The signals in order.
    pub fn list(self) -> &'static [Extra] {
        self.0.map_or(&[], |extras| extras.as_ref())
    }
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Tokens with data.
    Channel(Scalar, Extras),
    /// Tokens without data.
    Control(Extras),
    /// A memory of this many words.
    Memory(u32, Scalar),
    /// Bare wires, with no handshake.
    Raw(Scalar),
}

impl Type {
    /// A control channel without extra signals.
    pub const CONTROL: Self = Self::Control(Extras::NONE);
    /// One bare wire.
    pub const BIT: Self = Self::Raw(Scalar::Int(1));
    /// The longest memory accepted, in words.
    pub const MAX_MEMORY_WORDS: u32 = 1 << 26;

    /// A channel of `scalar` without extra signals.
    pub const fn channel(scalar: Scalar) -> Self {
        Self::Channel(scalar, Extras::NONE)
    }

    /// A channel of `width`-bit integers without extra signals.
    pub const fn int(width: u32) -> Self {
        Self::channel(Scalar::Int(width))
    }

    /// The word carried or stored; none for a control.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Channel(scalar, _) | Self::Memory(_, scalar) | Self::Raw(scalar) => Some(scalar),
            Self::Control(_) => None,
        }
    }

    /// The width of that word; 0 for a control.
    pub fn width(self) -> u32 {
        self.scalar().map_or(0, Scalar::width)
    }

    /// The extra signals.
    pub fn extras(self) -> Extras {
        match self {
            Self::Channel(_, extras) | Self::Control(extras) => extras,
            Self::Memory(..) | Self::Raw(_) => Extras::NONE,
        }
    }

    /// Whether values of this type have valid and ready.
    pub fn is_handshake(self) -> bool {
        matches!(self, Self::Channel(..) | Self::Control(_))
    }

    /// The number of words, if this is a memory.
    pub fn words(self) -> Option<u32> {
        if let Self::Memory(words, _) = self { Some(words) } else { None }
    }

    /// The width of the address pins, if this is a memory.
    pub fn address_width(self) -> Option<u32> {
        self.words().map(|words| index_width(words as usize))
    }
}

/// The width of a number that can name any of `count` things; at least 1.
pub fn index_width(count: usize) -> u32 {
    count.next_power_of_two().ilog2().max(1)
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stem, width) = self.spelling();
        f.write_str(stem)?;
        width.map_or(Ok(()), |width| f.write_str(itoa::Buffer::new().format(width)))
    }
}

impl fmt::Display for Extras {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |e: &Extra| format!("{}: {}{}", e.name, e.scalar, if e.upstream { " (U)" } else { "" });
        write!(f, "[{}]", self.list().iter().map(show).collect::<Vec<_>>().join(", "))
    }
}

/// The short form: `<i32>`, `<>`, `memref<4xi8>`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Channel(scalar, Extras::NONE) => write!(f, "<{scalar}>"),
            Self::Channel(scalar, extras) => write!(f, "<{scalar}, {extras}>"),
            Self::Control(Extras::NONE) => f.write_str("<>"),
            Self::Control(extras) => write!(f, "<{extras}>"),
            Self::Memory(words, scalar) => write!(f, "memref<{words}x{scalar}>"),
            Self::Raw(scalar) => scalar.fmt(f),
        }
    }
}
