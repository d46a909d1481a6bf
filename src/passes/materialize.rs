use cranelift_entity::EntityRef;

use super::Pass;
use crate::diagnostic::Result;
use crate::dialect::steering::{ForkOp, SinkOp};
use crate::dialect::sync::{DropOp, FanoutOp};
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
        if users.len() == 1 || ty.words().is_some() || !is_live() {
            continue;
        } else if users.is_empty() {
            let end = NewOp::new([value], []);
            match ty.is_handshake() {
                true => _ = module.add_after::<SinkOp>(value, "sink", end)?,
                false => _ = module.add_after::<DropOp>(value, "drop", end)?,
            }
            continue;
        }
        let copies = NewOp::new([value], users.iter().map(|_| ty));
        let fork = match ty.is_handshake() {
            true => module.add_after::<ForkOp>(value, "fork", copies)?.id(),
            false => module.add_after::<FanoutOp>(value, "fanout", copies)?.id(),
        };
        for (&user, copy) in users.iter().zip(module.op(fork).results()) {
            module.set_operand(user, copy);
        }
    }
    Ok(())
}
