//! Changes of integer width. Equal widths are legal.

use super::integer::{SIGNED, UNSIGNED, assign, wrapping};
use super::shell::casts;
use super::{Arithmetic, Format, Function, Wires};
use crate::ir::Op;
use crate::ir::contract::{Frame, Rule};
use crate::op_handle;

register!(ExtSiOp, ExtUiOp, TruncIOp);

macro_rules! casts {
    ($($(#[$doc:meta])* $handle:ident $name:literal: $sign:ident, from $order:tt to, $verilog:literal;)*) => {$(
        op_handle!($(#[$doc])* pub $handle);

        impl Arithmetic for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const FORMAT: Format = Format::INT_CAST;

            fn rules(op: Op<'_>) -> Rule {
                casts(op, |from, to| from.width() $order to.width())
            }

            fn function(op: Op<'_>) -> Rule<Function> {
                wrapping(op, $sign, |a, _| a)
            }

            fn write_core(_: Op<'_>, _: &Frame, wires: Wires) -> askama::Result<String> {
                assign(wires, $verilog)
            }
        }
    )*};
}

casts! {
    /// `extsi`: widens with copies of the sign.
    ExtSiOp "extsi": SIGNED, from <= to, "OUT_W'($signed({a}))";
    /// `extui`: widens with zeros.
    ExtUiOp "extui": UNSIGNED, from <= to, "OUT_W'({a})";
    /// `trunci`: keeps the low bits.
    TruncIOp "trunci": UNSIGNED, from >= to, "{a}[OUT_W-1:0];\n  wire unused_high_bits = ^{a}";
}
