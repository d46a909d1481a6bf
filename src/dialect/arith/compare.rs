use std::cmp::Ordering;

use smol_str::format_smolstr;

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
        Self::ALL[op.count("predicate").unwrap_or(0) as usize]
    }

    /// Whether it reads its operands as signed numbers.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Its Verilog operator, and its meaning.
    fn relation(self) -> (&'static str, fn(Ordering) -> bool) {
        match self {
            Self::Eq => ("==", Ordering::is_eq),
            Self::Ne => ("!=", Ordering::is_ne),
            Self::Slt | Self::Ult => ("<", Ordering::is_lt),
            Self::Sle | Self::Ule => ("<=", Ordering::is_le),
            Self::Sgt | Self::Ugt => (">", Ordering::is_gt),
            Self::Sge | Self::Uge => (">=", Ordering::is_ge),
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
        let (_, holds) = predicate.relation();
        wrapping(op, predicate.is_signed(), move |a, b| holds(a.cmp(&b)).into())
    }

    fn core(op: Op<'_>) -> Rule<Core> {
        let name = format_smolstr!("cmpi_{}", Self::PREDICATES[IntPredicate::of(op) as usize]);
        Ok(Core { unit: Unit::combinational(name), is_pipelined: false })
    }

    fn write_core(op: Op<'_>, _: &Frame, wires: Wires) -> askama::Result<String> {
        let predicate = IntPredicate::of(op);
        let (a, b) = if predicate.is_signed() { ("$signed({a})", "$signed({b})") } else { ("{a}", "{b}") };
        assign(wires, &format!("{a} {} {b}", predicate.relation().0))
    }
}
