//! The sixteen delays of an op, and the attribute that overrides them.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ir::contract::Signal;
use crate::ir::{Attr, Attrs, Op};

/// No figure is longer than this, so no sum overflows.
pub(super) const MAX_DELAY: f64 = 1e6;

/// Where a leg begins or ends: at a pin of the op, or at one of its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum End {
    /// A data pin.
    Data,
    /// A valid pin.
    Valid,
    /// A ready pin, or the request pins of a memory.
    Ready,
    /// A register, its clock-to-output or setup time included.
    Register,
}

impl End {
    const ALL: [Self; 4] = [Self::Data, Self::Valid, Self::Ready, Self::Register];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|end| end.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        ["data", "valid", "ready", "register"][self as usize]
    }
}

impl From<Signal> for End {
    fn from(signal: Signal) -> Self {
        Self::ALL[signal as usize]
    }
}

/// A way through an op. It is written `valid_to_ready`; with like ends, `data`, `valid`, `ready` or `internal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Leg(pub End, pub End);

impl Leg {
    /// From data to data.
    pub const DATA: Self = Self(End::Data, End::Data);
    /// From one register of the op to the next.
    pub const INTERNAL: Self = Self(End::Register, End::Register);

    /// All sixteen.
    pub fn all() -> impl Iterator<Item = Self> {
        End::ALL.into_iter().flat_map(|from| End::ALL.map(|to| Self(from, to)))
    }

    fn named(name: &str) -> Option<Self> {
        match name.split_once("_to_") {
            Some((from, to)) => Some(Self(End::named(from)?, End::named(to)?)),
            None if name == "internal" => Some(Self::INTERNAL),
            None => End::named(name).map(|end| Self(end, end)),
        }
    }
}

impl fmt::Display for Leg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::INTERNAL => f.pad("internal"),
            Self(from, to) if from == to => f.pad(from.name()),
            Self(from, to) => f.pad(&format!("{}_to_{}", from.name(), to.name())),
        }
    }
}

impl From<Leg> for String {
    fn from(leg: Leg) -> Self {
        leg.to_string()
    }
}

impl TryFrom<String> for Leg {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::named(&name).ok_or_else(|| {
            format!("{name:?} is none of data, valid, ready, internal, or a pair such as valid_to_ready")
        })
    }
}

/// The delay of each leg of one op. The op's shape says which legs from pin to pin exist.
///
/// A path's delay is the sum of a `launch`, any number of `through`, and a `capture`, with nothing added.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Delays([[f64; 4]; 4]);

impl Delays {
    /// The attribute that holds measured delays, which override the device's: a dictionary from legs to `f64`.
    /// With a `latency` entry, it holds only while the op has that latency.
    pub const ATTR: &'static str = "handloom.delays";

    /// From a pin that the op reads to a pin that it drives.
    #[inline]
    pub fn through(&self, from: Signal, to: Signal) -> f64 {
        self.0[from as usize][to as usize]
    }

    /// From the clock edge to a pin that the op drives; 0 without registers.
    #[inline]
    pub fn launch(&self, to: Signal) -> f64 {
        self[Leg(End::Register, to.into())]
    }

    /// From a pin that the op reads to the clock edge; 0 without registers.
    #[inline]
    pub fn capture(&self, from: Signal) -> f64 {
        self[Leg(from.into(), End::Register)]
    }

    /// The shortest period that the op's inside allows.
    pub fn internal(&self) -> f64 {
        self[Leg::INTERNAL]
    }

    /// The measured delays that an op carries.
    pub fn annotated(op: Op<'_>) -> impl Iterator<Item = (Leg, f64)> {
        Self::annotated_at(op, latency_of(op))
    }

    /// Those that would hold if it had this latency.
    pub(super) fn annotated_at(op: Op<'_>, latency: u32) -> impl Iterator<Item = (Leg, f64)> {
        let holds = |attrs: &&Attrs| {
            attrs.get(Op::LATENCY).and_then(Attr::as_count).unwrap_or(latency_of(op)) == latency
        };
        let entries = op.attr(Self::ATTR).and_then(Attr::as_dict).filter(holds);
        entries.into_iter().flat_map(Attrs::iter).filter_map(|(key, value)| {
            Some((Leg::named(key)?, value.as_float().filter(|delay| (0.0..=MAX_DELAY).contains(delay))?))
        })
    }

    /// Fails if an op has [`Self::ATTR`] in a form that would be passed over.
    pub(crate) fn verify(op: Op<'_>) -> Result<(), String> {
        let Some(attr) = op.attr(Self::ATTR) else { return Ok(()) };
        let entry = |(key, value): (&str, &Attr)| match key {
            Op::LATENCY => value.as_count().map(drop).ok_or("`latency` must be a whole number".into()),
            _ => Leg::try_from(key.to_owned())
                .and(value.as_float().ok_or("a delay must be an f64".into()))
                .and_then(checked)
                .map(drop),
        };
        let entries = attr.as_dict().ok_or_else(|| "it must be a dictionary".to_owned());
        entries
            .and_then(|entries| entries.iter().try_for_each(entry))
            .map_err(|cause| format!("`{}`: {cause}", Self::ATTR))
    }

    /// The value of [`Self::ATTR`] for these delays, measured at `latency`.
    pub fn attr(delays: impl IntoIterator<Item = (Leg, f64)>, latency: Option<u32>) -> Attr {
        let mut attrs = Attrs::default();
        for (leg, delay) in delays {
            attrs.set(&leg.to_string(), Attr::float(delay));
        }
        if let Some(latency) = latency {
            attrs.set(Op::LATENCY, Attr::int(latency.into()));
        }
        Attr::Dict(Arc::new(attrs))
    }
}

impl Index<Leg> for Delays {
    type Output = f64;

    #[inline]
    fn index(&self, Leg(from, to): Leg) -> &f64 {
        &self.0[from as usize][to as usize]
    }
}

impl IndexMut<Leg> for Delays {
    #[inline]
    fn index_mut(&mut self, Leg(from, to): Leg) -> &mut f64 {
        &mut self.0[from as usize][to as usize]
    }
}

/// The latency that an op has, or will get.
pub(super) fn latency_of(op: Op<'_>) -> u32 {
    op.count(Op::LATENCY).or_else(|| (op.kind().default_latency)(op)).unwrap_or(0)
}

/// The widest data on any of an op's ports.
pub(super) fn width_of(op: Op<'_>) -> u32 {
    op.operand_types().chain(op.result_types()).map(|ty| ty.width()).max().unwrap_or(0)
}

pub(super) fn checked(delay: f64) -> Result<f64, String> {
    let fits = (0.0..=MAX_DELAY).contains(&delay);
    fits.then_some(delay).ok_or_else(|| format!("a delay must be from 0 to {MAX_DELAY} ns, not {delay}"))
}
