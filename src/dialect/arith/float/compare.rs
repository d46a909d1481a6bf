use std::cmp::Ordering;

use super::parts;
use super::precision::Precision;
use crate::dialect::arith::PREDICATE;
use crate::dialect::arith::{Arithmetic, Core, Format, Function, Wires};
use crate::ir::Op;
use crate::ir::contract::{Frame, Rule};
use crate::op_handle;

const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
const UNORDERED: u8 = 8;

op_handle!(
    /// `cmpf`: compares two floats. If either is a NaN, the `o` predicates fail and the `u` predicates hold.
    pub CmpFOp
);

fn predicate(op: Op<'_>) -> &'static str {
    CmpFOp::PREDICATES[op.count(PREDICATE).unwrap_or(0) as usize]
}

/// The set of relations for which the op's predicate holds.
fn accepted(op: Op<'_>) -> u8 {
    let word = predicate(op);
    let ordered = match word {
        "oeq" | "ueq" => EQUAL,
        "ogt" | "ugt" => GREATER,
        "oge" | "uge" => GREATER | EQUAL,
        "olt" | "ult" => LESS,
        "ole" | "ule" => LESS | EQUAL,
        "one" | "une" => LESS | GREATER,
        "ord" | "true" => LESS | GREATER | EQUAL,
        _ => 0,
    };
    if word.starts_with('u') || word == "true" { ordered | UNORDERED } else { ordered }
}

fn relation(a: f64, b: f64) -> u8 {
    match a.partial_cmp(&b) {
        Some(Ordering::Equal) => EQUAL,
        Some(Ordering::Greater) => GREATER,
        Some(Ordering::Less) => LESS,
        None => UNORDERED,
    }
}

impl Arithmetic for CmpFOp {
    const NAME: &'static str = "handshake.cmpf";
    const FORMAT: Format = Format::FLOAT_COMPARE;
    const PREDICATES: &'static [&'static str] = &[
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une",
        "uno", "true",
    ];

    fn usual_latency(op: Op<'_>) -> Option<u32> {
        Some(u32::from(Precision::of(op.operand_type(0)).ok()? == Precision::Double))
    }

    fn function(op: Op<'_>) -> Rule<Function> {
        let (precision, accepted) = (Precision::of(op.operand_type(0))?, accepted(op));
        Ok(Box::new(move |a, b| (relation(precision.read(a), precision.read(b)) & accepted != 0).into()))
    }

    fn core(op: Op<'_>) -> Rule<Core> {
        parts::core(&format!("cmpf_{}", predicate(op)), op.operand_type(0))
    }

    fn write_core(op: Op<'_>, frame: &Frame, wires: Wires) -> askama::Result<String> {
        let more = format!(", .ACCEPT(4'b{:04b})", accepted(op));
        parts::instance(op, frame, wires, parts::COMPARE, op.operand_type(0), &more)
    }
}
