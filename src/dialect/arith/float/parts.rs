//! The float cores, and the modules that they share. Each serves both formats.

use askama::Template;
use smol_str::format_smolstr;

use super::precision::Precision;
use crate::dialect::arith::{Core, Wires};
use crate::dialect::parts::DELAY;
use crate::ir::contract::{Frame, Part, Rule, Unit};
use crate::ir::{Op, Type};

macro_rules! parts {
    ($($visibility:vis $part:ident $name:literal $path:literal;)*) => {$(
        $visibility const $part: Part = {
            #[derive(Template)]
            #[template(path = $path)]
            struct View<'a> {
                m: &'a Frame,
            }
            Part { name: $name, write: |m| View { m }.render() }
        };
    )*};
}

parts! {
    pub(super) ADD "float_add" "float/add.sv";
    pub(super) COMPARE "float_compare" "float/compare.sv";
    pub(super) DIVIDE "float_divide" "float/divide.sv";
    pub(super) EXTEND "float_extend" "float/extend.sv";
    pub(super) EXTREME "float_extreme" "float/extreme.sv";
    pub(super) FROM_INTEGER "float_from_integer" "float/from_integer.sv";
    pub(super) MULTIPLY "float_multiply" "float/multiply.sv";
    pub(super) SQUARE_ROOT "float_square_root" "float/square_root.sv";
    pub(super) TO_INTEGER "float_to_integer" "float/to_integer.sv";
    pub(super) TRUNCATE "float_truncate" "float/truncate.sv";
    CLASSIFY "float_classify" "float/classify.sv";
    CUT "float_cut" "float/cut.sv";
    FIT "float_fit" "float/fit.sv";
    LEADING_ZEROS "float_leading_zeros" "float/leading_zeros.sv";
    NORMALISE "float_normalise" "float/normalise.sv";
    ORDER "float_order" "float/order.sv";
    ROUND "float_round" "float/round.sv";
    SHIFT_RIGHT "float_shift_right" "float/shift_right.sv";
    UNPACK "float_unpack" "float/unpack.sv";
}

/// The core called `stem` for floats of type `ty`, as in `addf_f32`.
pub(super) fn core(stem: &str, ty: Type) -> Rule<Core> {
    let name = format_smolstr!("{stem}_{}", Precision::of(ty)?);
    Ok(Core { unit: Unit::combinational(name), is_pipelined: true })
}

/// An instance of `part` for floats of type `ty`. `more` lists further parameters, each after a comma.
pub(super) fn instance(
    op: Op<'_>,
    frame: &Frame,
    wires: Wires,
    part: Part,
    ty: Type,
    more: &str,
) -> askama::Result<String> {
    render!(
        "float/core.sv",
        frame,
        part: Part = part,
        params: String = Precision::of(ty).map_err(askama::Error::custom)?.params("") + more,
        wires: Wires = wires,
        is_binary: bool = op.operands().len() == 2,
    )
}
