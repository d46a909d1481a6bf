//! What all arithmetic ops share: the join, the valid pipeline and the stall.

use smol_str::format_smolstr;

use super::constant_of;
use crate::dialect::pipeline::{self, MAX_LATENCY, Pipeline};
use crate::dialect::{parts, sync};
use crate::ir::contract::{Class, Frame, Io, Model, OpDef, Port, Rule, Shape, Unit, ensure};
use crate::ir::{Bits, Op, OpHandle, Scalar, Type};

/// The attribute that holds the code of a comparison.
pub(crate) const PREDICATE: &str = "predicate";

/// The meaning of a core. An op with one operand gets it twice.
pub type Function = Box<dyn Fn(&Bits, &Bits) -> Bits>;

/// The syntax and ports of a family of ops.
#[derive(Clone, Copy)]
pub struct Format {
    syntax: &'static [&'static str],
    operands: &'static [Port<'static>],
    result: &'static [Port<'static>],
}

macro_rules! format_of {
    (binary $class:ident) => {
        format_of!("{%0}, {%1}{attrs} : {type %.. ^0}", ["lhs", "rhs"], $class, Port::new("result", Class::$class))
    };
    (compare $class:ident) => {
        format_of!("{keyword predicate}, {%0}, {%1}{attrs} : {type %..}", ["lhs", "rhs"], $class, Port::new("result", Class::Bit))
    };
    (unary $class:ident) => {
        format_of!("{%0}{attrs} : {type %0 ^0}", ["ins"], $class, Port::new("outs", Class::$class))
    };
    (cast $from:ident $to:ident) => {
        format_of!("{%0}{attrs} : {type %0} to {type ^0}", ["ins"], $from, Port::new("outs", Class::$to).sized("OUT_W"))
    };
    ($syntax:literal, [$($operand:literal),*], $class:ident, $result:expr) => {
        Self { syntax: &[$syntax], operands: &[$(Port::new($operand, Class::$class)),*], result: &[$result] }
    };
}

impl Format {
    /// `op %a, %b : <i8>`, with the width in `W`.
    pub const INT_BINARY: Self = format_of!(binary Integer);
    /// `op %a, %b : <f32>`.
    pub const FLOAT_BINARY: Self = format_of!(binary Float);
    /// `op slt, %a, %b : <i8>`, giving one bit.
    pub const INT_COMPARE: Self = format_of!(compare Integer);
    /// `op olt, %a, %b : <f32>`, giving one bit.
    pub const FLOAT_COMPARE: Self = format_of!(compare Float);
    /// `op %a : <i8>`.
    pub const INT_UNARY: Self = format_of!(unary Integer);
    /// `op %a : <f32>`.
    pub const FLOAT_UNARY: Self = format_of!(unary Float);
    /// `op %a : <i8> to <i9>`, with the result's width in `OUT_W`.
    pub const INT_CAST: Self = format_of!(cast Integer Integer);
    /// `op %a : <f32> to <f64>`.
    pub const FLOAT_CAST: Self = format_of!(cast Float Float);
    /// `op %a : <i8> to <f32>`.
    pub const INT_TO_FLOAT: Self = format_of!(cast Integer Float);
    /// `op %a : <f32> to <i8>`.
    pub const FLOAT_TO_INT: Self = format_of!(cast Float Integer);
    /// A cast between any two data types.
    pub const ANY_CAST: Self = format_of!(cast Data Data);
}

/// The datapath of one op.
pub struct Core {
    /// The name and parameters that tell it from other cores.
    pub unit: Unit,
    /// Whether it places its own `LATENCY` registers, on `clk` with the enable `advance`. If not, they follow it.
    pub is_pipelined: bool,
}

impl Core {
    /// A core without registers, named after its op.
    pub fn function(op: Op<'_>) -> Self {
        Self { unit: Unit::combinational(op.kind().mnemonic()), is_pipelined: false }
    }

    /// A core that places its own registers, named after its op.
    pub fn pipeline(op: Op<'_>) -> Self {
        Self { is_pipelined: true, ..Self::function(op) }
    }
}

/// The Verilog names that a core's text reads and drives.
#[derive(Clone, Copy)]
pub struct Wires {
    /// The first operand: a port or, if it is constant, a parameter.
    pub a: &'static str,
    /// The second operand, likewise.
    pub b: &'static str,
    /// The result.
    pub y: &'static str,
    /// Whether `a` is a parameter.
    pub a_is_constant: bool,
    /// Whether `b` is a parameter.
    pub b_is_constant: bool,
}

/// An op that joins one or two operands and computes one result, in any number of cycles.
/// Implementing it implements [`OpDef`].
pub trait Arithmetic: OpHandle {
    /// The name with its dialect.
    const NAME: &'static str;
    /// Its syntax and ports.
    const FORMAT: Format;
    /// For a comparison, the words of its `predicate`.
    const PREDICATES: &'static [&'static str] = &[];

    /// Its rules, beyond those of its format.
    fn rules(_op: Op<'_>) -> Rule {
        Ok(())
    }

    /// The `latency` that it gets if it has none; without one it is combinational.
    fn usual_latency(_op: Op<'_>) -> Option<u32> {
        None
    }

    /// Its meaning.
    fn function(op: Op<'_>) -> Rule<Function>;

    /// Which core builds it.
    fn core(op: Op<'_>) -> Rule<Core> {
        Ok(Core::function(op))
    }

    /// The core's Verilog: module items that drive `wires.y`.
    fn write_core(op: Op<'_>, frame: &Frame, wires: Wires) -> askama::Result<String>;
}

pub(super) fn latency(op: Op<'_>) -> u32 {
    op.count(Op::LATENCY).unwrap_or(0)
}

/// The constant operands of a binary op. They become parameters, so that no tool builds a barrel shifter for one.
fn constants(op: Op<'_>) -> [Option<Bits>; 2] {
    match *op.operands() {
        [lhs, rhs] => [lhs, rhs].map(|value| constant_of(op.module(), value)),
        _ => [None, None],
    }
}

impl<T: Arithmetic> OpDef for T {
    const NAME: &'static str = <T as Arithmetic>::NAME;
    const SYNTAX: &'static [&'static str] = T::FORMAT.syntax;
    const KEYWORDS: &'static [&'static str] = T::PREDICATES;
    const OPERANDS: &'static [Port<'static>] = T::FORMAT.operands;
    const RESULTS: &'static [Port<'static>] = T::FORMAT.result;

    fn infer_results(operands: &[Option<Type>], results: &mut [Option<Type>]) {
        if let ([Some(operand), ..], [result @ None]) = (operands, results) {
            *result = Some(Type::Channel(Scalar::Int(1), operand.extras()));
        }
    }

    fn verify(op: Op<'_>) -> Rule {
        verify_attrs(op, T::PREDICATES)?;
        T::rules(op)
    }

    fn default_latency(op: Op<'_>) -> Option<u32> {
        T::usual_latency(op)
    }

    fn shape(op: Op<'_>) -> Shape {
        pipeline::shape(latency(op), op.operands().len())
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(model(op, T::function(op)?))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(unit(op, T::core(op)?))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        write_module(op, frame, &T::core(op).map_err(askama::Error::custom)?, T::write_core)
    }
}

fn verify_attrs(op: Op<'_>, predicates: &[&str]) -> Rule {
    let bounded = op
        .attr(Op::LATENCY)
        .is_none_or(|latency| latency.as_count().is_some_and(|cycles| cycles <= MAX_LATENCY));
    ensure!(bounded, "`latency` must be a whole number up to {MAX_LATENCY}");
    let known =
        predicates.is_empty() || op.count(PREDICATE).is_some_and(|code| (code as usize) < predicates.len());
    ensure!(known, "it needs a `predicate` below {}", predicates.len());
    let is_bit = predicates.is_empty() || op.result_type(0).scalar() == Some(Scalar::Int(1));
    ensure!(is_bit, "its result must be of i1, not {}", op.result_type(0));
    Ok(())
}

/// The rule of a cast, whose operand's and result's types must stand in this relation.
pub(super) fn casts(op: Op<'_>, relation: impl Fn(Type, Type) -> bool) -> Rule {
    let (from, to) = (op.operand_type(0), op.result_type(0));
    ensure!(relation(from, to), "it cannot turn {from} into {to}");
    Ok(())
}

fn model(op: Op<'_>, function: Function) -> Box<dyn Model> {
    let last = op.operands().len() - 1;
    Box::new(Pipeline::new(latency(op), move |io: &Io<'_>| Some(function(io.input(0)?, io.input(last)?))))
}

fn unit(op: Op<'_>, Core { mut unit, .. }: Core) -> Unit {
    for (constant, (suffix, parameter)) in constants(op).into_iter().zip([("_klhs", "LHS"), ("_k", "RHS")]) {
        if let Some(value) = constant {
            unit.name = format_smolstr!("{}{suffix}", unit.name);
            unit = unit.bits(parameter, value, op.operand_type(0).width());
        }
    }
    match latency(op) {
        0 => unit,
        cycles => Unit { name: format_smolstr!("{}_piped", unit.name), is_clocked: true, ..unit }
            .int("LATENCY", cycles),
    }
}

type WriteCore = fn(Op<'_>, &Frame, Wires) -> askama::Result<String>;

pub(super) fn write_module(
    op: Op<'_>,
    frame: &Frame,
    core: &Core,
    write_core: WriteCore,
) -> askama::Result<String> {
    let (inputs, output) =
        (op.kind().operands.iter().map(|port| port.name).collect::<Vec<_>>(), op.kind().results[0]);
    let [a_is_constant, b_is_constant] = constants(op).map(|constant| constant.is_some());
    let (is_piped, is_pipelined) = (latency(op) > 0, core.is_pipelined);
    let wires = Wires {
        a: if a_is_constant { "LHS" } else { inputs[0] },
        b: if b_is_constant { "RHS" } else { inputs[inputs.len() - 1] },
        y: if is_piped && !is_pipelined { "value" } else { output.name },
        a_is_constant,
        b_is_constant,
    };
    render!(
        "arith/shell.sv",
        frame,
        mnemonic: &'static str = op.kind().mnemonic(),
        core: String = write_core(op, frame, wires)?,
        inputs: Vec<&'static str> = inputs,
        output: &'static str = output.name,
        output_width: &'static str = output.width.unwrap_or("1"),
        wires: Wires = wires,
        is_bare: bool = sync::owns(op),
        is_piped: bool = is_piped,
        is_pipelined: bool = is_pipelined,
    )
}
