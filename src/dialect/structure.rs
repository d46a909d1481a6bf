//! The ops that tie functions together. The netlist turns both into wiring.

use crate::diagnostic::quoted;
use crate::ir::contract::{Class, Frame, OpDef, Port, Ports, Rule, Unit, ensure};
use crate::ir::{Attr, FuncId, Op, Type};
use crate::op_handle;

register!(EndOp, InstanceOp);

op_handle!(
    /// `end`: wires each operand to a result of its function. It is not a join.
    pub EndOp
);

impl OpDef for EndOp {
    const NAME: &'static str = "handshake.end";
    const SYNTAX: &'static [&'static str] = &["{attrs} {%..} : {types %..}", "{attrs}"];
    const OPERANDS: &'static [Port<'static>] = &[Port::new("ins", Class::Any).at_least(0)];
    const RESULTS: &'static [Port<'static>] = &[];
    const SAME_EXTRAS: bool = false;
    const IS_TERMINATOR: bool = true;

    fn form(op: Op<'_>) -> usize {
        op.operands().is_empty().into()
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        let widths: String = op.operand_types().map(|ty| format!("_{}", ty.width())).collect();
        let is_short = widths.len() <= 24;
        let suffix =
            if is_short { widths } else { format!("_{:.12}", blake3::hash(widths.as_bytes()).to_hex()) };
        Ok(Unit::combinational(format!("results{suffix}")))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("steering/end.sv", frame, widths: Vec<u32> = op.operand_types().map(Type::width).collect())
    }
}

op_handle!(
    /// `instance`: a copy of another function, with state of its own.
    pub InstanceOp
);

impl InstanceOp {
    /// The attribute that names the function.
    pub const CALLEE: &'static str = "module";
}

impl OpDef for InstanceOp {
    const NAME: &'static str = "handshake.instance";
    const SYNTAX: &'static [&'static str] = &["{symbol module}({%..}){attrs} : {signature %.. ^..}"];
    const OPERANDS: &'static [Port<'static>] = &[Port::new("ins", Class::Any).at_least(0)];
    const RESULTS: &'static [Port<'static>] = &[Port::new("outs", Class::Any).at_least(0)];
    const SAME_EXTRAS: bool = false;

    fn callee(op: Op<'_>) -> Option<FuncId> {
        if let Attr::Symbol(name) = op.attr(Self::CALLEE)? { op.module().func_named(name) } else { None }
    }

    fn verify(op: Op<'_>) -> Rule {
        let Some(Attr::Symbol(name)) = op.attr(Self::CALLEE) else {
            return Err("it needs `module = @function`".into());
        };
        let callee =
            op.module().func(op.callee().ok_or_else(|| format!("there is no function {}", quoted(name)))?);
        let arguments = callee.arguments().iter().map(|argument| op.module().ty(argument.value));
        ensure!(op.operand_types().eq(arguments), "its operands are not the arguments of {}", quoted(name));
        let results = callee.results.iter().map(|result| result.ty);
        ensure!(op.result_types().eq(results), "its results are not those of {}", quoted(name));
        Ok(())
    }

    fn ports(op: Op<'_>) -> Ports<'_> {
        op.callee().map(|callee| Ports::of_function(op.module().func(callee))).unwrap_or_default()
    }
}
