use super::integer::{UNSIGNED, wrapping};
use super::{Arithmetic, Core, Format, Function, Wires};
use crate::dialect::parts;
use crate::ir::Op;
use crate::ir::contract::{Frame, Rule};
use crate::op_handle;

op_handle!(
    /// `muli`: the low half of a product.
    pub MulIOp
);

impl Arithmetic for MulIOp {
    const NAME: &'static str = "handshake.muli";
    const FORMAT: Format = Format::INT_BINARY;

    fn usual_latency(_: Op<'_>) -> Option<u32> {
        Some(4)
    }

    fn function(op: Op<'_>) -> Rule<Function> {
        wrapping(op, UNSIGNED, |a, b| a * b)
    }

    fn core(op: Op<'_>) -> Rule<Core> {
        Ok(Core::pipeline(op))
    }

    fn write_core(_: Op<'_>, frame: &Frame, wires: Wires) -> askama::Result<String> {
        render!("arith/multiply.sv", frame, wires: Wires = wires)
    }
}
