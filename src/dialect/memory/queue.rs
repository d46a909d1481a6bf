use super::access::{address, word};
use super::roles::{self, CTRL_END, MEM_END, MEM_START, MEMORY, Request, Role};
use crate::ir::contract::{Class, OpDef, Port, Ports, Rule, ensure};
use crate::ir::{Attr, Op};
use crate::op_handle;

op_handle!(
    /// `lsq`: a load-store queue. A master drives its memory; a slave goes through a controller.
    pub LsqOp
);

impl LsqOp {
    /// The attribute that gives the number of accesses in each group.
    pub const GROUP_SIZES: &'static str = "groupSizes";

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

    fn takes_buffer(op: Op<'_>, operand: usize) -> bool {
        op.operand_type(operand).width() == 0
    }
}
