//! Ops that touch only the sign bit, or no bit. A NaN keeps its payload.

use super::precision::Precision;
use crate::dialect::arith::integer::{assign, keeps_type};
use crate::dialect::arith::shell::casts;
use crate::dialect::arith::{Arithmetic, Core, Format, Function, Wires};
use crate::ir::contract::{Frame, Rule};
use crate::ir::{Bits, Op, Scalar};
use crate::op_handle;

register!(NegFOp, AbsFOp, BitcastOp);

fn keeps_width(op: Op<'_>) -> Rule {
    casts(op, |from, to| from.width() == to.width())
}

fn check_formats(op: Op<'_>) -> Rule {
    let types = [op.operand_type(0), op.result_type(0)].into_iter();
    types
        .filter(|ty| ty.scalar().is_some_and(Scalar::is_float))
        .try_for_each(|ty| Precision::of(ty).map(drop))
}

macro_rules! bit_ops {
    ($($(#[$doc:meta])* $handle:ident $name:literal $format:ident $rules:path: $apply:expr, $verilog:literal;)*) => {$(
        op_handle!($(#[$doc])* pub $handle);

        impl Arithmetic for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const FORMAT: Format = Format::$format;

            fn rules(op: Op<'_>) -> Rule {
                $rules(op)
            }

            fn function(op: Op<'_>) -> Rule<Function> {
                check_formats(op)?;
                let (apply, sign): (fn(&Bits, u32) -> Bits, _) = ($apply, op.result_type(0).width() - 1);
                Ok(Box::new(move |a, _| apply(a, sign)))
            }

            fn core(op: Op<'_>) -> Rule<Core> {
                check_formats(op).map(|()| Core::function(op))
            }

            fn write_core(_: Op<'_>, _: &Frame, wires: Wires) -> askama::Result<String> {
                assign(wires, $verilog)
            }
        }
    )*};
}

bit_ops! {
    /// `negf`: flips the sign.
    NegFOp "negf" FLOAT_UNARY keeps_type: |a, sign| (a.low() ^ 1 << sign).into(), "{!{a}[W-1], {a}[W-2:0]}";
    /// `absf`: clears the sign.
    AbsFOp "absf" FLOAT_CAST keeps_type: |a, sign| (a.low() & !(1 << sign)).into(),
        "{1'b0, {a}[W-2:0]};\n  wire unused_sign = {a}[W-1]";
    /// `bitcast`: the same bits as another type of that width.
    BitcastOp "bitcast" ANY_CAST keeps_width: |a, _| a.clone(), "{a}";
}
