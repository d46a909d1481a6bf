//! Each arithmetic core without its shell, as an op of the `sync` dialect.

use std::collections::VecDeque;
use std::marker::PhantomData;

use smol_str::format_smolstr;

use super::shell::{self, latency};
use super::*;
use crate::dialect::sync;
use crate::ir::contract::{Frame, Io, Model, OpDef, Port, Rule, Shape, Unit, ins, outs};
use crate::ir::{Bits, Op, OpHandle, OpId};

macro_rules! register_bare {
    ($($op:ty),*) => { register!($(Bare<$op>),*); };
}

register_bare!(
    AddIOp, SubIOp, MulIOp, AndIOp, OrIOp, XorIOp, ShlIOp, ShrSiOp, ShrUiOp, CmpIOp, DivSiOp, DivUiOp,
    RemSiOp, RemUiOp, AddFOp, SubFOp, MulFOp, DivFOp, MaximumFOp, MinimumFOp, CmpFOp, NegFOp, SqrtFOp,
    AbsFOp, ExtFOp, TruncFOp, SiToFpOp, UiToFpOp, FpToSiOp, FpToUiOp, BitcastOp
);

/// The core of `T` on bare wires: `sync.addi` for `handshake.addi`. With a `latency`, it never stalls.
#[derive(Clone, Copy, Debug)]
pub struct Bare<T>(OpId, PhantomData<T>);

impl<T: Arithmetic> OpHandle for Bare<T> {
    fn from_id(id: OpId) -> Self {
        Self(id, PhantomData)
    }

    fn id(self) -> OpId {
        self.0
    }
}

impl<T: Arithmetic> Bare<T> {
    /// Its name, padded with spaces.
    const SPELLING: &'static [u8; 32] = &{
        let mnemonic = <T as Arithmetic>::NAME.as_bytes().split_at("handshake.".len()).1;
        let mut name = *b"sync.                           ";
        name.split_at_mut("sync.".len()).1.split_at_mut(mnemonic.len()).0.copy_from_slice(mnemonic);
        name
    };
    /// Its first and its last operand.
    const PAIR: &'static [Port<'static>; 2] =
        &[T::OPERANDS[0].bare(), T::OPERANDS[T::OPERANDS.len() - 1].bare()];
}

impl<T: Arithmetic> OpDef for Bare<T> {
    const NAME: &'static str = match str::from_utf8(Self::SPELLING.trim_ascii_end()) {
        Ok(name) => name,
        Err(_) => panic!("a name is text"),
    };
    const TIMED_AS: Option<&'static str> = Some(Self::NAME.split_at("sync.".len()).1);
    const SYNTAX: &'static [&'static str] = match T::PREDICATES {
        [] => sync::SYNTAX,
        _ => &["{keyword predicate} ({%..}){attrs} : {signature %.. ^..}"],
    };
    const KEYWORDS: &'static [&'static str] = T::PREDICATES;
    const OPERANDS: &'static [Port<'static>] = Self::PAIR.split_at(T::OPERANDS.len()).0;
    const RESULTS: &'static [Port<'static>] = &[T::RESULTS[0].bare()];

    fn verify(op: Op<'_>) -> Rule {
        <T as OpDef>::verify(op)
    }

    fn shape(op: Op<'_>) -> Shape {
        match latency(op) {
            0 => Shape::new().path(ins(..).data(), outs(..).data()),
            cycles => Shape::new().holding(cycles, cycles),
        }
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        let stages = vec![Bits::ZERO; latency(op) as usize].into();
        Ok(Box::new(Stages { function: T::function(op)?, stages }))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        let unit = <T as OpDef>::unit(op)?;
        Ok(Unit { name: format_smolstr!("sync_{}", unit.name), ..unit })
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        shell::write_module(op, frame, &T::core(op).map_err(askama::Error::custom)?, T::write_core)
    }
}

/// The last stage is at the front.
struct Stages {
    function: Function,
    stages: VecDeque<Bits>,
}

impl Stages {
    fn entering(&self, io: &Io<'_>) -> Bits {
        (self.function)(&sync::read(io, 0), &sync::read(io, io.operands() - 1))
    }
}

impl Model for Stages {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, Some(self.stages.front().cloned().unwrap_or_else(|| self.entering(io))));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        let entering = self.entering(io);
        let moves = self.stages.iter().any(|stage| *stage != entering);
        self.stages.pop_front();
        self.stages.push_back(entering);
        moves
    }

    fn is_clocked(&self) -> bool {
        !self.stages.is_empty()
    }
}
