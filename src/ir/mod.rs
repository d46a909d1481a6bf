//! The IR: arenas, types, attributes, names, the op registry, op handles and the verifier.
//!
//! It knows no particular op. What an op must state is in [`contract`].

mod attr;
mod bits;
pub mod contract;
mod edit;
mod func;
mod handle;
mod location;
mod module;
mod name_table;
mod names;
mod op;
mod registry;
mod types;
mod uses;
mod verify;

pub use attr::{Attr, Attrs, Dense};
pub use bits::{Bits, IBig};
pub use edit::NewOp;
pub use func::{Argument, Func, FuncResult};
pub use handle::{OpHandle, assert_holds_no_data};
pub use location::{Location, Origin};
pub use module::{Def, FuncId, Module, OpId, ValueId};
pub(crate) use name_table::NameTable;
pub use names::Naming;
pub use op::Op;
pub use registry::{KindId, OpKind, Registry};
pub use types::{Extra, Extras, Scalar, Type, index_width};
pub use uses::{Use, Uses};
pub(crate) use verify::verify_each;
pub use verify::{verify, verify_names};
