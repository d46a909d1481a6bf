use foldhash::HashSet;
use smol_str::format_smolstr;

use super::LsqOp;
use super::access::word;
use super::controller_model::Controller;
use super::roles::{self, CTRL_END, MEM_END, MEM_START, MEMORY, Request, Role};
use crate::dialect::arith::constant_of;
use crate::dialect::numbered;
use crate::ir::contract::{
    Class, Duty, Frame, Lane, Lanes, Model, OpDef, Port, Ports, Room, Rule, Shape, Unit, ensure, ins, outs,
};
use crate::ir::{Attr, Op, Type};
use crate::op_handle;

const COUNT: Port<'static> = Port::new("ctrl", Class::Integer).sized("COUNT_W");
/// The balance lets this many executions of every block be under way before it holds any back.
const BLOCKS_IN_FLIGHT: u64 = 64;

op_handle!(
    /// `mem_controller`: serves loads and stores in no particular order, and says when all stores are done.
    pub MemControllerOp
);

/// The first operand of each of a controller's requests, by role.
pub(super) struct Layout {
    pub counts: Vec<usize>,
    pub loads: Vec<usize>,
    pub stores: Vec<usize>,
    /// The width of the balance of stores announced less stores made.
    pub balance_width: u32,
}

impl MemControllerOp {
    /// The attribute that lists the blocks whose accesses it serves.
    pub const BLOCKS: &'static str = "connectedBlocks";

    /// The first operand and the role of each request.
    pub fn roles(op: Op<'_>) -> Vec<(usize, Role)> {
        Self::requests(op).unwrap_or_default().iter().map(|request| (request.operand, request.role)).collect()
    }

    fn requests(op: Op<'_>) -> Rule<Vec<Request<'_>>> {
        roles::requests(op, 2..op.operands().len() - 1)
    }

    fn layout(op: Op<'_>) -> Rule<Layout> {
        let requests = Self::requests(op)?;
        let [counts, loads, stores] =
            [Role::Control, Role::Load, Role::Store].map(|role| roles::operands_of(&requests, role));
        let is_direct_store = |request: &Request<'_>| request.role == Role::Store && !from_queue(request);
        ensure!(
            !counts.is_empty() || !requests.iter().any(is_direct_store),
            "it has stores but no count of them, so it could never finish"
        );
        let most = |&operand: &usize| {
            constant_of(op.module(), op.operand(operand)).map_or(u32::MAX, |count| count.low() as u32)
        };
        let announced: u64 = counts.iter().map(|operand| u64::from(most(operand))).sum();
        let balance_width = (announced.max(1) * BLOCKS_IN_FLIGHT).next_power_of_two().ilog2() + 2;
        Ok(Layout { counts, loads, stores, balance_width })
    }
}

fn from_queue(request: &Request<'_>) -> bool {
    request.from.is_some_and(|from| from.is::<LsqOp>())
}

/// A count opens the next block, and so does a load from another block.
fn verify_blocks(op: Op<'_>, requests: &[Request<'_>]) -> Rule {
    let blocks =
        op.attr(MemControllerOp::BLOCKS).and_then(Attr::as_counts).filter(|blocks| !blocks.is_empty());
    let blocks = blocks.ok_or("it needs `connectedBlocks`, a list of at least one block")?;
    ensure!(
        blocks.iter().collect::<HashSet<_>>().len() == blocks.len(),
        "`connectedBlocks` lists a block twice"
    );
    let mut opened = 0usize;
    for request in requests.iter().filter(|request| !from_queue(request)) {
        let current = opened.checked_sub(1).and_then(|index| blocks.get(index)).copied();
        let elsewhere = request.from.and_then(Op::block).is_some_and(|block| Some(block) != current);
        match request.role {
            Role::Store => {
                ensure!(opened > 0, "operand {} is a store, but no count comes before it", request.operand)
            }
            Role::Load if opened > 0 && !elsewhere => {}
            Role::Load | Role::Control => opened += 1,
        }
    }
    ensure!(
        opened == blocks.len(),
        "`connectedBlocks` lists {} blocks, but its operands come from {opened}",
        blocks.len()
    );
    Ok(())
}

impl OpDef for MemControllerOp {
    const NAME: &'static str = "handshake.mem_controller";
    const SYNTAX: &'static [&'static str] =
        &["[{%0} : {type %0}] {%1} ({%2..-1}) {%-1}{attrs} : {signature %2..-1 ^..-1}"];
    const OPERANDS: &'static [Port<'static>] =
        &[MEMORY, MEM_START, Port::new("inputs", Class::Any).at_least(0), CTRL_END];
    const RESULTS: &'static [Port<'static>] = &[word("ldData").at_least(0), MEM_END];

    fn infer_results(_: &[Option<Type>], results: &mut [Option<Type>]) {
        results.last_mut().into_iter().for_each(|done| *done = Some(Type::CONTROL));
    }

    fn verify(op: Op<'_>) -> Rule {
        let requests = Self::requests(op)?;
        let (loads, words) = (roles::operands_of(&requests, Role::Load).len(), op.results().len() - 1);
        ensure!(loads == words, "it takes {loads} load addresses, but returns {words} words");
        ensure!(
            requests.iter().filter(|request| from_queue(request)).count() <= 2,
            "it serves more than one queue"
        );
        let narrow = |&count: &usize| op.operand_type(count).width() <= 32;
        ensure!(
            roles::operands_of(&requests, Role::Control).iter().all(narrow),
            "a count of stores has at most 32 bits"
        );
        verify_blocks(op, &requests)?;
        roles::verify_channels(op)
    }

    fn ports(op: Op<'_>) -> Ports<'_> {
        let mut ports = Ports::default();
        [MEMORY, MEM_START].into_iter().for_each(|port| ports.operands.push(port));
        roles::name_ports(&Self::requests(op).unwrap_or_default(), COUNT, &mut ports.operands);
        ports.operands.push(CTRL_END);
        ports.results.push_numbered(word("ldData"), 0..op.results().len() - 1);
        ports.results.push(MEM_END);
        ports
    }

    fn takes_buffer(op: Op<'_>, operand: usize) -> bool {
        operand == 1 || operand == op.operands().len() - 1
    }

    fn shape(op: Op<'_>) -> Shape {
        let (pins, words, done) = (ins(..1), outs(..op.results().len() - 1), outs(op.results().len() - 1..));
        let requests = ins(2..op.operands().len() - 1);
        let mut shape =
            Shape::new().holding(1, 1).path(pins.data(), words.data()).path(requests.token(), pins.ready());
        shape = shape.path(words.ready(), pins.ready());
        let (mut loads, mut stores) = (Vec::new(), Vec::new());
        for (operand, role) in Self::roles(op) {
            match role {
                Role::Control => shape = shape.path(ins(operand..=operand).valid(), done.valid()),
                Role::Load => loads.push(ins(operand..=operand)),
                Role::Store => stores.push(ins(operand..=operand + 1)),
            }
        }
        let asking = loads.iter().map(|load| load.valid()).chain([words.ready()]);
        shape = shape.paths(asking, loads.iter().map(|load| load.ready()));
        shape.paths(stores.iter().map(|store| store.valid()), stores.iter().map(|store| store.ready()))
    }

    fn lanes(op: Op<'_>) -> Lanes {
        let (memory, mut words) = (op.operand(0), 0..);
        let lane = |(operand, role)| match role {
            Role::Control => Lane { duty: Some(Duty::Count), ..Lane::new([operand], []) },
            Role::Store => Lane { duty: Some(Duty::Write(memory)), ..Lane::new([operand, operand + 1], []) },
            Role::Load => Lane {
                latency: 1,
                after: Room { slots: 1, refill: 0 },
                needs_ready: true,
                duty: Some(Duty::Read(memory)),
                ..Lane::new([operand], words.next())
            },
        };
        Self::roles(op).into_iter().map(lane).collect()
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Controller::new(Self::layout(op)?, op.operand_type(0).address_width().unwrap_or(1))))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        let Layout { counts, loads, stores, balance_width } = Self::layout(op)?;
        let unit = Unit::clocked(format_smolstr!(
            "controller_{}ld_{}st_{}ct",
            loads.len(),
            stores.len(),
            counts.len()
        ));
        Ok(if counts.is_empty() { unit } else { unit.int("BALANCE_W", balance_width) })
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        let layout = Self::layout(op).map_err(askama::Error::custom)?;
        render!(
            "memory/controller.sv",
            frame,
            counts: Vec<String> = numbered("ctrl", layout.counts.len()),
            reads: Vec<String> = numbered("read", layout.loads.len()),
            writes: Vec<String> = numbered("write", layout.stores.len()),
        )
    }
}
