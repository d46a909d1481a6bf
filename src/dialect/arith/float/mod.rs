//! IEEE-754 ops on `f32` and `f64`. They round to nearest even, and a NaN that they compute is the quiet one with its sign set.

mod arithmetic;
mod bits;
mod compare;
mod convert;
mod parts;
mod precision;

pub use arithmetic::{AddFOp, DivFOp, MaximumFOp, MinimumFOp, MulFOp, SqrtFOp, SubFOp};
pub use bits::{AbsFOp, BitcastOp, NegFOp};
pub use compare::CmpFOp;
pub use convert::{ExtFOp, FpToSiOp, FpToUiOp, SiToFpOp, TruncFOp, UiToFpOp};

register!(CmpFOp; arithmetic, bits, convert);
