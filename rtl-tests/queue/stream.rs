//! `test.stream`: an endless, known sequence of words, offered at a pace that keeps changing.

use handloom::ir::contract::{Class, Frame, Io, Model, OpDef, Port, Rule, Shape, Unit};
use handloom::ir::{Bits, Op};
use handloom::op_handle;

const SCRAMBLE: u32 = 0x2c92_77b5;

/// The top `width` bits of a linear congruential sequence.
#[derive(Clone, Copy)]
pub struct Sequence {
    state: u32,
    factor: u32,
    step: u32,
    width: u32,
}

impl Sequence {
    pub fn random(width: u32, rng: &mut fastrand::Rng) -> Self {
        Self { state: rng.u32(..), factor: SCRAMBLE, step: rng.u32(..) | 1, width }
    }

    pub fn counting(width: u32, first: u32, step: u32) -> Self {
        Self { state: first << (32 - width), factor: 1, step: step << (32 - width), width }
    }

    pub fn take(&mut self) -> u32 {
        let word = self.state >> (32 - self.width);
        self.state = self.state.wrapping_mul(self.factor).wrapping_add(self.step);
        word
    }

    /// The op that offers it.
    pub fn op(self) -> String {
        let Self { state, factor, step, width } = self;
        let attrs = format!("{{state = {state}, factor = {factor}, step = {step}}}");
        format!("\"test.stream\"() {attrs} : () -> !handshake.channel<i{width}>")
    }

    fn of(op: Op<'_>) -> Self {
        let [state, factor, step] = ["state", "factor", "step"].map(|key| op.count(key).unwrap());
        Self { state, factor, step, width: op.result_type(0).width() }
    }

    /// The first of the random numbers that set the pace.
    fn dice(self) -> u32 {
        self.state.wrapping_mul(SCRAMBLE).rotate_left(13)
    }
}

op_handle!(pub StreamOp);

impl OpDef for StreamOp {
    const NAME: &'static str = "test.stream";
    const SYNTAX: &'static [&'static str] = &[];
    const OPERANDS: &'static [Port<'static>] = &[];
    const RESULTS: &'static [Port<'static>] = &[Port::new("outs", Class::Integer)];

    fn shape(_: Op<'_>) -> Shape {
        Shape::new()
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        let words = Sequence::of(op);
        Ok(Box::new(Stream { words, dice: words.dice(), pace: 0, offered: None }))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        let words = Sequence::of(op);
        let params = [
            ("STATE", words.state),
            ("FACTOR", words.factor),
            ("STEP", words.step),
            ("DICE", words.dice()),
            ("SCRAMBLE", SCRAMBLE),
        ];
        let add = |unit: Unit, (name, value)| unit.bits(name, u64::from(value).into(), 32);
        Ok(params.into_iter().fold(Unit::clocked("stream"), add))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        Ok(format!("{}\n{}", frame.header, include_str!("stream_body.sv")))
    }
}

struct Stream {
    words: Sequence,
    dice: u32,
    pace: u32,
    offered: Option<Bits>,
}

impl Model for Stream {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, self.offered.clone());
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        if self.offered.is_none() || io.sent(0) {
            let is_due = self.dice >> 28 < [16, 16, 8, 1][self.pace as usize];
            self.offered = is_due.then(|| u64::from(self.words.take()).into());
        }
        if (self.dice >> 22).is_multiple_of(64) {
            self.pace = self.dice >> 20 & 3;
        }
        self.dice = self.dice.wrapping_mul(SCRAMBLE).wrapping_add(1);
        true
    }
}
