//! What goes into a run of a function, and what comes out.

use serde_json::Value;

use crate::ir::{Bits, Func, Module, Scalar, Type};

/// Words for the ports of a function: one for a channel, none for a control, and all of a memory's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values {
    /// For each argument. After a run, only memories have any.
    pub arguments: Vec<Option<Vec<Bits>>>,
    /// For each result.
    pub results: Vec<Option<Vec<Bits>>>,
}

impl Values {
    /// No words for any port.
    pub fn none(func: &Func) -> Self {
        Self { arguments: vec![None; func.arguments().len()], results: vec![None; func.results.len()] }
    }

    /// The name, type and words of each output of a run: the results with data, and the memories.
    pub fn outputs<'a>(
        &'a self,
        module: &'a Module,
        func: &'a Func,
    ) -> impl Iterator<Item = (&'a str, Type, Option<&'a [Bits]>)> {
        let results = func
            .results
            .iter()
            .zip(&self.results)
            .map(|(result, words)| (result.name.as_str(), result.ty, words.as_deref()));
        let arguments = func.arguments().iter().zip(&self.arguments);
        let arguments = arguments
            .map(|(argument, words)| (argument.name.as_str(), module.ty(argument.value), words.as_deref()));
        let outputs = results
            .filter(|output| output.1.width() > 0)
            .chain(arguments.filter(|output| output.1.words().is_some()));
        outputs.map(|(name, ty, words)| (name, declared(func, name, ty), words))
    }

    /// The outputs as a JSON object: a number for a result, and a flat list for a memory.
    pub fn json(&self, module: &Module, func: &Func) -> Value {
        let entry = |(name, ty, words): (&str, Type, Option<&[Bits]>)| {
            let mut words = words?.iter().map(|word| json_word(word, ty));
            Some((name.to_owned(), if ty.is_handshake() { words.next()? } else { words.collect() }))
        };
        Value::Object(self.outputs(module, func).filter_map(entry).collect())
    }

    /// Takes from `other` the words of every port that has none.
    pub fn fill_from(&mut self, other: &Self) {
        let ports = self
            .arguments
            .iter_mut()
            .chain(&mut self.results)
            .zip(other.arguments.iter().chain(&other.results));
        ports.filter(|(ours, _)| ours.is_none()).for_each(|(ours, theirs)| ours.clone_from(theirs));
    }
}

/// One call of the top function. Calls follow each other with no reset between them.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The words of each argument.
    pub arguments: Vec<Vec<Bits>>,
    /// The right outputs, as far as they are known.
    pub expected: Values,
}

/// A word as a number: a float, or a signed integer unless it is one bit or declared unsigned.
pub fn show(word: &Bits, ty: Type) -> String {
    match ty.scalar() {
        Some(Scalar::Float(32)) => format!("{:?}", f32::from_bits(word.low() as u32)),
        Some(Scalar::Float(64)) => format!("{:?}", f64::from_bits(word.low())),
        Some(Scalar::Int(width @ 2..) | Scalar::Signed(width)) => word.signed(width).to_string(),
        _ => word.unsigned().to_string(),
    }
}

/// JSON has no numbers for infinities, NaNs or very wide integers, so those are strings.
pub(super) fn json_word(word: &Bits, ty: Type) -> Value {
    let text = show(word, ty);
    text.parse().ok().filter(|_| ty.width() <= 64).map_or_else(|| text.into(), Value::Number)
}

/// A port's type, unsigned if the source said so.
fn declared(func: &Func, port: &str, ty: Type) -> Type {
    match ty {
        _ if !func.unsigned_ports().any(|name| name == port) => ty,
        Type::Channel(Scalar::Int(width), extras) => Type::Channel(Scalar::Unsigned(width), extras),
        Type::Memory(words, Scalar::Int(width)) => Type::Memory(words, Scalar::Unsigned(width)),
        _ => ty,
    }
}
