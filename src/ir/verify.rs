//! The verifier. Valid IR keeps these invariants:
//!
//! - every operand is a live value of the op's own function;
//! - an op has the ports that its definition declares, and ports that share a width have one data type;
//! - the op's own rules hold;
//! - a function with a body has one terminator, whose operands have the function's result types;
//! - no function contains itself, directly or through others.
//!
//! Names are unique by construction. One consumer for each channel is the netlist's concern.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::contract::{Ports, Rule, ensure};
use super::{Def, FuncId, Module, Op, OpId, Scalar, ValueId};
use crate::diagnostic::{Error, Result, quoted};

/// Checks every invariant, and reports each op and function that breaks one.
pub fn verify(module: &Module) -> Result<()> {
    // An op's own rules may look at its neighbours, so they wait until all wiring is sound.
    verify_each(module, wiring)?;
    verify_each(module, |op| (op.kind().verify)(op))?;
    Error::check(module.funcs().filter_map(|func| Some(module.func_error(func, body(module, func).err()?))))?;
    no_recursion(module)
}

fn no_recursion(module: &Module) -> Result<()> {
    let instances: Vec<_> = module.ops().filter_map(|op| Some((op, op.callee()?))).collect();
    let calls = instances.iter().map(|(op, callee)| (op.func().as_u32(), callee.as_u32()));
    let rings = kosaraju_scc(&DiGraph::<(), ()>::from_edges(calls));
    let mut ring_of = vec![0; module.funcs.len()];
    for (number, ring) in rings.iter().enumerate() {
        ring.iter().for_each(|func| ring_of[func.index()] = number);
    }
    let ring = |func: FuncId| ring_of[func.as_u32() as usize];
    let recursive = instances.iter().filter(|(op, callee)| ring(op.func()) == ring(*callee));
    Error::check(recursive.map(|(op, callee)| {
        op.error(format!("{} would contain itself", quoted(module.func(*callee).name())))
    }))
}

/// Checks that every op has a name.
pub fn verify_names(module: &Module) -> Result<()> {
    let recent = (module.named as u32..module.ops.len() as u32).map(|id| module.op(OpId::from_u32(id)));
    Error::check(
        recent.filter(|op| op.name().is_none() && !op.is_erased()).map(|op| op.error("it has no name")),
    )
}

/// Checks one rule on every op.
pub(crate) fn verify_each(module: &Module, rule: impl Fn(Op<'_>) -> Rule + Sync) -> Result<()> {
    let ops = (0..module.ops.len() as u32)
        .into_par_iter()
        .with_min_len(4096)
        .map(|id| module.op(OpId::from_u32(id)));
    let errors: Vec<_> =
        ops.filter(|op| !op.is_erased()).filter_map(|op| Some(op.error(rule(op).err()?))).collect();
    Error::check(errors)
}

fn wiring(op: Op<'_>) -> Rule {
    let (module, kind) = (op.module(), op.kind());
    for (index, &value) in op.operands().iter().enumerate() {
        ensure!(value != ValueId::UNSET, "operand {index} was never set");
        ensure!(module.func_of(value) == op.func(), "operand {index} belongs to another function");
        let erased = matches!(module.def(value), Def::Result(producer, _) if module.op(producer).is_erased());
        ensure!(!erased, "operand {index} comes from an op that was erased");
    }
    let ports = Ports::declared(op);
    ports.verify_counts(op)?;
    let mut groups = SmallVec::<[_; 4]>::new();
    let mut first = None;
    for (name, ty) in ports.typed(op) {
        name.port.admit(ty).map_err(|wanted| format!("`{name}` must be {wanted}, not {ty}"))?;
        let sized =
            ty.scalar().is_none_or(|s| s != Scalar::Index && (1..=Scalar::MAX_WIDTH).contains(&s.width()));
        ensure!(sized, "`{name}` is {ty}, which has no width from 1 to {}", Scalar::MAX_WIDTH);
        if kind.same_extras && ty.is_handshake() {
            let (other, expected) = *first.get_or_insert((name, ty));
            ensure!(
                ty.extras() == expected.extras(),
                "extra signals differ: `{name}` is {ty}, but `{other}` is {expected}"
            );
        }
        let Some(width) = name.port.width else { continue };
        match groups.iter().find(|&&(group, _, _)| group == width) {
            Some(&(_, other, expected)) => {
                let expected: super::Type = expected;
                ensure!(
                    ty.scalar() == expected.scalar(),
                    "data types differ: `{name}` is {ty}, but `{other}` is {expected}"
                );
            }
            None => groups.push((width, name, ty)),
        }
    }
    Ok(())
}

fn body(module: &Module, id: FuncId) -> Rule {
    let func = module.func(id);
    if func.is_external() {
        return Ok(());
    }
    let mut terminators = module.ops_of(id).filter(|op| op.kind().is_terminator);
    let end = terminators.next().ok_or("its body has no `end`")?;
    ensure!(terminators.next().is_none(), "its body has more than one `end`");
    let (given, declared) = (end.operands().len(), func.results.len());
    ensure!(given == declared, "it declares {declared} results, but {} gives {given}", end.describe());
    for (result, ty) in func.results.iter().zip(end.operand_types()) {
        ensure!(
            result.ty == ty,
            "result {} is {}, but {} gives {ty}",
            quoted(&result.name),
            result.ty,
            end.describe()
        );
    }
    Ok(())
}
