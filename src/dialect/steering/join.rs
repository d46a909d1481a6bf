use smol_str::format_smolstr;

use crate::dialect::numbered;
use crate::dialect::pipeline::{self, Pipeline};
use crate::ir::Op;
use crate::ir::contract::{Class, Frame, Io, Model, OpDef, Port, Rule, Shape, Unit};
use crate::op_handle;

macro_rules! join {
    ($(#[$doc:meta])* $handle:ident, $name:literal, $class:expr) => {
        op_handle!($(#[$doc])* pub $handle);

        impl OpDef for $handle {
            const NAME: &'static str = $name;
            const SYNTAX: &'static [&'static str] = &["{%..}{attrs} : {type %.. ^0}"];
            const OPERANDS: &'static [Port<'static>] = &[Port::new("ins", $class).sized("W").at_least(1)];
            const RESULTS: &'static [Port<'static>] = &[Port::new("outs", $class).sized("W")];

            fn shape(op: Op<'_>) -> Shape {
                pipeline::shape(0, op.operands().len())
            }

            fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
                Ok(Box::new(Pipeline::new(0, |io: &Io<'_>| io.input(0).filter(|_| io.all_valid()).cloned())))
            }

            fn unit(op: Op<'_>) -> Rule<Unit> {
                Ok(Unit::combinational(format_smolstr!("{}{}", op.kind().mnemonic(), op.operands().len())))
            }

            fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
                write_join(op, frame)
            }
        }
    };
}

join!(
    /// `join`: one control token for a token on every input.
    JoinOp, "handshake.join", Class::Control
);
join!(
    /// `blocker`: passes its first input's token once every input has one.
    BlockerOp, "handshake.blocker", Class::Token
);

fn write_join(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
    render!("steering/join.sv", frame, inputs: Vec<String> = numbered("ins", op.operands().len()))
}
