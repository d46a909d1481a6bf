use super::{Buffer, Fifo};
use crate::dialect::common::{INS, OUTS};
use crate::ir::contract::{Frame, Lane, Lanes, Model, OpDef, Port, Room, Rule, Shape, Unit};
use crate::ir::{Bits, IBig, Op};
use crate::op_handle;

op_handle!(
    /// `init`: a skid slot that is full after reset.
    pub InitOp
);

impl InitOp {
    /// All ones if `hw.parameters` has `INIT_TOKEN = true`, and otherwise all zeros.
    fn token(op: Op<'_>) -> Bits {
        let flag = op
            .attr("hw.parameters")
            .and_then(|parameters| parameters.as_dict()?.get("INIT_TOKEN")?.as_count());
        Bits::wrap(-IBig::from(flag == Some(1)), op.result_type(0).width())
    }
}

impl OpDef for InitOp {
    const NAME: &'static str = "handshake.init";
    const SYNTAX: &'static [&'static str] = &["{%0}{attrs} : {type %0 ^0}"];
    const OPERANDS: &'static [Port<'static>] = &[INS];
    const RESULTS: &'static [Port<'static>] = &[OUTS];

    fn shape(_: Op<'_>) -> Shape {
        Buffer::SKID.shape()
    }

    fn lanes(_: Op<'_>) -> Lanes {
        [Lane { before: Room::SKID, is_primed: true, ..Lane::new([0], [0]) }].into()
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Fifo::new(Buffer::SKID, 0, 0).holding(Self::token(op))))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(match op.result_type(0).width() {
            0 => Unit::clocked("init"),
            width => Unit::clocked("init").bits("TOKEN", Self::token(op), width),
        })
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("buffer/init.sv", frame)
    }
}
