//! Arithmetic. Each op is a core, a function of its operands, inside the one [`Arithmetic`] shell.

mod bare;
mod cast;
mod compare;
mod constants;
mod divide;
mod float;
mod integer;
mod multiply;
mod shell;

pub use bare::Bare;
pub use cast::{ExtSiOp, ExtUiOp, TruncIOp};
pub use compare::{CmpIOp, IntPredicate, MaxSiOp, MaxUiOp, MinSiOp, MinUiOp};
pub use constants::constant_of;
pub(crate) use constants::passes_data_on;
pub(super) use divide::divide;
pub use divide::{DivSiOp, DivUiOp, RemSiOp, RemUiOp};
pub use float::*;
pub use integer::*;
pub use multiply::MulIOp;
pub(crate) use shell::PREDICATE;
pub use shell::{Arithmetic, Core, Format, Function, Wires};

register!(MulIOp, CmpIOp, MaxSiOp, MaxUiOp, MinSiOp, MinUiOp; integer, divide, cast, float, bare);
