use crate::dialect::buffer::{Buffer, Fifo};
use crate::ir::contract::{
    Class, Frame, Io, Lane, Lanes, Model, OpDef, Port, Room, Rule, Shape, Unit, ensure, ins, outs,
};
use crate::ir::{Extras, Op, Type};
use crate::op_handle;

const SYNTAX: &[&str] = &["[{%0}] {%1}{attrs} : {type %0}, {type %1}, {type ^0}, {type ^1}"];

pub(super) const fn address(name: &str) -> Port<'_> {
    Port::new(name, Class::Integer).sized("ADDR_W")
}

pub(super) const fn word(name: &str) -> Port<'_> {
    Port::new(name, Class::Data).sized("DATA_W")
}

fn verify_extras(circuit_side: [Type; 2], memory_side: [Type; 2]) -> Rule {
    let [first, second] = circuit_side;
    ensure!(first.extras() == second.extras(), "extra signals differ between {first} and {second}");
    ensure!(
        memory_side.iter().all(|ty| ty.extras() == Extras::NONE),
        "channels to a memory carry no extra signals"
    );
    Ok(())
}

/// Two paths that have nothing to do with each other: address to address, and data to data.
fn two_paths(mut shape: Shape) -> Shape {
    for (from, to) in [(ins(..1), outs(..1)), (ins(1..), outs(1..))] {
        shape = shape.path(from.data(), to.data()).path(from.valid(), to.valid());
    }
    shape
}

op_handle!(
    /// `load`: an address to the memory interface and a word back, each through a skid slot.
    pub LoadOp
);

impl OpDef for LoadOp {
    const NAME: &'static str = "handshake.load";
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[address("addrIn"), word("dataFromMem")];
    const RESULTS: &'static [Port<'static>] = &[address("addrOut"), word("dataOut")];
    const SAME_EXTRAS: bool = false;

    fn verify(op: Op<'_>) -> Rule {
        verify_extras([op.operand_type(0), op.result_type(1)], [op.operand_type(1), op.result_type(0)])
    }

    fn takes_buffer(_: Op<'_>, operand: usize) -> bool {
        operand == 0
    }

    fn shape(_: Op<'_>) -> Shape {
        two_paths(Shape::new().holding(0, 1))
    }

    fn lanes(_: Op<'_>) -> Lanes {
        (0..2).map(|port| Lane { before: Room::SKID, ..Lane::new([port], [port]) }).collect()
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Load([0, 1].map(|port| Fifo::new(Buffer::SKID, port, port)))))
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::clocked("load"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("memory/load.sv", frame)
    }
}

struct Load([Fifo; 2]);

impl Model for Load {
    fn offer(&self, io: &mut Io<'_>) {
        self.0.iter().for_each(|slot| slot.offer(io));
    }

    fn accept(&self, io: &mut Io<'_>) {
        self.0.iter().for_each(|slot| slot.accept(io));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        self.0[0].clock(io) | self.0[1].clock(io)
    }
}

op_handle!(
    /// `store`: two wires to the memory interface, which joins them.
    pub StoreOp
);

impl OpDef for StoreOp {
    const NAME: &'static str = "handshake.store";
    const SYNTAX: &'static [&'static str] = SYNTAX;
    const OPERANDS: &'static [Port<'static>] = &[address("addrIn"), word("dataIn")];
    const RESULTS: &'static [Port<'static>] = &[address("addrOut"), word("dataToMem")];
    const SAME_EXTRAS: bool = false;

    fn verify(op: Op<'_>) -> Rule {
        verify_extras([op.operand_type(0), op.operand_type(1)], [op.result_type(0), op.result_type(1)])
    }

    fn shape(_: Op<'_>) -> Shape {
        two_paths(Shape::new())
            .path(outs(..1).ready(), ins(..1).ready())
            .path(outs(1..).ready(), ins(1..).ready())
    }

    fn lanes(_: Op<'_>) -> Lanes {
        (0..2).map(|port| Lane::new([port], [port])).collect()
    }

    fn model(_: Op<'_>) -> Rule<Box<dyn Model>> {
        crate::dialect::common::stateless(
            |io| (0..2).for_each(|port| io.pass(port, port)),
            |io| (0..2).for_each(|port| io.accept(port, io.ready(port))),
        )
    }

    fn unit(_: Op<'_>) -> Rule<Unit> {
        Ok(Unit::combinational("store"))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        render!("memory/store.sv", frame)
    }
}
