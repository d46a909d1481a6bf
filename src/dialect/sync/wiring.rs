//! Ops without state.

use smol_str::format_smolstr;

use super::{SYNTAX, bit, is_high, read, word};
use crate::dialect::common::stateless;
use crate::dialect::numbered;
use crate::dialect::steering::ConstantOp;
use crate::ir::contract::{Class, Frame, Io, Model, OpDef, Port, Rule, Shape, Unit, ensure, ins, outs};
use crate::ir::{Bits, Op, Scalar};
use crate::op_handle;

register!(FanoutOp, DropOp, LiteralOp, SliceOp, ChooseOp, ProductOp);

/// Defines an op whose results are all one function of its operands.
macro_rules! function {
    (
        $(#[$doc:meta])* $handle:ident $name:literal $operands:expr => $results:expr;
        timed_as: $like:literal, rules: $rules:expr, meaning: $meaning:expr, unit: $unit:expr, text: $text:expr $(,)?
    ) => {
        op_handle!($(#[$doc])* pub $handle);

        impl OpDef for $handle {
            const NAME: &'static str = concat!("sync.", $name);
            const TIMED_AS: Option<&'static str> = Some($like);
            const SYNTAX: &'static [&'static str] = SYNTAX;
            const OPERANDS: &'static [Port<'static>] = &$operands;
            const RESULTS: &'static [Port<'static>] = &$results;

            fn verify(op: Op<'_>) -> Rule {
                $rules(op)
            }

            fn shape(_: Op<'_>) -> Shape {
                Shape::new().path(ins(..).data(), outs(..).data())
            }

            fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
                let meaning = $meaning(op);
                let offer = move |io: &mut Io<'_>| {
                    let value: Bits = meaning(io);
                    (0..io.results()).for_each(|result| io.offer(result, Some(value.clone())));
                };
                stateless(offer, |_| {})
            }

            fn unit(op: Op<'_>) -> Rule<Unit> {
                Ok($unit(op))
            }

            fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
                $text(op, frame)
            }
        }
    };
}

fn free(_: Op<'_>) -> Rule {
    Ok(())
}

function! {
    /// `sync.fanout`: one wire to several readers.
    FanoutOp "fanout" [word("ins")] => [word("outs").at_least(1)];
    timed_as: "trunci",
    rules: free,
    meaning: |_| |io: &Io<'_>| read(io, 0),
    unit: |op: Op<'_>| Unit::combinational(format_smolstr!("sync_fanout{}", op.results().len())),
    text: |op: Op<'_>, frame| {
        render!("sync/fanout.sv", frame, outputs: Vec<String> = numbered("outs", op.results().len()))
    },
}

function! {
    /// `sync.drop`: the end of a wire that nothing reads.
    DropOp "drop" [word("ins")] => [];
    timed_as: "trunci",
    rules: free,
    meaning: |_| |_: &Io<'_>| Bits::ZERO,
    unit: |_| Unit::combinational("sync_drop"),
    text: |_, frame| render!("sync/drop.sv", frame),
}

fn literal(op: Op<'_>) -> Bits {
    ConstantOp::value(op).cloned().unwrap_or_default()
}

function! {
    /// `sync.literal`: a wire tied to its `value`.
    LiteralOp "literal" [] => [word("outs")];
    timed_as: "trunci",
    rules: ConstantOp::verify,
    meaning: |op| {
        let value = literal(op);
        move |_: &Io<'_>| value.clone()
    },
    unit: |op: Op<'_>| Unit::combinational("sync_literal").bits("VALUE", literal(op), op.result_type(0).width()),
    text: |_, frame| render!("sync/literal.sv", frame),
}

impl SliceOp {
    /// The attribute that counts the zeros put below the operand.
    pub const UP: &'static str = "up";
    /// The attribute that counts the low bits then dropped.
    pub const DOWN: &'static str = "down";
    /// The attribute whose presence fills the top with the sign.
    pub const SIGNED: &'static str = "signed";

    fn shifts(op: Op<'_>) -> [u32; 2] {
        [Self::UP, Self::DOWN].map(|key| op.count(key).unwrap_or(0))
    }

    /// The operand moved by a constant, and cut or extended to the result's width.
    pub fn function(op: Op<'_>) -> impl Fn(&Bits) -> Bits + use<> {
        let (from, to) = (op.operand_type(0).width(), op.result_type(0).width());
        let ([up, down], signed) = (Self::shifts(op), op.attr(Self::SIGNED).is_some());
        move |bits| {
            let value = if signed { bits.signed(from) } else { bits.unsigned() };
            Bits::wrap(value << up as usize >> down as usize, to)
        }
    }
}

function! {
    /// `sync.slice`: wiring that shifts by a constant, and cuts or extends.
    SliceOp "slice" [word("ins")] => [word("outs").sized("OUT_W")];
    timed_as: "trunci",
    rules: |op: Op<'_>| {
        let is_small = |key| op.attr(key).is_none() || op.count(key).is_some_and(|by| by <= Scalar::MAX_WIDTH);
        let limit = Scalar::MAX_WIDTH;
        ensure!(is_small(SliceOp::UP) && is_small(SliceOp::DOWN), "`up` and `down` must be from 0 to {limit}");
        Ok(())
    },
    meaning: |op| {
        let function = SliceOp::function(op);
        move |io: &Io<'_>| function(&read(io, 0))
    },
    unit: |op: Op<'_>| {
        let name = if op.attr(SliceOp::SIGNED).is_some() { "sync_slice_signed" } else { "sync_slice" };
        let [up, down] = SliceOp::shifts(op);
        Unit::combinational(name).int("UP", up).int("DOWN", down)
    },
    text: |op: Op<'_>, frame| render!("sync/slice.sv", frame, signed: bool = op.attr(SliceOp::SIGNED).is_some()),
}

function! {
    /// `sync.choose`: one of two values.
    ChooseOp "choose" [bit("condition"), word("trueValue"), word("falseValue")] => [word("result")];
    timed_as: "select",
    rules: free,
    meaning: |_| |io: &Io<'_>| read(io, if is_high(io, 0) { 1 } else { 2 }),
    unit: |_| Unit::combinational("sync_choose"),
    text: |_, frame| render!("sync/choose.sv", frame),
}

const fn factor(name: &'static str, width: &'static str) -> Port<'static> {
    Port::new(name, Class::Integer).bare().sized(width)
}

function! {
    /// `sync.product`: the low bits of the product of two signed numbers of any widths.
    ProductOp "product" [factor("lhs", "LHS_W"), factor("rhs", "RHS_W")] => [factor("result", "OUT_W")];
    timed_as: "muli",
    rules: free,
    meaning: |op: Op<'_>| {
        let [left, right, width] = [op.operand_type(0), op.operand_type(1), op.result_type(0)].map(|ty| ty.width());
        move |io: &Io<'_>| Bits::wrap(read(io, 0).signed(left) * read(io, 1).signed(right), width)
    },
    unit: |_| Unit::combinational("sync_product"),
    text: |_, frame| render!("sync/product.sv", frame),
}
