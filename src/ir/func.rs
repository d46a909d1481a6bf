//! Functions: a signature and a graph of ops.

use smol_str::SmolStr;

use super::{Attr, Attrs, Location, OpId, Type, ValueId};

/// An input of a function.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The name of its port.
    pub name: SmolStr,
    /// The value that the body uses.
    pub value: ValueId,
    /// Attributes written on the argument.
    pub attrs: Attrs,
    /// Where it was declared.
    pub location: Location,
}

/// An output of a function.
#[derive(Clone, Debug)]
pub struct FuncResult {
    /// The name of its port.
    pub name: SmolStr,
    /// Its type.
    pub ty: Type,
}

/// A function. One with no ops is external.
#[derive(Clone, Debug)]
pub struct Func {
    pub(super) name: SmolStr,
    pub(super) arguments: Vec<Argument>,
    /// In order of creation, erased ops included.
    pub(super) ops: Vec<OpId>,
    pub(super) erased: bool,
    /// Its outputs, which its terminator's operands drive.
    pub results: Vec<FuncResult>,
    /// Attributes other than its name and signature.
    pub attrs: Attrs,
    /// Where it was declared.
    pub location: Location,
}

impl Func {
    /// The attribute that lists the ports whose words are shown as unsigned. It has no effect on the circuit.
    pub const UNSIGNED: &'static str = "handloom.unsigned";

    /// The names that it lists.
    pub(crate) fn unsigned_ports(&self) -> impl Iterator<Item = &str> {
        self.attrs.get(Self::UNSIGNED).and_then(Attr::as_array).into_iter().flatten().filter_map(Attr::as_str)
    }

    /// Its symbol.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its inputs.
    pub fn arguments(&self) -> &[Argument] {
        &self.arguments
    }

    /// Whether it is only declared, its hardware being the user's.
    pub fn is_external(&self) -> bool {
        self.ops.is_empty()
    }
}
