//! What each operand of a memory interface is for. The IR does not say; the operand's producer does.

use std::ops::Range;

use super::access::{address, word};
use super::{LoadOp, LsqOp, StoreOp};
use crate::dialect::arith::{ExtSiOp, ExtUiOp, TruncIOp, passes_data_on};
pub(super) use crate::dialect::common::MEMORY;
use crate::ir::contract::{Class, Port, PortList, Rule, ensure};
use crate::ir::{Def, Extras, Op, Type};

/// How far back a role is looked for, which also ends the walk on a cycle.
const MAX_STEPS: usize = 64;

pub(super) const MEM_START: Port<'static> = Port::new("memStart", Class::Control);
pub(super) const CTRL_END: Port<'static> = Port::new("ctrlEnd", Class::Control);
pub(super) const MEM_END: Port<'static> = Port::new("memEnd", Class::Control);

/// The purpose of one operand or, for a store, of two: its address and then its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// On a controller, a count of stores to come; on a queue, the token that allocates a group.
    Control,
    /// The address of a load.
    Load,
    /// The address and data of a store.
    Store,
}

/// One role of an interface.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub role: Role,
    /// Its first operand.
    pub operand: usize,
    /// The load, store or queue that it comes from.
    pub from: Option<Op<'a>>,
}

/// The roles of these operands of an interface, in order.
pub(super) fn requests(op: Op<'_>, operands: Range<usize>) -> Rule<Vec<Request<'_>>> {
    let (mut requests, mut operand) = (Vec::new(), operands.start);
    while operand < operands.end {
        let (role, from) = match origin(op, operand) {
            Some((from, 0)) if from.is::<LoadOp>() => (Role::Load, Some(from)),
            Some((from, 0)) if from.is::<StoreOp>() => (Role::Store, Some(from)),
            Some((from, result)) if from.is::<LsqOp>() && op.operand_type(operand).width() > 0 => {
                (if result + 3 == from.results().len() { Role::Load } else { Role::Store }, Some(from))
            }
            _ => (Role::Control, None),
        };
        requests.push(Request { role, operand, from });
        operand += if role == Role::Store { 2 } else { 1 };
        ensure!(operand <= operands.end, "its last store has an address but no data");
    }
    Ok(requests)
}

/// The op and result that an operand comes from, behind casts, forks and buffers.
fn origin(op: Op<'_>, operand: usize) -> Option<(Op<'_>, usize)> {
    let mut value = op.operand(operand);
    for _ in 0..MAX_STEPS {
        let Def::Result(producer, result) = op.module().def(value) else { return None };
        let from = op.module().op(producer);
        let is_cast = from.is::<ExtSiOp>() || from.is::<ExtUiOp>() || from.is::<TruncIOp>();
        if !(is_cast || passes_data_on(from)) {
            return Some((from, result as usize));
        }
        value = from.operand(0);
    }
    None
}

/// The first operand of each request with this role.
pub(super) fn operands_of(requests: &[Request<'_>], role: Role) -> Vec<usize> {
    requests.iter().filter(|request| request.role == role).map(|request| request.operand).collect()
}

/// Appends the ports of these requests; each role is numbered from 0.
pub(super) fn name_ports(requests: &[Request<'_>], control: Port<'static>, ports: &mut PortList<'_>) {
    let mut counts = [0; 3];
    for request in requests {
        let number = counts[request.role as usize];
        counts[request.role as usize] += 1;
        let names = match request.role {
            Role::Control => &[control][..],
            Role::Load => &[address("ldAddr")],
            Role::Store => &[address("stAddr"), word("stData")],
        };
        names.iter().for_each(|&port| ports.push_numbered(port, number..number + 1));
    }
}

/// Checks an interface's channels against its ports: the class of each, and one width for each parameter.
pub(super) fn verify_channels(op: Op<'_>) -> Rule {
    let mut widths: Vec<(&str, Type)> =
        op.operand_types().take(1).filter(|ty| ty.words().is_some()).map(|ty| ("DATA_W", ty)).collect();
    for (name, ty) in op.ports().typed(op) {
        ensure!(name.port.class.admits(ty), "`{name}` must be {}, not {ty}", name.port.class.description());
        ensure!(ty.extras() == Extras::NONE, "`{name}` may not have extra signals");
        let Some(parameter) = name.port.width else { continue };
        match widths.iter().find(|(known, _)| *known == parameter) {
            Some((_, other)) => {
                ensure!(other.width() == ty.width(), "`{name}` is {ty}, which is not as wide as {other}")
            }
            None => widths.push((parameter, ty)),
        }
    }
    Ok(())
}
