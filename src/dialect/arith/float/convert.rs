//! Conversions between the float formats, and between them and integers of any width.

use super::parts;
use super::precision::Precision;
use crate::dialect::arith::integer::{SIGNED, UNSIGNED};
use crate::dialect::arith::shell::casts;
use crate::dialect::arith::{Arithmetic, Core, Format, Function, Wires};
use crate::ir::contract::{Frame, Rule};
use crate::ir::{Bits, IBig, Op};
use crate::op_handle;

register!(ExtFOp, TruncFOp, SiToFpOp, UiToFpOp, FpToSiOp, FpToUiOp);

macro_rules! resizes {
    ($($(#[$doc:meta])* $handle:ident $name:literal: from $order:tt to, $part:ident;)*) => {$(
        op_handle!($(#[$doc])* pub $handle);

        impl Arithmetic for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const FORMAT: Format = Format::FLOAT_CAST;

            fn rules(op: Op<'_>) -> Rule {
                casts(op, |from, to| from.width() $order to.width())
            }

            fn function(op: Op<'_>) -> Rule<Function> {
                let (from, to) = (Precision::of(op.operand_type(0))?, Precision::of(op.result_type(0))?);
                Ok(Box::new(move |a, _| to.round(from.read(a))))
            }

            fn core(op: Op<'_>) -> Rule<Core> {
                Precision::of(op.result_type(0))?;
                parts::core($name, op.operand_type(0))
            }

            fn write_core(op: Op<'_>, frame: &Frame, wires: Wires) -> askama::Result<String> {
                let to = Precision::of(op.result_type(0)).map_err(askama::Error::custom)?;
                parts::instance(op, frame, wires, parts::$part, op.operand_type(0), &format!(", {}", to.params("TO_")))
            }
        }
    )*};
}

resizes! {
    /// `extf`: the same number in a wider format.
    ExtFOp "extf": from < to, EXTEND;
    /// `truncf`: the nearest number in a narrower format.
    TruncFOp "truncf": from > to, TRUNCATE;
}

fn from_integer(op: Op<'_>, signed: bool) -> Rule<Function> {
    let (width, precision) = (op.operand_type(0).width(), Precision::of(op.result_type(0))?);
    Ok(Box::new(move |a, _| {
        let integer = if signed { a.signed(width) } else { a.unsigned() };
        // An `f32` reached through an `f64` would be rounded twice.
        precision.round(match precision {
            Precision::Single => integer.to_f32().value().into(),
            Precision::Double => integer.to_f64().value(),
        })
    }))
}

fn to_integer(op: Op<'_>, signed: bool) -> Rule<Function> {
    let (precision, width) = (Precision::of(op.operand_type(0))?, op.result_type(0).width());
    let most: IBig = (IBig::ONE << (width - u32::from(signed)) as usize) - 1;
    let least = if signed { !&most } else { IBig::ZERO };
    Ok(Box::new(move |a, _| {
        let value = precision.read(a);
        let integer = match IBig::try_from(value.trunc()) {
            Ok(integer) => integer.clamp(least.clone(), most.clone()),
            Err(_) if value == f64::INFINITY => most.clone(),
            Err(_) if value == f64::NEG_INFINITY => least.clone(),
            Err(_) => IBig::ZERO,
        };
        Bits::wrap(integer, width)
    }))
}

macro_rules! conversions {
    ($($(#[$doc:meta])* $handle:ident $name:literal $format:ident:
        $function:ident($sign:ident), $part:ident of $float:ident, $width:literal;)*) => {$(
        op_handle!($(#[$doc])* pub $handle);

        impl Arithmetic for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const FORMAT: Format = Format::$format;

            fn usual_latency(_: Op<'_>) -> Option<u32> {
                Some(5)
            }

            fn function(op: Op<'_>) -> Rule<Function> {
                $function(op, $sign)
            }

            fn core(op: Op<'_>) -> Rule<Core> {
                parts::core($name, op.$float(0))
            }

            fn write_core(op: Op<'_>, frame: &Frame, wires: Wires) -> askama::Result<String> {
                let more = format!(", .W({}), .SIGNED(1'b{})", $width, u8::from($sign));
                parts::instance(op, frame, wires, parts::$part, op.$float(0), &more)
            }
        }
    )*};
}

conversions! {
    /// `sitofp`: the float nearest to a signed integer.
    SiToFpOp "sitofp" INT_TO_FLOAT: from_integer(SIGNED), FROM_INTEGER of result_type, "W";
    /// `uitofp`: the float nearest to an unsigned integer.
    UiToFpOp "uitofp" INT_TO_FLOAT: from_integer(UNSIGNED), FROM_INTEGER of result_type, "W";
    /// `fptosi`: a float as a signed integer: towards zero, saturating, and 0 for a NaN.
    FpToSiOp "fptosi" FLOAT_TO_INT: to_integer(SIGNED), TO_INTEGER of operand_type, "OUT_W";
    /// `fptoui`: likewise, as an unsigned integer.
    FpToUiOp "fptoui" FLOAT_TO_INT: to_integer(UNSIGNED), TO_INTEGER of operand_type, "OUT_W";
}
