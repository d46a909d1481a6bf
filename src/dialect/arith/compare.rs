use std::cmp::Ordering;

use smol_str::format_smolstr;

use super::PREDICATE;
use super::integer::{assign, wrapping};
use super::{Arithmetic, Core, Format, Function, Wires};
use crate::ir::Op;
use crate::ir::contract::{Frame, Rule, Unit};
use crate::op_handle;

/// The `predicate` of `cmpi`, in the order of its codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the variants are MLIR's keywords")]
pub enum IntPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntPredicate {
    /// Every predicate, by code.
    pub const ALL: [Self; 10] = [
        Self::Eq,
        Self::Ne,
        Self::Slt,
        Self::Sle,
        Self::Sgt,
        Self::Sge,
        Self::Ult,
        Self::Ule,
        Self::Ugt,
        Self::Uge,
    ];

    /// The predicate of a valid `cmpi`.
    pub fn of(op: Op<'_>) -> Self {
        Self::ALL[op.count(PREDICATE).unwrap_or(0) as usize]
    }

    /// Whether it reads its operands as signed numbers.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// The same relation between unsigned numbers.
    pub fn unsigned(self) -> Self {
        if self.is_signed() {
            Self::ALL[self as usize + Self::Ult as usize - Self::Slt as usize]
        } else {
            self
        }
    }

    fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }
}

op_handle!(
    /// `cmpi`: compares two integers.
    pub CmpIOp
);

impl Arithmetic for CmpIOp {
    const NAME: &'static str = "handshake.cmpi";
    const FORMAT: Format = Format::INT_COMPARE;
    const PREDICATES: &'static [&'static str] =
        &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

    fn function(op: Op<'_>) -> Rule<Function> {
        let predicate = IntPredicate::of(op);
        wrapping(op, predicate.is_signed(), move |a, b| predicate.holds(a.cmp(&b)).into())
    }

    fn core(op: Op<'_>) -> Rule<Core> {
        let name = format_smolstr!("cmpi_{}", Self::PREDICATES[IntPredicate::of(op) as usize]);
        Ok(Core { unit: Unit::combinational(name), is_pipelined: false })
    }

    fn write_core(op: Op<'_>, frame: &Frame, wires: Wires) -> askama::Result<String> {
        use IntPredicate::*;
        let predicate = IntPredicate::of(op);
        let sides = match predicate {
            Eq => return assign(wires, "{a} == {b}"),
            Ne => return assign(wires, "{a} != {b}"),
            Slt | Ult | Sle | Ule => [wires.a, wires.b],
            Sgt | Ugt | Sge | Uge => [wires.b, wires.a],
        };
        less(frame, sides, predicate.is_signed(), matches!(predicate, Sle | Ule | Sge | Uge), wires.y)
    }
}

/// Verilog that drives `result` with whether the first is less than the second.
fn less(
    frame: &Frame,
    [left, right]: [&'static str; 2],
    signed: bool,
    or_equal: bool,
    result: &'static str,
) -> askama::Result<String> {
    render!(
        "arith/borrow.sv",
        frame,
        left: &'static str = left,
        right: &'static str = right,
        result: &'static str = result,
        signed: bool = signed,
        or_equal: bool = or_equal,
    )
}

macro_rules! extremes {
    ($($handle:ident $name:literal $signed:literal $exact:expr, $verilog:literal;)*) => {$(
        op_handle!(#[doc = concat!("`", $name, "`: one of two integers, by their order.")] pub $handle);

        impl Arithmetic for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const FORMAT: Format = Format::INT_BINARY;

            fn function(op: Op<'_>) -> Rule<Function> {
                wrapping(op, $signed, $exact)
            }

            fn write_core(_: Op<'_>, frame: &Frame, wires: Wires) -> askama::Result<String> {
                let test = less(frame, [wires.a, wires.b], $signed, false, "is_less")?;
                Ok(format!("  logic is_less;\n{test}\n{}", assign(wires, $verilog)?))
            }
        }
    )*};
}

extremes! {
    MaxSiOp "maxsi" true Ord::max, "is_less ? {b} : {a}";
    MaxUiOp "maxui" false Ord::max, "is_less ? {b} : {a}";
    MinSiOp "minsi" true Ord::min, "is_less ? {a} : {b}";
    MinUiOp "minui" false Ord::min, "is_less ? {a} : {b}";
}
