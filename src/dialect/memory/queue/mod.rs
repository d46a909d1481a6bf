//! The load-store queue. `docs/queue.md` describes its design.

mod layout;
mod model;
mod rtl;

use layout::Layout;
use model::Queue;

use super::access::{address, word};
use super::roles::{self, CTRL_END, MEM_END, MEM_START, MEMORY, Request, Role};
use crate::ir::contract::{
    Class, Frame, Lanes, Model, OpDef, Port, Ports, Rule, Shape, Unit, ensure, ins, outs,
};
use crate::ir::{Attr, Op};
use crate::op_handle;

op_handle!(
    /// `lsq`: a load-store queue. A master drives its memory; a slave goes through a controller.
    pub LsqOp
);

impl LsqOp {
    /// The attribute that gives the number of accesses in each group.
    pub const GROUP_SIZES: &'static str = "groupSizes";
    /// The attribute that gives how many loads and stores may be under way: `#handshake<lsqDepth[8, 4]>`.
    pub const DEPTH: &'static str = "handshake.lsqDepth";

    /// The first operand and the role of each request. A [`Role::Control`] opens a group.
    pub fn roles(op: Op<'_>) -> Vec<(usize, Role)> {
        Self::requests(op).unwrap_or_default().iter().map(|request| (request.operand, request.role)).collect()
    }

    fn is_master(op: Op<'_>) -> bool {
        op.operand_type(0).words().is_some()
    }

    fn requests(op: Op<'_>) -> Rule<Vec<Request<'_>>> {
        roles::requests(op, if Self::is_master(op) { 2 } else { 0 }..op.operands().len() - 1)
    }
}

impl OpDef for LsqOp {
    const NAME: &'static str = "handshake.lsq";
    const SYNTAX: &'static [&'static str] = &[
        "[MC] ({%..}){attrs} : {signature %.. ^..}",
        "[{%0} : {type %0}] ({%1..}){attrs} : {signature %1.. ^..}",
    ];
    const OPERANDS: &'static [Port<'static>] = &[Port::new("inputs", Class::Any).at_least(3)];
    const RESULTS: &'static [Port<'static>] = &[Port::new("outputs", Class::Any).at_least(1)];

    fn form(op: Op<'_>) -> usize {
        Self::is_master(op).into()
    }

    fn verify(op: Op<'_>) -> Rule {
        let requests = Self::requests(op)?;
        let sizes = op
            .attr(Self::GROUP_SIZES)
            .and_then(Attr::as_counts)
            .ok_or("it needs `groupSizes`, a list of numbers")?;
        ensure!(!sizes.is_empty() && !sizes.contains(&0), "it needs at least one group, and no empty one");
        ensure!(
            requests.first().is_some_and(|first| first.role == Role::Control),
            "its first group has no control"
        );
        let groups = requests.split(|request| request.role == Role::Control).skip(1);
        let found: Vec<_> = groups.map(|group| group.len() as u32).collect();
        // The wiring decides the sizes: some of Dynamatic's files count a store's address and data apart.
        let agree = found.len() == sizes.len() && !found.contains(&0);
        ensure!(agree, "`groupSizes` is {sizes:?}, but its operands make groups of {found:?}");
        let results =
            roles::operands_of(&requests, Role::Load).len() + if Self::is_master(op) { 1 } else { 3 };
        ensure!(op.results().len() == results, "it needs {results} results, but has {}", op.results().len());
        layout::depths(op)?;
        roles::verify_channels(op)
    }

    fn ports(op: Op<'_>) -> Ports<'_> {
        let (before, after, outputs): (&[_], _, &[_]) = match Self::is_master(op) {
            true => (&[MEMORY, MEM_START], CTRL_END, &[MEM_END]),
            false => (
                &[],
                word("ldDataFromMC"),
                &[address("ldAddrToMC"), address("stAddrToMC"), word("stDataToMC")],
            ),
        };
        let mut ports = Ports::default();
        before.iter().for_each(|&port| ports.operands.push(port));
        roles::name_ports(
            &Self::requests(op).unwrap_or_default(),
            Port::new("ctrl", Class::Control),
            &mut ports.operands,
        );
        ports.operands.push(after);
        ports.results.push_numbered(word("ldData"), 0..op.results().len().saturating_sub(outputs.len()));
        outputs.iter().for_each(|&port| ports.results.push(port));
        ports
    }

    /// A buffer before a group's control would let later groups overtake it.
    fn takes_buffer(op: Op<'_>, operand: usize) -> bool {
        Self::is_master(op) && (operand == 1 || operand == op.operands().len() - 1)
    }

    /// Only the word read passes straight through.
    fn shape(op: Op<'_>) -> Shape {
        let (read_word, other_results) =
            if Self::is_master(op) { (ins(..1), 1) } else { (ins(op.operands().len() - 1..), 3) };
        let loads = outs(..op.results().len() - other_results);
        let capacities = Layout::of(op).into_iter().flat_map(|layout| layout.loads).map(|load| load.capacity);
        Shape::new().holding(2, capacities.min().unwrap_or(0) as u32).path(read_word.data(), loads.data())
    }

    fn lanes(op: Op<'_>) -> Lanes {
        Layout::of(op).map(|layout| layout.lanes()).unwrap_or_default()
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Queue::new(Layout::of(op)?)))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        rtl::unit(op)
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        rtl::write_module(op, frame)
    }
}
