//! Ops from floats to a float of the same format.
//!
//! Their meaning is computed in `f64`. That has more than twice the precision of `f32`, so rounding the answer again
//! to `f32` gives what rounding once would.

use super::parts;
use super::precision::Precision;
use crate::dialect::arith::{Arithmetic, Core, Format, Function, Wires};
use crate::ir::Op;
use crate::ir::contract::{Frame, Rule};
use crate::op_handle;

register!(AddFOp, SubFOp, MulFOp, DivFOp, SqrtFOp, MinimumFOp, MaximumFOp);

fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::min_by(a, b, f64::total_cmp) }
}

macro_rules! float_ops {
    ($($(#[$doc:meta])* $handle:ident $name:literal $format:ident: $exact:expr, $part:ident $more:literal, $latencies:expr;)*) => {$(
        op_handle!($(#[$doc])* pub $handle);

        impl Arithmetic for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const FORMAT: Format = Format::$format;

            fn usual_latency(op: Op<'_>) -> Option<u32> {
                let is_single = Precision::of(op.result_type(0)).ok()? == Precision::Single;
                $latencies.map(|(single, double)| if is_single { single } else { double })
            }

            fn function(op: Op<'_>) -> Rule<Function> {
                let precision = Precision::of(op.result_type(0))?;
                let exact: fn(f64, f64) -> f64 = $exact;
                Ok(Box::new(move |a, b| precision.round(exact(precision.read(a), precision.read(b)))))
            }

            fn core(op: Op<'_>) -> Rule<Core> {
                parts::core($name, op.result_type(0))
            }

            fn write_core(op: Op<'_>, frame: &Frame, wires: Wires) -> askama::Result<String> {
                parts::instance(op, frame, wires, parts::$part, op.result_type(0), $more)
            }
        }
    )*};
}

float_ops! {
    /// `addf`: the sum.
    AddFOp "addf" FLOAT_BINARY: |a, b| a + b, ADD "", Some((6, 12));
    /// `subf`: the difference.
    SubFOp "subf" FLOAT_BINARY: |a, b| a - b, ADD ", .SUBTRACT(1'b1)", Some((6, 12));
    /// `mulf`: the product.
    MulFOp "mulf" FLOAT_BINARY: |a, b| a * b, MULTIPLY "", Some((2, 6));
    /// `divf`: the quotient.
    DivFOp "divf" FLOAT_BINARY: |a, b| a / b, DIVIDE "", Some((15, 63));
    /// `sqrtf`: the square root.
    SqrtFOp "sqrtf" FLOAT_UNARY: |a, _| a.sqrt(), SQUARE_ROOT "", Some((13, 56));
    /// `minimumf`: the lesser, with -0 below +0, or a NaN if either is one.
    MinimumFOp "minimumf" FLOAT_BINARY: minimum, EXTREME "", None;
    /// `maximumf`: the greater, likewise.
    MaximumFOp "maximumf" FLOAT_BINARY: |a, b| -minimum(-a, -b), EXTREME ", .MAXIMUM(1'b1)", None;
}
