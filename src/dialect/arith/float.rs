//! Floating-point ops: syntax and rules.

use super::integer::keeps_type;
use super::{Arithmetic, Core, Format, Function, Wires};
use crate::ir::Op;
use crate::ir::contract::{Frame, Rule};
use crate::op_handle;

const NO_UNIT: &str = "building floating-point ops is not supported";

macro_rules! float_ops {
    ($($handle:ident $name:literal $format:ident $rules:expr, $predicates:expr;)*) => {
        register!($($handle),*);
        $(
        op_handle!(#[doc = concat!("`", $name, "`.")] pub $handle);

        impl Arithmetic for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const FORMAT: Format = Format::$format;
            const PREDICATES: &'static [&'static str] = $predicates;

            fn rules(op: Op<'_>) -> Rule {
                $rules(op)
            }

            fn function(_: Op<'_>) -> Rule<Function> {
                Err(NO_UNIT.into())
            }

            fn core(_: Op<'_>) -> Rule<Core> {
                Err(NO_UNIT.into())
            }

            fn write_core(_: Op<'_>, _: &Frame, _: Wires) -> askama::Result<String> {
                Err(askama::Error::custom(NO_UNIT))
            }
        }
    )*};
}

fn free(_: Op<'_>) -> Rule {
    Ok(())
}

float_ops! {
    AddFOp "addf" FLOAT_BINARY free, &[];
    SubFOp "subf" FLOAT_BINARY free, &[];
    MulFOp "mulf" FLOAT_BINARY free, &[];
    DivFOp "divf" FLOAT_BINARY free, &[];
    MaximumFOp "maximumf" FLOAT_BINARY free, &[];
    MinimumFOp "minimumf" FLOAT_BINARY free, &[];
    CmpFOp "cmpf" FLOAT_COMPARE free,
        &["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"];
    NegFOp "negf" FLOAT_UNARY free, &[];
    SqrtFOp "sqrtf" FLOAT_UNARY free, &[];
    AbsFOp "absf" FLOAT_CAST keeps_type, &[];
    ExtFOp "extf" FLOAT_CAST free, &[];
    TruncFOp "truncf" FLOAT_CAST free, &[];
    SiToFpOp "sitofp" INT_TO_FLOAT free, &[];
    UiToFpOp "uitofp" INT_TO_FLOAT free, &[];
    FpToSiOp "fptosi" FLOAT_TO_INT free, &[];
    FpToUiOp "fptoui" FLOAT_TO_INT free, &[];
    BitcastOp "bitcast" ANY_CAST free, &[];
}
