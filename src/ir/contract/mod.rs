//! What an op states, once: its syntax, ports, rules, timing shape, meaning and RTL.
//!
//! The parser, printer, verifier, loop cutter, interpreter and Verilog writer all read this statement
//! and know no op by name. `examples/custom_op.rs` adds an op from outside the crate.

mod lanes;
mod model;
mod ports;
mod shape;
mod syntax;
mod unit;

pub use lanes::{Duty, Firing, Lane, Lanes, Room};
pub(crate) use model::Wire;
pub use model::{Awaited, Io, Memory, Model};
pub use ports::{Class, Port, PortList, PortName, Ports};
pub use shape::{Path, Pins, Shape, Side, Signal, ins, outs};
pub(crate) use syntax::{Form, Piece, Slice};
pub(crate) use unit::{ADDRESS_PARAM, WORD_PARAM};
pub use unit::{Frame, Param, Part, Unit};

use super::{FuncId, Op, OpHandle, Type};

/// A value, or the cause of a refusal. The caller adds the op's name and place.
pub type Rule<T = ()> = Result<T, String>;

/// Returns the formatted cause unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($cause:tt)+) => {
        if !$condition {
            return Err(format!($($cause)+));
        }
    };
}
pub(crate) use ensure;

const NO_HARDWARE: &str = "this op can be read and printed, but building it is not supported";

/// The definition of an op. Every function but `verify` may assume that the op is valid.
pub trait OpDef: OpHandle {
    /// The name with its dialect, as in `handshake.fork`.
    const NAME: &'static str;

    /// Its custom forms, tried in order; with none, it is always written in generic form.
    ///
    /// A form is the text after the op's name, with these placeholders:
    ///
    /// | Placeholder | Stands for |
    /// |---|---|
    /// | `{%0}`, `{%1..}`, `{%2..-1}` | an operand, or a list of them; `-1` is the last |
    /// | `{attrs}` | the optional attribute dictionary, with the space before it |
    /// | `{type %0 ^..}` | one type for all the operands (`%`) and results (`^`) listed |
    /// | `{full %0}` | the same, printed with its `!handshake` prefix |
    /// | `{types %1..}` | a list with one type each |
    /// | `{signature %.. ^..}` | `(types) -> types` |
    /// | `{size}` | the number of results |
    /// | `{int key}`, `{keyword key}`, `{symbol key}` | an attribute as a number, one of `KEYWORDS`, or `@name` |
    const SYNTAX: &'static [&'static str];

    /// The words of a `{keyword}` placeholder. The attribute holds the word's position.
    const KEYWORDS: &'static [&'static str] = &[];

    /// Its operands. The verifier checks their number and types.
    const OPERANDS: &'static [Port<'static>];

    /// Its results, likewise.
    const RESULTS: &'static [Port<'static>];

    /// Whether all its channels must have the same extra signals.
    const SAME_EXTRAS: bool = true;

    /// The op whose delays stand for its own in a device model that does not list it, as in `addi`.
    const TIMED_AS: Option<&'static str> = None;

    /// Whether its operands are its function's results.
    const IS_TERMINATOR: bool = false;

    /// Which of `SYNTAX` prints it.
    fn form(_op: Op<'_>) -> usize {
        0
    }

    /// Fills in the result types that its custom form leaves out.
    fn infer_results(_operands: &[Option<Type>], _results: &mut [Option<Type>]) {}

    /// Its rules, beyond what `OPERANDS` and `RESULTS` say.
    fn verify(_op: Op<'_>) -> Rule {
        Ok(())
    }

    /// The names of its ports, where they depend on more than their number.
    fn ports(op: Op<'_>) -> Ports<'_> {
        Ports::declared(op)
    }

    /// The function that it instantiates.
    fn callee(_op: Op<'_>) -> Option<FuncId> {
        None
    }

    /// Whether a buffer may be put on the channel into this operand.
    fn takes_buffer(_op: Op<'_>, _operand: usize) -> bool {
        true
    }

    /// The `latency` attribute that it gets if it has none.
    fn default_latency(_op: Op<'_>) -> Option<u32> {
        None
    }

    /// Its timing shape. The default claims every path, which is always safe.
    fn shape(_op: Op<'_>) -> Shape {
        Shape::opaque()
    }

    /// How tokens move through it. The default joins all its operands.
    fn lanes(op: Op<'_>) -> Lanes {
        Lane::whole(op, Firing::Join)
    }

    /// Its meaning: a cycle-level model that agrees with its RTL.
    fn model(_op: Op<'_>) -> Rule<Box<dyn Model>> {
        Err(NO_HARDWARE.into())
    }

    /// The name and parameters of the Verilog module that builds it.
    fn unit(_op: Op<'_>) -> Rule<Unit> {
        Err(NO_HARDWARE.into())
    }

    /// The text of that module. It is called for one op of all those whose units share a name.
    fn write_module(_op: Op<'_>, _frame: &Frame) -> askama::Result<String> {
        Err(askama::Error::custom(NO_HARDWARE))
    }
}
