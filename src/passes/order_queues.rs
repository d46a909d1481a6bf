//! A queue takes the order in which its groups arrive for program order, so the control path must keep to it.

use std::cell::LazyCell;
use std::collections::{BTreeSet, VecDeque};

use foldhash::HashSet;

use super::{MATERIALIZE, Pass};
use crate::diagnostic::Result;
use crate::dialect::buffer::{BufferOp, Cuts};
use crate::dialect::memory::{LsqOp, MemControllerOp, Role};
use crate::dialect::steering::{ForkOp, LazyForkOp};
use crate::ir::{Module, Naming, NewOp, Op, OpHandle, OpId, Use, Uses, ValueId};

/// Lets control reach a queue's next group no sooner than a cycle after the queue has accepted this one.
pub const ORDER_QUEUES: Pass = Pass {
    name: "order-queues",
    description: "Keep the groups of each load-store queue in program order, with lazy forks and buffers",
    needs_names: true,
    run: order_queues,
};

#[derive(Default)]
struct Edits {
    lazy_forks: BTreeSet<OpId>,
    cuts: Cuts,
}

fn order_queues(module: &mut Module, context: &super::Context) -> Result<()> {
    if !module.ops().any(Op::is::<LsqOp>) {
        return Ok(());
    }
    (MATERIALIZE.run)(module, context)?;
    prepare(module)?.insert(module)
}

/// Makes forks lazy where they must be, and returns the buffers that are needed too.
pub(super) fn prepare(module: &mut Module) -> Result<Cuts> {
    let mut edits = find_edits(module)?;
    if !edits.lazy_forks.is_empty() {
        let uses = Uses::new(module);
        edits.lazy_forks.iter().try_for_each(|&fork| make_lazy(module, &uses, fork))?;
        edits = find_edits(module)?;
    }
    Ok(edits.cuts)
}

fn find_edits(module: &Module) -> Result<Edits> {
    let (uses, mut edits) = (LazyCell::new(|| Uses::new(module)), Edits::default());
    for queue in module.ops().filter(|op| op.is::<LsqOp>()) {
        let controls = LsqOp::roles(queue).into_iter().filter(|&(_, role)| role == Role::Control);
        let operands: Vec<u32> = controls.map(|(operand, _)| operand as u32).collect();
        for &operand in &operands {
            let group = Group { queue, operand, all_operands: &operands, uses: &uses };
            group.verify_source()?;
            group.guard_fork(&mut edits);
        }
    }
    Ok(edits)
}

/// One group of a queue.
struct Group<'a> {
    queue: Op<'a>,
    operand: u32,
    /// The controls of all the queue's groups, in order.
    all_operands: &'a [u32],
    uses: &'a Uses,
}

impl Group<'_> {
    fn token(&self) -> ValueId {
        self.queue.operand(self.operand as usize)
    }

    /// Where the results of an op go, memory interfaces apart.
    fn branches(&self, op: Op<'_>) -> impl Iterator<Item = Use> {
        let users = op.results().flat_map(|result| self.uses.of(result)).copied();
        users.filter(|user| !is_interface(self.queue.module().op(user.op)))
    }

    /// Whether a control token at `start` can go on to another group, through ops that `passes` admits.
    fn leads_to_another(&self, start: Use, passes: impl Fn(Op<'_>) -> bool) -> bool {
        let module = self.queue.module();
        let (mut frontier, mut seen) = (VecDeque::from([start]), HashSet::default());
        while let Some(at) = frontier.pop_front().filter(|_| self.all_operands.len() > 1) {
            let op = module.op(at.op);
            if at.op == self.queue.id() && at.operand != self.operand {
                if self.all_operands.binary_search(&at.operand).is_ok() {
                    return true;
                }
            } else if !is_interface(op) && passes(op) && seen.insert(at.op) {
                let controls = op.results().filter(|&result| module.ty(result).width() == 0);
                frontier.extend(controls.flat_map(|result| self.uses.of(result)));
            }
        }
        false
    }

    /// Plans the lazy fork that hands the queue its token, and the buffers behind it.
    fn guard_fork(&self, edits: &mut Edits) {
        let module = self.queue.module();
        let Some(fork) = module.producer(self.token()).filter(|&op| is_fork(op)) else { return };
        if fork.is::<ForkOp>() {
            if !self.branches(fork).any(|branch| self.leads_to_another(branch, |_| true)) {
                return;
            }
            edits.lazy_forks.insert(fork.id());
        }
        for branch in self.branches(fork) {
            let is_too_fast = self.leads_to_another(branch, |op| op.shape().latency == 0);
            if is_too_fast {
                edits.cuts.registers.insert(branch);
            }
            // A lazy fork makes valid out of ready, which must not come from the function's results.
            if is_too_fast || !module.op(branch.op).is::<BufferOp>() {
                edits.cuts.skids.insert(branch);
            }
        }
    }

    /// Fails if control parts from the token before the last fork, where the queue cannot hold it back.
    fn verify_source(&self) -> Result<()> {
        let module = self.queue.module();
        let (mut value, mut seen) = (self.token(), HashSet::default());
        while let Some(op) = module.producer(value).filter(|&op| is_fork(op) || op.is::<BufferOp>()) {
            let mut others = self.branches(op).filter(|branch| !self.uses.of(value).contains(branch));
            if value != self.token() && others.any(|branch| self.leads_to_another(branch, |_| true)) {
                let (port, fork) = (self.queue.operand_port(self.operand as usize), op.describe());
                let cause = format!("a later group could overtake `{port}`: connect that directly to {fork}");
                return Err(self.queue.error(cause).into());
            } else if !seen.insert(op.id()) {
                break;
            }
            value = op.operand(0);
        }
        Ok(())
    }
}

fn is_fork(op: Op<'_>) -> bool {
    op.is::<ForkOp>() || op.is::<LazyForkOp>()
}

fn is_interface(op: Op<'_>) -> bool {
    op.is::<LsqOp>() || op.is::<MemControllerOp>()
}

/// Replaces an eager fork by a lazy one of the same name.
fn make_lazy(module: &mut Module, uses: &Uses, fork: OpId) -> Result<()> {
    let eager = module.op(fork);
    let (func, copies) = (eager.func(), eager.results());
    let new = NewOp { attrs: eager.attrs().clone(), ..NewOp::new([eager.operand(0)], eager.result_types()) };
    let lazy: LazyForkOp = module.add(func, new.beside(eager).named(Naming::TakeOver(fork)))?;
    for (old, new) in copies.zip(module.op(lazy.id()).results()) {
        uses.of(old).iter().for_each(|&user| module.set_operand(user, new));
    }
    Ok(())
}
