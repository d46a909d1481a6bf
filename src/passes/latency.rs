use super::Pass;
use crate::diagnostic::Result;
use crate::ir::{Attr, Module, Op};

/// Writes down the latency of each op that needs one and has none.
pub const SET_LATENCIES: Pass = Pass {
    name: "set-latencies",
    description: "Give pipelined ops that lack a latency their usual one",
    needs_names: false,
    run: |module, _| set_latencies(module),
};

fn set_latencies(module: &mut Module) -> Result<()> {
    let lacking = |op: Op<'_>| {
        Some((op.id(), (op.kind().default_latency)(op).filter(|_| op.attr(Op::LATENCY).is_none())?))
    };
    for (op, latency) in module.ops().filter_map(lacking).collect::<Vec<_>>() {
        module.attrs_mut(op).set(Op::LATENCY, Attr::int(latency.into()));
    }
    Ok(())
}
