//! Integer ops whose core is one expression. Results wrap.

use super::shell::casts;
use super::{Arithmetic, Format, Function, Wires};
use crate::ir::contract::{Frame, Rule};
use crate::ir::{Bits, IBig, Op};
use crate::op_handle;

register!(AddIOp, SubIOp, AndIOp, OrIOp, XorIOp, ShlIOp, ShrSiOp, ShrUiOp, NotIOp, AbsIOp);

/// The function that applies `exact` to operands read as signed or unsigned numbers, and wraps the answer.
pub(super) fn wrapping(
    op: Op<'_>,
    signed: bool,
    exact: impl Fn(IBig, IBig) -> IBig + 'static,
) -> Rule<Function> {
    let (from, to) = (op.operand_type(0).width(), op.result_type(0).width());
    let read = move |bits: &Bits| if signed { bits.signed(from) } else { bits.unsigned() };
    Ok(Box::new(move |a, b| Bits::wrap(exact(read(a), read(b)), to)))
}

/// A core that is one assignment. `{a}` and `{b}` stand for the operands, and `{by}` for `{b}` as a shift.
pub(super) fn assign(wires: Wires, expression: &str) -> askama::Result<String> {
    // Verilator refuses to shift by a constant of more than 32 bits.
    let by = if wires.b_is_constant { "({b} < W'(W) ? 32'({b}) : W)" } else { "{b}" };
    let expression = expression.replace("{by}", by).replace("{a}", wires.a).replace("{b}", wires.b);
    Ok(format!("  assign {} = {expression};", wires.y))
}

/// A shift of the whole width or more leaves only zeros or sign bits.
fn shift(op: Op<'_>, signed: bool, apply: fn(IBig, usize) -> IBig) -> Rule<Function> {
    let width = op.result_type(0).width();
    let read = move |bits: &Bits| if signed { bits.signed(width) } else { bits.unsigned() };
    Ok(Box::new(move |a, b| Bits::wrap(apply(read(a), b.index().min(width as usize)), width)))
}

macro_rules! integer_ops {
    ($($handle:ident $name:literal $format:ident: $lift:ident($sign:ident, $exact:expr), $verilog:literal;)*) => {$(
        op_handle!(#[doc = concat!("`", $name, "`: `", $verilog, "`.")] pub $handle);

        impl Arithmetic for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const FORMAT: Format = Format::$format;

            fn rules(op: Op<'_>) -> Rule {
                keeps_type(op)
            }

            fn function(op: Op<'_>) -> Rule<Function> {
                $lift(op, $sign, $exact)
            }

            fn write_core(_: Op<'_>, _: &Frame, wires: Wires) -> askama::Result<String> {
                assign(wires, $verilog)
            }
        }
    )*};
}

pub(super) const SIGNED: bool = true;
pub(super) const UNSIGNED: bool = false;

integer_ops! {
    AddIOp "addi" INT_BINARY: wrapping(UNSIGNED, |a, b| a + b), "{a} + {b}";
    SubIOp "subi" INT_BINARY: wrapping(UNSIGNED, |a, b| a - b), "{a} - {b}";
    AndIOp "andi" INT_BINARY: wrapping(UNSIGNED, |a, b| a & b), "{a} & {b}";
    OrIOp "ori" INT_BINARY: wrapping(UNSIGNED, |a, b| a | b), "{a} | {b}";
    XorIOp "xori" INT_BINARY: wrapping(UNSIGNED, |a, b| a ^ b), "{a} ^ {b}";
    ShlIOp "shli" INT_BINARY: shift(UNSIGNED, |a, by| a << by), "{a} << {by}";
    ShrSiOp "shrsi" INT_BINARY: shift(SIGNED, |a, by| a >> by), "$signed({a}) >>> {by}";
    ShrUiOp "shrui" INT_BINARY: shift(UNSIGNED, |a, by| a >> by), "{a} >> {by}";
    NotIOp "noti" INT_UNARY: wrapping(UNSIGNED, |a, _| !a), "~{a}";
    AbsIOp "absi" INT_CAST: wrapping(SIGNED, |a, _| a.clone().max(-a)), "{a}[W-1] ? -{a} : {a}";
}

/// `absi` and `absf` are written like casts, with one type twice.
pub(super) fn keeps_type(op: Op<'_>) -> Rule {
    casts(op, |from, to| from == to)
}
