//! The Verilog wires behind one value.

use crate::ir::Type;

/// One wire of a channel or a memory.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    /// What follows the value's name, as in `_valid`.
    pub suffix: &'static str,
    /// What it carries.
    pub load: Load,
    /// Whether it runs from the value's producer to its consumer.
    pub is_forward: bool,
}

/// What a [`Pin`] carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// One bit, which is no vector.
    Flag,
    /// A word of the value's type.
    Word,
    /// An address of the memory.
    Address,
}

const fn pin(suffix: &'static str, load: Load, is_forward: bool) -> Pin {
    Pin { suffix, load, is_forward }
}

const CHANNEL: &[Pin] =
    &[pin("", Load::Word, true), pin("_valid", Load::Flag, true), pin("_ready", Load::Flag, false)];
const MEMORY: &[Pin] = &[
    pin("_loadData", Load::Word, true),
    pin("_loadEn", Load::Flag, false),
    pin("_loadAddr", Load::Address, false),
    pin("_storeEn", Load::Flag, false),
    pin("_storeAddr", Load::Address, false),
    pin("_storeData", Load::Word, false),
];

impl Pin {
    /// The pins of a value of this type.
    #[inline]
    pub fn of(ty: Type) -> &'static [Self] {
        match ty {
            Type::Channel(..) => CHANNEL,
            Type::Control(_) => &CHANNEL[1..],
            Type::Memory(..) => MEMORY,
            Type::Raw(_) => &CHANNEL[..1],
        }
    }

    /// Its width on a value of this type; none for a flag.
    pub fn width(self, ty: Type) -> Option<u32> {
        match self.load {
            Load::Flag => None,
            Load::Word => Some(ty.width()),
            Load::Address => ty.address_width(),
        }
    }

    /// Its packed range, as in `[31:0]`; empty for a flag.
    pub fn range(self, ty: Type) -> String {
        self.width(ty).map(|width| format!("[{}:0]", width - 1)).unwrap_or_default()
    }
}
