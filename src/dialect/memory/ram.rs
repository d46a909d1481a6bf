use std::sync::Arc;

use smol_str::format_smolstr;

use super::roles::MEMORY;
use crate::ir::contract::{Frame, Io, Memory, Model, OpDef, Param, Port, Rule, Shape, Unit, ensure};
use crate::ir::{Attr, Bits, Dense, Op};
use crate::op_handle;

op_handle!(
    /// `ram`: an on-chip memory. Its contents are set at power-up, not by reset.
    pub RamOp
);

impl RamOp {
    /// The attribute that holds its contents.
    pub const CONTENTS: &'static str = "initialValue";

    /// Every word, or the one that fills it.
    pub fn contents(op: Op<'_>) -> Rule<&Arc<Dense>> {
        match op.attr(Self::CONTENTS) {
            Some(Attr::Dense(dense)) => Ok(dense),
            _ => Err("it needs `initialValue = dense<...>`, of integers, f32 or f64".into()),
        }
    }

    /// The word that fills the memory, and the words that differ from it.
    fn fill_and_rest(dense: &Dense) -> (Bits, impl Iterator<Item = (usize, &Bits)>) {
        let fill = if let [only] = &dense.words[..] { only.clone() } else { Bits::ZERO };
        (fill.clone(), dense.words.iter().enumerate().filter(move |(_, word)| **word != fill))
    }
}

impl OpDef for RamOp {
    const NAME: &'static str = "handshake.ram";
    const SYNTAX: &'static [&'static str] = &[];
    const OPERANDS: &'static [Port<'static>] = &[];
    const RESULTS: &'static [Port<'static>] = &[MEMORY];

    fn verify(op: Op<'_>) -> Rule {
        let (dense, ty) = (Self::contents(op)?, op.result_type(0));
        ensure!(dense.scalar.width() == ty.width(), "its contents are {}, but it is a {ty}", dense.scalar);
        let fits = dense.words.len() == 1 || Some(dense.words.len() as u32) == ty.words();
        ensure!(fits, "its contents are {} words, but it is a {ty}", dense.words.len());
        Ok(())
    }

    fn shape(_: Op<'_>) -> Shape {
        Shape::new()
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Ram {
            contents: Self::contents(op)?.clone(),
            address_width: op.result_type(0).address_width().unwrap_or(1),
        }))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        let (width, (fill, rest)) = (op.result_type(0).width(), Self::fill_and_rest(Self::contents(op)?));
        // Listed words are part of the module's text, so they are part of its name.
        let listed: String = rest.map(|(address, word)| format!("{address}:{width}:{word:x} ")).collect();
        let name = if listed.is_empty() {
            "ram".into()
        } else {
            format_smolstr!("ram_{:.12}", blake3::hash(listed.as_bytes()).to_hex())
        };
        Ok(Unit::clocked(name).bits("FILL", fill, width))
    }

    fn write_module(op: Op<'_>, frame: &Frame) -> askama::Result<String> {
        let dense = Self::contents(op).map_err(askama::Error::custom)?;
        let listed = Self::fill_and_rest(dense)
            .1
            .map(|(address, word)| (address, Param::Bits(word.clone(), dense.scalar.width())));
        render!("memory/ram.sv", frame, listed: Vec<(usize, Param)> = listed.collect())
    }
}

struct Ram {
    contents: Arc<Dense>,
    address_width: u32,
}

impl Model for Ram {
    fn is_clocked(&self) -> bool {
        false
    }

    fn power_up(&self, io: &mut Io<'_>) {
        let (fill, rest) = RamOp::fill_and_rest(&self.contents);
        let mut words = vec![fill; 1 << self.address_width];
        rest.for_each(|(address, word)| words[address] = word.clone());
        *io.own_memory(0) = Memory { words, ..Memory::default() };
    }
}
