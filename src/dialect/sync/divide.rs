use smol_str::format_smolstr;

use super::{SYNTAX, bit, is_high, junk, read};
use crate::dialect::arith::divide;
use crate::ir::contract::{Class, Frame, Io, Model, OpDef, Port, Rule, Shape, Unit};
use crate::ir::{Bits, Op};
use crate::op_handle;

register!(DivideOp);

op_handle!(
    /// `sync.divide`: one division at a time, one bit a cycle. The answer is there for one cycle, [`Self::latency`]
    /// after the strobe.
    pub DivideOp
);

impl DivideOp {
    /// The attribute whose presence makes the operands signed.
    pub const SIGNED: &'static str = "signed";
    /// The attribute whose presence asks for the remainder.
    pub const REMAINDER: &'static str = "remainder";

    /// One cycle a bit, and two for the signs.
    pub fn latency(width: u32) -> u32 {
        width + 2
    }

    fn flags(op: Op<'_>) -> [bool; 2] {
        [Self::SIGNED, Self::REMAINDER].map(|key| op.attr(key).is_some())
    }
}

const fn number(name: &'static str) -> Port<'static> {
    Port::new(name, Class::Integer).bare()
}

impl OpDef for DivideOp {
    const NAME: &'static str = "sync.divide";
    const TIMED_AS: Option<&'static str> = Some("divui");
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[bit("strobe"), number("lhs"), number("rhs")];
    const RESULTS: &'static [Port<'static>] = &[number("result")];

    fn shape(op: Op<'_>) -> Shape {
        let cycles = Self::latency(op.result_type(0).width());
        Shape::new().holding(cycles, 1).every(cycles)
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        let ([signed, remainder], width) = (Self::flags(op), op.result_type(0).width());
        Ok(Box::new(Divider { signed, remainder, width, answer: Bits::ZERO, cycles_left: 0 }))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        let [signed, remainder] = Self::flags(op);
        let (answer, sign) = (if remainder { "rem" } else { "div" }, if signed { "si" } else { "ui" });
        Ok(Unit::clocked(format_smolstr!("sync_{answer}{sign}_serial")))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        let [signed, remainder] = Self::flags(op);
        render!("sync/divide.sv", frame, signed: bool = signed, remainder: bool = remainder)
    }
}

struct Divider {
    signed: bool,
    remainder: bool,
    width: u32,
    answer: Bits,
    /// Counts the cycle in which the answer is shown.
    cycles_left: u32,
}

impl Model for Divider {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, Some(if self.cycles_left == 1 { self.answer.clone() } else { junk(self.width) }));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        if is_high(io, 0) {
            let number =
                |at| if self.signed { read(io, at).signed(self.width) } else { read(io, at).unsigned() };
            self.answer = Bits::wrap(divide(number(1), number(2), !self.remainder), self.width);
            self.cycles_left = DivideOp::latency(self.width) + 1;
        }
        let was_working = self.cycles_left > 0;
        self.cycles_left -= u32::from(was_working);
        was_working
    }
}
