use cranelift_entity::EntityRef;

use super::Pass;
use crate::diagnostic::Result;
use crate::dialect::steering::{ForkOp, SinkOp};
use crate::ir::{Module, NewOp, Op, OpHandle, Uses, ValueId};

/// Gives every channel exactly one consumer.
pub const MATERIALIZE: Pass = Pass {
    name: "materialize",
    description: "Add a fork where a value has several users, and a sink where it has none",
    needs_names: true,
    run: |module, _| materialize(module),
};

fn materialize(module: &mut Module) -> Result<()> {
    let uses = Uses::new(module);
    for value in (0..module.value_count()).map(ValueId::new) {
        let (ty, users) = (module.ty(value), uses.of(value));
        let is_live =
            || module.has_body(module.func_of(value)) && !module.producer(value).is_some_and(Op::is_erased);
        if users.len() == 1 || !ty.is_handshake() || !is_live() {
            continue;
        } else if users.is_empty() {
            module.add_after::<SinkOp>(value, "sink", NewOp::new([value], []))?;
            continue;
        }
        let fork: ForkOp = module.add_after(value, "fork", NewOp::new([value], users.iter().map(|_| ty)))?;
        for (&user, copy) in users.iter().zip(module.op(fork.id()).results()) {
            module.set_operand(user, copy);
        }
    }
    Ok(())
}
