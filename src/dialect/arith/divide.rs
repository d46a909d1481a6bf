//! Division and remainder, towards zero.
//!
//! Nothing traps. Dividing by zero gives a quotient whose magnitude is all ones, and leaves the dividend as remainder.

use super::integer::{SIGNED, UNSIGNED, wrapping};
use super::{Arithmetic, Core, Format, Function, Wires, constant_of};
use crate::dialect::parts;
use crate::dialect::pipeline::MAX_LATENCY;
use crate::ir::contract::{Frame, Rule};
use crate::ir::{Bits, IBig, Op};
use crate::op_handle;

register!(DivSiOp, DivUiOp, RemSiOp, RemUiOp);

const QUOTIENT: bool = true;
const REMAINDER: bool = false;

pub(in crate::dialect) fn divide(a: IBig, b: IBig, wants_quotient: bool) -> IBig {
    match (wants_quotient, b.is_zero()) {
        (QUOTIENT, false) => a / b,
        (QUOTIENT, true) => IBig::from(if a < IBig::ZERO { 1 } else { -1 }),
        (REMAINDER, false) => a % b,
        (REMAINDER, true) => a,
    }
}

/// The remainder is below the divisor, so a constant divisor makes every step narrow.
fn core(op: Op<'_>, signed: bool) -> Core {
    let (mut core, width) = (Core::pipeline(op), op.result_type(0).width());
    let magnitude = |bits: Bits| {
        if signed { Bits::wrap(bits.signed(width).max(-bits.signed(width)), width) } else { bits }
    };
    let divisor = constant_of(op.module(), op.operand(1)).filter(|divisor| *divisor != Bits::ZERO);
    core.unit =
        core.unit.int("REST_W", divisor.map_or(width, |divisor| magnitude(divisor).significant_bits()));
    core
}

fn write_core(frame: &Frame, wires: Wires, signed: bool, wants_quotient: bool) -> askama::Result<String> {
    render!("arith/divide.sv", frame, wires: Wires = wires, signed: bool = signed, wants_quotient: bool = wants_quotient)
}

macro_rules! divisions {
    ($($(#[$doc:meta])* $handle:ident $name:literal: $sign:ident $answer:ident;)*) => {$(
        op_handle!($(#[$doc])* pub $handle);

        impl Arithmetic for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const FORMAT: Format = Format::INT_BINARY;

            /// One cycle a bit, and two for the signs.
            fn usual_latency(op: Op<'_>) -> Option<u32> {
                Some(MAX_LATENCY.min(op.result_type(0).width() + 2))
            }

            fn function(op: Op<'_>) -> Rule<Function> {
                wrapping(op, $sign, |a, b| divide(a, b, $answer))
            }

            fn core(op: Op<'_>) -> Rule<Core> {
                Ok(core(op, $sign))
            }

            fn write_core(_: Op<'_>, frame: &Frame, wires: Wires) -> askama::Result<String> {
                write_core(frame, wires, $sign, $answer)
            }
        }
    )*};
}

divisions! {
    /// `divsi`: the signed quotient.
    DivSiOp "divsi": SIGNED QUOTIENT;
    /// `divui`: the unsigned quotient.
    DivUiOp "divui": UNSIGNED QUOTIENT;
    /// `remsi`: the signed remainder, which has the dividend's sign.
    RemSiOp "remsi": SIGNED REMAINDER;
    /// `remui`: the unsigned remainder.
    RemUiOp "remui": UNSIGNED REMAINDER;
}
