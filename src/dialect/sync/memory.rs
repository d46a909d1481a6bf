use smol_str::format_smolstr;

use super::{SYNTAX, bit, is_high, junk, read, word};
use crate::dialect::common::MEMORY;
use crate::ir::contract::{
    ADDRESS_PARAM, Class, Frame, Io, Model, OpDef, Port, Ports, Rule, Shape, Unit, WORD_PARAM, ensure, ins,
};
use crate::ir::{Bits, Op, Scalar, Type};
use crate::op_handle;

register!(MemoryOp);

op_handle!(
    /// `sync.memory`: the ports of one memory, shared by accesses that never want the same port in one cycle.
    ///
    /// After the memory come the reads' strobes and their addresses, and then the writes' strobes, addresses and
    /// words. The result is the word read, in the cycle after a read and in no other.
    pub MemoryOp
);

impl MemoryOp {
    /// The attribute that counts its reads.
    pub const READS: &'static str = "reads";

    fn counts(op: Op<'_>) -> [usize; 2] {
        let reads = op.operands().len().min(op.count(Self::READS).unwrap_or(0) as usize);
        [reads, op.operands().len().saturating_sub(1 + 2 * reads) / 3]
    }
}

impl OpDef for MemoryOp {
    const NAME: &'static str = "sync.memory";
    const TIMED_AS: Option<&'static str> = Some("trunci");
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[MEMORY, Port::new("ins", Class::Any).at_least(0)];
    const RESULTS: &'static [Port<'static>] = &[word("word")];

    fn verify(op: Op<'_>) -> Rule {
        let (memory, [reads, writes]) = (op.operand_type(0), Self::counts(op));
        let (address, word) =
            (Type::Raw(Scalar::Int(memory.address_width().unwrap_or(1))), op.result_type(0));
        ensure!(memory.scalar() == word.scalar(), "its result is {word}, but it reads a {memory}");
        let groups =
            [(Type::BIT, reads), (address, reads), (Type::BIT, writes), (address, writes), (word, writes)];
        let wanted = groups.into_iter().flat_map(|(ty, count)| std::iter::repeat_n(ty, count));
        ensure!(
            op.operand_types().skip(1).eq(wanted),
            "it needs strobes and {address} addresses for its `reads`, then strobes, addresses and words to write"
        );
        Ok(())
    }

    fn ports(op: Op<'_>) -> Ports<'_> {
        let (mut ports, [reads, writes]) = (Ports::default(), Self::counts(op));
        ports.operands.push(MEMORY);
        ports.operands.push_numbered(bit("read"), 0..reads);
        ports.operands.push_numbered(word("readAddr").sized(ADDRESS_PARAM), 0..reads);
        ports.operands.push_numbered(bit("write"), 0..writes);
        ports.operands.push_numbered(word("writeAddr").sized(ADDRESS_PARAM), 0..writes);
        ports.operands.push_numbered(word("writeData").sized(WORD_PARAM), 0..writes);
        ports.results.push(word("word").sized(WORD_PARAM));
        ports
    }

    fn shape(_: Op<'_>) -> Shape {
        let word = crate::ir::contract::outs(..).data();
        Shape::new().path(ins(1..).data(), ins(..1).ready()).path(ins(..1).data(), word)
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        let [reads, writes] = Self::counts(op);
        Ok(Box::new(Access { reads, writes, word: None, junk: junk(op.result_type(0).width()) }))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        let [reads, writes] = Self::counts(op);
        Ok(Unit::combinational(format_smolstr!("sync_memory{reads}_{writes}")))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        let [reads, writes] = Self::counts(op);
        render!("sync/memory.sv", frame, reads: usize = reads, writes: usize = writes)
    }
}

struct Access {
    reads: usize,
    writes: usize,
    word: Option<Bits>,
    junk: Bits,
}

impl Model for Access {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, Some(self.word.as_ref().unwrap_or(&self.junk).clone()));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        let first_write = 1 + 2 * self.reads;
        let address =
            (1..=self.reads).find(|&at| is_high(io, at)).map(|at| read(io, at + self.reads).index());
        let write = (first_write..first_write + self.writes)
            .find(|&at| is_high(io, at))
            .map(|at| (read(io, at + self.writes).index(), read(io, at + 2 * self.writes)));
        // A memory may give either word when a read meets a write.
        let is_sure = write.as_ref().is_none_or(|write| Some(write.0) != address);
        let is_busy = address.is_some() || write.is_some();
        let word = io.memory(0).access(address, write).filter(|_| is_sure);
        std::mem::replace(&mut self.word, word).is_some() || is_busy
    }
}
