use cranelift_entity::SecondaryMap;

use super::{Context, MATERIALIZE, Pass, order_queues};
use crate::diagnostic::Result;
use crate::dialect::buffer::BufferOp;
use crate::dialect::sync;
use crate::ir::{Attr, Func, Module, Op, Use, ValueId};
use crate::netlist::Netlist;
use crate::placement::{self, Demands};
use crate::throughput;

/// Leaves IR that has buffers as it is, unless asked to place them anew.
pub const PLACE_BUFFERS: Pass = Pass {
    name: "place-buffers",
    description: "Choose latencies, and place buffers for the period and for throughput, if there are none",
    needs_names: true,
    run: place_buffers,
};

/// On a function: the period that it was placed for. It tells a placement without buffers from none at all.
pub(crate) const PERIOD: &str = "handloom.period";
/// On a buffer: placing anew must keep it.
const KEPT: &str = "handloom.kept";

/// The period in ns that a function's buffers were placed for.
pub fn placed_period(func: &Func) -> Option<f64> {
    func.attrs.get(PERIOD)?.as_float()
}

fn place_buffers(module: &mut Module, context: &Context) -> Result<()> {
    let roots = module.roots();
    let periods: Vec<_> = roots.iter().map(|&root| placed_period(module.func(root))).collect();
    let is_placed = periods.iter().all(|&period| period.is_some() && context.period.or(period) == period);
    // The cycle of every op on bare wires is fixed already.
    let is_fixed = roots.is_empty() || module.ops().any(sync::owns);
    if is_fixed || !context.rebuffer && (is_placed || module.ops().any(Op::is::<BufferOp>)) {
        return Ok(());
    }
    (MATERIALIZE.run)(module, context)?;
    let was_ours = periods.iter().all(Option::is_some);
    if context.rebuffer {
        remove_buffers(module, was_ours)?;
    }
    if context.rebuffer || was_ours {
        forget_latencies(module);
    }
    let demands = Demands { period: context.period, cuts: order_queues::prepare(module)? };
    let period = placement::place(module, &context.device, &demands)?;
    roots.into_iter().for_each(|root| module.func_mut(root).attrs.set(PERIOD, Attr::float(period)));
    Ok(())
}

/// Where rates do not follow one flow of control, someone else's buffer may be all that prevents a deadlock.
fn remove_buffers(module: &mut Module, was_ours: bool) -> Result<()> {
    let buffers = module.ops().filter(|&op| op.is::<BufferOp>() && op.attr(KEPT).is_none());
    let buffers: Vec<_> = buffers.map(Op::id).collect();
    if !was_ours && !throughput::follows_control_flow(&Netlist::lower(module, &module.roots())?) {
        buffers.into_iter().for_each(|buffer| module.attrs_mut(buffer).set(KEPT, Attr::Unit));
        return Ok(());
    }
    let mut sources = SecondaryMap::<ValueId, Option<ValueId>>::new();
    for buffer in buffers {
        sources[module.op(buffer).result(0)] = Some(module.op(buffer).operand(0));
        module.erase(buffer);
    }
    let operands = module
        .ops()
        .flat_map(|op| (0..).zip(op.operands()).map(move |(operand, &value)| (op.id(), operand, value)));
    for (op, operand, value) in operands.filter(|&(.., value)| sources[value].is_some()).collect::<Vec<_>>() {
        let source = std::iter::successors(Some(value), |&value| sources[value]).last().unwrap_or(value);
        module.set_operand(Use { op, operand }, source);
    }
    Ok(())
}

fn forget_latencies(module: &mut Module) {
    let pipelined = module.ops().filter(|&op| (op.kind().default_latency)(op).is_some());
    for op in pipelined.map(Op::id).collect::<Vec<_>>() {
        module.attrs_mut(op).remove(Op::LATENCY);
    }
}
