//! The keys of an op's profile.

use std::fmt;

use super::Annotations;
use crate::ir::{Attr, Op};

/// One count from a run. Those with a name belong to the port of that name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Count<'a> {
    Cycles,
    Peak,
    LoopIterations,
    LoopCycles,
    Transfers(&'a str),
    Stalled(&'a str),
    Starved(&'a str),
    Reads(&'a str),
    Writes(&'a str),
}

impl Count<'_> {
    /// Its value in the profile that an op carries.
    pub fn on(self, op: Op<'_>) -> Option<u64> {
        match op.attr(Annotations::PROFILE)?.as_dict()?.get(&self.to_string())? {
            Attr::Number(count, _) => Some(count.low()),
            _ => None,
        }
    }
}

impl fmt::Display for Count<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cycles => f.write_str("cycles"),
            Self::Peak => f.write_str("peak"),
            Self::LoopIterations => f.write_str("loop.iterations"),
            Self::LoopCycles => f.write_str("loop.cycles"),
            Self::Transfers(port) => write!(f, "{port}.transfers"),
            Self::Stalled(port) => write!(f, "{port}.stalled"),
            Self::Starved(port) => write!(f, "{port}.starved"),
            Self::Reads(port) => write!(f, "{port}.reads"),
            Self::Writes(port) => write!(f, "{port}.writes"),
        }
    }
}
