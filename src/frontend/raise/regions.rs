//! The blocks of a circuit. Channels that carry one token for each token of the others are in one block.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;

use super::{Raised, label};
use crate::dialect::arith::passes_data_on;
use crate::dialect::memory::{LoadOp, LsqOp, MemControllerOp, RamOp, StoreOp};
use crate::dialect::steering::*;
use crate::dialect::structure::EndOp;
use crate::frontend::cfg::{Arith, BlockId, Cfg};
use crate::ir::{Extras, FuncId, Module, Op, OpId, Type, Use, Uses, ValueId};

/// What an op is to a control-flow graph.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It passes on its operand. The index of a merge with one way in stays unknown, so nothing may read it.
    Wire,
    Branch,
    /// With or without an index.
    Merge,
    Mux,
    Join,
    Constant,
    Arith(Arith),
    Select,
    Load,
    Store,
    Interface,
    /// It has no operand, or no result.
    Terminal,
}

impl Role {
    pub fn of(op: Op<'_>) -> Raised<Self> {
        if op.result_types().any(|ty| ty.extras() != Extras::NONE) {
            return Err(op.error("it has extra signals"));
        }
        let is_merge = op.is::<MergeOp>() || op.is::<ControlMergeOp>();
        let has_one_way =
            op.operands().len() == 1 && (op.is::<MergeOp>() || op.operand_type(0) == Type::CONTROL);
        let roles = [
            (passes_data_on(op), Self::Wire),
            (op.is::<CondBrOp>(), Self::Branch),
            (is_merge && has_one_way, Self::Wire),
            (is_merge, Self::Merge),
            (op.is::<MuxOp>(), Self::Mux),
            (op.is::<JoinOp>(), Self::Join),
            (op.is::<ConstantOp>(), Self::Constant),
            (op.is::<SelectOp>(), Self::Select),
            (op.is::<LoadOp>(), Self::Load),
            (op.is::<StoreOp>(), Self::Store),
            (op.is::<MemControllerOp>() || op.is::<LsqOp>(), Self::Interface),
            (
                op.is::<SourceOp>() || op.is::<SinkOp>() || op.is::<RamOp>() || op.is::<EndOp>(),
                Self::Terminal,
            ),
        ];
        let role = roles.into_iter().find(|role| role.0).map(|role| role.1);
        role.or_else(|| Arith::of(op).map(Self::Arith))
            .ok_or_else(|| op.error("no instruction does its work"))
    }

    /// The operands that an op takes together, from its own block.
    pub fn reads(self, op: Op<'_>) -> &[ValueId] {
        match self {
            Self::Merge | Self::Interface | Self::Terminal => &[],
            Self::Mux | Self::Load => &op.operands()[..1],
            _ => op.operands(),
        }
    }
}

/// Where control goes from a block.
#[derive(Clone, Copy)]
pub(super) enum Onward {
    /// As this branch steers it.
    Split(OpId, [BlockId; 2]),
    Join(BlockId),
}

pub(super) struct Regions {
    /// The block of each channel. One that comes from sources alone, or from a memory's interface, has none.
    pub of: SecondaryMap<ValueId, Option<BlockId>>,
    pub onward: SecondaryMap<BlockId, Option<Onward>>,
    /// The op that made each channel's tokens, and which of its results, behind any wires.
    origins: SecondaryMap<ValueId, Option<ValueId>>,
    /// For each merge, the position of its operand from each block.
    positions: HashMap<(OpId, BlockId), usize>,
}

impl Regions {
    /// Adds the blocks to `cfg`, with no contents.
    pub fn find(module: &Module, func: FuncId, cfg: &mut Cfg) -> Raised<Self> {
        let (of, onward, origins, positions) = Default::default();
        let (mut regions, uses) = (Self { of, onward, origins, positions }, Uses::new(module));
        regions.find_origins(module, func, &uses)?;
        let arguments = module.func(func).arguments().iter().map(|argument| argument.value);
        // Control goes first, so that each block is known before the data meets in it.
        let mut waiting: [Vec<_>; 2] = Default::default();
        let mut placed: Vec<_> = arguments
            .filter(|&value| module.ty(value).is_handshake())
            .map(|value| (value, Cfg::ENTRY))
            .collect();
        // A join that waits for the start is in the block of its other operands, if they have one of their own.
        let mut started_joins = Vec::new();
        loop {
            for (value, block) in placed.drain(..) {
                match regions.of[value].replace(block) {
                    None => waiting[usize::from(module.ty(value) != Type::CONTROL)].push((value, block)),
                    Some(other) if other == block => {}
                    Some(_) => return Err(module.func_error(func, "tokens of two blocks meet in one op")),
                }
            }
            let Some((value, block)) = waiting.iter_mut().find_map(Vec::pop) else {
                let Some(join) = started_joins.pop() else { break };
                placed.extend(regions.of[join].is_none().then_some((join, Cfg::ENTRY)));
                continue;
            };
            for &at in uses.of(value) {
                match module.op(at.op) {
                    op if op.is::<JoinOp>() && block == Cfg::ENTRY => started_joins.push(op.result(0)),
                    _ => regions.follow(module, at, block, cfg, &mut placed)?,
                }
            }
        }
        regions.verify(module, func, cfg).map(|()| regions)
    }

    fn find_origins(&mut self, module: &Module, func: FuncId, uses: &Uses) -> Raised {
        let mut waiting: Vec<_> = module.func(func).arguments().iter().map(|port| [port.value; 2]).collect();
        for op in module.ops_of(func) {
            if Role::of(op)? != Role::Wire {
                waiting.extend(op.results().map(|result| [result; 2]));
            }
        }
        while let Some([value, origin]) = waiting.pop() {
            self.origins[value] = Some(origin);
            for op in uses.of(value).iter().map(|at| module.op(at.op)) {
                if Role::of(op)? == Role::Wire {
                    waiting.extend(op.results().map(|result| [result, origin]));
                }
            }
        }
        Ok(())
    }

    pub fn origin(&self, value: ValueId) -> ValueId {
        self.origins[value].unwrap_or(value)
    }

    /// The block whose tokens an op works on.
    pub fn of_op(&self, op: Op<'_>) -> Option<BlockId> {
        self.of[op.results().next_back()?]
    }

    /// Lists the channels that get a block because an operand is in `block`.
    fn follow(
        &mut self,
        module: &Module,
        at: Use,
        block: BlockId,
        cfg: &mut Cfg,
        placed: &mut Vec<(ValueId, BlockId)>,
    ) -> Raised {
        let op = module.op(at.op);
        let role = Role::of(op)?;
        let two_ways = || op.error("it sends tokens another way than the rest of their block go");
        match (role, self.onward[block]) {
            (Role::Branch, onward) => {
                let mut arms = || ["true", "false"].map(|arm| cfg.add_block(label(op).with(arm)));
                let Onward::Split(first, arms) = onward.unwrap_or_else(|| Onward::Split(op.id(), arms()))
                else {
                    return Err(two_ways());
                };
                let is_same = self.origin(module.op(first).operand(0)) == self.origin(op.operand(0));
                self.onward[block] =
                    Some(is_same.then_some(Onward::Split(first, arms)).ok_or_else(two_ways)?);
                placed.extend(op.results().zip(arms));
            }
            (Role::Merge, Some(Onward::Split(..))) => return Err(two_ways()),
            (Role::Merge, onward) => {
                let known = if let Some(Onward::Join(to)) = onward { Some(to) } else { None };
                let pending = placed.iter().find(|&&(value, _)| value == op.result(0)).map(|&(_, to)| to);
                let to =
                    known.or(self.of[op.result(0)]).or(pending).unwrap_or_else(|| cfg.add_block(label(op)));
                self.onward[block] = Some(Onward::Join(to));
                if self.positions.insert((op.id(), block), at.operand as usize).is_some() {
                    return Err(op.error("two of its operands come at once"));
                }
                placed.extend(op.results().map(|result| (result, to)));
            }
            _ if at.operand as usize >= role.reads(op).len() => {}
            _ => placed.extend(op.results().map(|result| (result, block))),
        }
        Ok(())
    }

    /// The position among the choices, and the channel, that a merge or a mux takes when control comes from a block.
    pub fn input_from(&self, op: Op<'_>, from: BlockId) -> Raised<(usize, ValueId)> {
        let (chooser, first) = match op.is::<MuxOp>() {
            true => (self.chooser(op)?, 1),
            false => (op, 0),
        };
        let position = self.positions.get(&(chooser.id(), from));
        let position = *position.ok_or_else(|| op.error("one way into its block gives it no token"))?;
        Ok((position, op.operand(first + position)))
    }

    /// The merge whose index steers a mux.
    fn chooser<'m>(&self, mux: Op<'m>) -> Raised<Op<'m>> {
        let index = self.origin(mux.operand(0));
        let is_its_index = |merge: &Op<'_>| {
            merge.is::<ControlMergeOp>()
                && merge.result(1) == index
                && merge.operands().len() + 1 == mux.operands().len()
        };
        mux.module()
            .producer(index)
            .filter(is_its_index)
            .ok_or_else(|| mux.error("no `control_merge` steers it"))
    }

    /// Whether a channel always has a token.
    fn free_running(&self, module: &Module, func: FuncId) -> SecondaryMap<ValueId, bool> {
        let (uses, mut free) = (Uses::new(module), SecondaryMap::<ValueId, bool>::new());
        let mut missing = HashMap::default();
        let mut waiting: Vec<_> = module.ops_of(func).filter(|op| op.is::<SourceOp>()).collect();
        while let Some(op) = waiting.pop() {
            for result in op.results() {
                free[result] = true;
                for reader in uses.of(result).iter().map(|at| module.op(at.op)) {
                    let left = missing.entry(reader.id()).or_insert(reader.operands().len());
                    *left -= 1;
                    let is_plain =
                        |role| matches!(role, Role::Wire | Role::Constant | Role::Arith(_) | Role::Select);
                    waiting.extend((*left == 0 && Role::of(reader).is_ok_and(is_plain)).then_some(reader));
                }
            }
        }
        free
    }

    /// Every op gets a token on each operand exactly when its block runs, and one block ends the call.
    fn verify(&self, module: &Module, func: FuncId, cfg: &Cfg) -> Raised {
        let mut lasts = cfg.blocks.keys().filter(|&block| self.onward[block].is_none());
        let (Some(last), None) = (lasts.next(), lasts.next()) else {
            return Err(module.func_error(func, "no one block ends each call"));
        };
        let (free, mut ways_in) = (self.free_running(module, func), SecondaryMap::<BlockId, usize>::new());
        for block in cfg.blocks.keys() {
            if let Some(Onward::Join(to)) = self.onward[block] {
                ways_in[to] += 1;
            }
        }
        let comes_once =
            |value: ValueId| self.of[value].is_some_and(|block| block == last || block == Cfg::ENTRY);
        let says_done = |value: ValueId| {
            let is_interface = |op| Role::of(op).is_ok_and(|role| role == Role::Interface);
            module.ty(value) == Type::CONTROL && module.producer(self.origin(value)).is_some_and(is_interface)
        };
        for op in module.ops_of(func) {
            let role = Role::of(op)?;
            let fits = |value: ValueId, block: Option<BlockId>| {
                free[value] || block.is_some() && self.of[value] == block
            };
            let is_sound = match role {
                Role::Wire => true,
                Role::Join if self.of_op(op) == Some(last) => {
                    op.operands().iter().all(|&value| comes_once(value) || free[value] || says_done(value))
                }
                Role::Merge => {
                    self.of_op(op).is_some_and(|block| ways_in[block] == op.operands().len())
                        && op.operands().iter().all(|&value| self.of[value].is_some())
                }
                Role::Mux => {
                    let mut pairs = op.operands()[1..].iter().zip(self.chooser(op)?.operands());
                    pairs.all(|(&value, &control)| fits(value, self.of[control]))
                }
                Role::Interface => {
                    op.operands().last().is_some_and(|&end| comes_once(end) || end_of_slave(op))
                }
                Role::Terminal => {
                    !op.is::<EndOp>()
                        || op
                            .operands()
                            .iter()
                            .all(|&value| comes_once(value) || free[value] || says_done(value))
                }
                _ => {
                    let block = role.reads(op).iter().find_map(|&value| self.of[value]);
                    let needs_block = matches!(role, Role::Branch | Role::Load | Role::Store);
                    (block.is_some() || !needs_block)
                        && role.reads(op).iter().all(|&value| fits(value, block))
                }
            };
            is_sound.then_some(()).ok_or_else(|| op.error("its operands do not come in step"))?;
        }
        Ok(())
    }
}

/// A queue behind a controller ends in that controller's data, and not in a token of control.
fn end_of_slave(op: Op<'_>) -> bool {
    op.operand_types().next().is_some_and(|first| first.words().is_none())
}
