//! One op with one choice of parameters, and what it should do.

use std::ops::Range;

use fastrand::Rng;
use handloom::ir::Type;

use super::{Checked, Proof, Record, Stream, mask, stream};

/// What the compiler is shown in front of an operand. Only the op itself is simulated.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Argument,
    Constant(u128),
    /// A result of a `load` or a `store`.
    Access(&'static str, usize),
}

/// The operands and the results between which latency, capacity and rate are measured.
pub type Lane = (Range<usize>, Range<usize>);

type Feed = Box<dyn Fn(&mut Rng, &mut [Stream])>;
type Check = Box<dyn Fn(&Record<'_>) -> Checked>;

pub struct Case {
    pub op: &'static str,
    pub operands: Vec<Type>,
    pub results: Vec<Type>,
    pub attrs: Vec<String>,
    pub sources: Vec<Source>,
    pub lanes: Vec<Lane>,
    /// Tokens that it holds after reset.
    pub preloaded: usize,
    /// An operand that is offered only when these others have no tokens left.
    pub last: Option<(usize, Vec<usize>)>,
    pub proof: Option<Proof>,
    /// Changes the text of the instance, to plant a fault.
    pub tamper: fn(String) -> String,
    pub check: Check,
    feed: Feed,
}

impl Case {
    /// It needs one of `gives`, `computes` and `checked_by`.
    pub fn new(op: &'static str, operands: &[Type], results: &[Type]) -> Self {
        Self {
            op,
            operands: operands.to_vec(),
            results: results.to_vec(),
            attrs: Vec::new(),
            sources: vec![Source::Argument; operands.len()],
            lanes: vec![(0..1, 0..1)],
            preloaded: 0,
            last: None,
            proof: None,
            tamper: |text| text,
            check: Box::new(|_| Err("the case expects nothing".into())),
            feed: Box::new(|_, _| {}),
        }
    }

    /// Adds an attribute, as MLIR writes it.
    pub fn attr(mut self, key: &str, value: impl std::fmt::Display) -> Self {
        self.attrs.push(format!("{key} = {value}"));
        self
    }

    pub fn constant(mut self, operand: usize, value: u128) -> Self {
        self.sources[operand] = Source::Constant(value);
        self
    }

    pub fn lanes(self, lanes: impl IntoIterator<Item = Lane>) -> Self {
        Self { lanes: lanes.into_iter().collect(), ..self }
    }

    pub fn proved(self, proof: Option<Proof>) -> Self {
        Self { proof, ..self }
    }

    /// Changes the operands' streams, which start random and of one length. The unit must take them all.
    pub fn fed(self, feed: impl Fn(&mut Rng, &mut [Stream]) + 'static) -> Self {
        Self { feed: Box::new(feed), ..self }
    }

    /// Judges the whole record of a run, for a unit whose results depend on timing.
    pub fn checked_by(self, check: impl Fn(&Record<'_>) -> Checked + 'static) -> Self {
        Self { check: Box::new(check), ..self }
    }

    /// The results' streams, as a function of the operands'.
    pub fn gives(self, expected: impl Fn(&[Stream]) -> Vec<Stream> + 'static) -> Self {
        self.checked_by(move |record| {
            expected(&record.fed).iter().enumerate().try_for_each(|(at, stream)| record.expect(at, stream))
        })
    }

    /// One result for each first and last operand, cut to its width.
    pub fn computes(self, function: impl Fn(u128, u128) -> u128 + 'static) -> Self {
        let mask = mask(self.results[0].width());
        self.gives(move |ins| {
            vec![ins[0].iter().zip(&ins[ins.len() - 1]).map(|(&a, &b)| function(a, b) & mask).collect()]
        })
    }

    /// The types of its operands and then its results, which is how the bench numbers ports.
    pub fn ports(&self) -> impl Iterator<Item = Type> {
        self.operands.iter().chain(&self.results).copied()
    }

    /// Tokens for each channel operand, and the words of each memory operand.
    pub fn streams(&self, rng: &mut Rng, tokens: usize) -> Vec<Stream> {
        let random = |(ty, source): (&Type, &Source)| match *source {
            Source::Constant(value) => vec![value; tokens],
            _ => stream(rng, ty.width(), ty.words().map_or(tokens, |words| words as usize)),
        };
        let mut streams: Vec<_> = self.operands.iter().zip(&self.sources).map(random).collect();
        (self.feed)(rng, &mut streams);
        streams
    }

    /// A function that holds the op, under the name `dut`.
    pub fn mlir(&self) -> String {
        let list = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
        let (mut arguments, mut body, mut operands) = (Vec::new(), String::new(), Vec::new());
        for (at, (ty, source)) in self.operands.iter().zip(&self.sources).enumerate() {
            arguments.push(format!(
                "%a{at}: {}",
                if let Source::Constant(_) = source { Type::CONTROL } else { *ty }
            ));
            operands.push(match (source, ty.scalar()) {
                (Source::Constant(value), Some(scalar)) => {
                    body +=
                        &format!("%b{at} = constant %a{at} {{value = {value:#x} : {scalar}}} : <>, {ty}\n");
                    format!("%b{at}")
                }
                (Source::Access(op, result), _) => {
                    body += &format!("%b{at}:2 = {op}[%a{at}] %a{at} : {ty}, {ty}, {ty}, {ty}\n");
                    format!("%b{at}#{result}")
                }
                _ => format!("%a{at}"),
            });
        }
        let [from, to] =
            [&self.operands, &self.results].map(|types| list(&mut types.iter().map(Type::to_string)));
        let attrs = list(&mut self.attrs.iter().cloned().chain(["handshake.name = \"dut\"".into()]));
        let results =
            if self.results.is_empty() { String::new() } else { format!("%r:{} = ", self.results.len()) };
        let (op, arguments, operands) = (self.op, arguments.join(", "), operands.join(", "));
        let dut = format!("{results}\"handshake.{op}\"({operands}) {{{attrs}}} : ({from}) -> ({to})");
        format!("handshake.func @unit({arguments}) {{\n{body}{dut}\nend\n}}")
    }
}
