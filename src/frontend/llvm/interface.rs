//! The kernel's ports, and how the target's calling convention carries each of them.

use std::ops::Range;

use foldhash::HashSet;
use smol_str::{SmolStr, format_smolstr};

use super::text::tokens::{bare, text_of};
use super::text::types::{POINTER, Shape, starts_type};
use super::text::{Function, Param, Program, Tokens};
use crate::diagnostic::{Parsed, quoted};
use crate::ir::{Scalar, Type};

/// What C says of a parameter or a result, and LLVM IR does not.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    /// Empty if it has none.
    pub name: SmolStr,
    /// The type and size of its words; none for a structure and anything else that no port can carry.
    pub word: Option<(Scalar, u64)>,
    /// Whether they are of an enumeration, whose true size only the debug data gives.
    pub is_enum: bool,
    /// Whether it is an array or a pointer.
    pub is_array: bool,
    /// How many words it has, if every bound is a constant.
    pub words: Option<u64>,
}

/// Where the machine code has a port's value.
#[derive(Clone, Debug)]
pub(super) enum Carrier<'a> {
    /// In these parameters, low part first.
    Values(Range<usize>),
    /// Where this parameter points.
    Pointer(usize),
    /// In this global.
    Global(&'a str),
    /// In what the function returns.
    Returned,
}

/// An argument or the result of a kernel.
#[derive(Clone, Debug)]
pub struct Port<'a> {
    /// Its name.
    pub name: SmolStr,
    /// The type and size of its words. LLVM IR leaves those of an array to be found from its accesses.
    pub word: Option<(Scalar, u64)>,
    /// How many there are; none for a scalar.
    pub words: Option<u32>,
    pub(super) carrier: Carrier<'a>,
}

/// A kernel's ports.
pub struct Interface<'a> {
    pub(super) symbol: &'a str,
    /// Its parameters, and then the globals that it shares with the rest of the program.
    pub inputs: Vec<Port<'a>>,
    /// Its result.
    pub result: Option<Port<'a>>,
    /// The names of those that hold unsigned numbers.
    pub(super) unsigned: Vec<SmolStr>,
}

fn has(param: &Param<'_>, attribute: &str) -> bool {
    param.text.all().any(|token| token == attribute)
}

impl<'a> Program<'a> {
    /// `declared` lists the result and then the parameters. `lengths` are the user's.
    pub(super) fn ports(
        &self,
        symbol: &'a str,
        mut declared: Option<Vec<Declared>>,
        lengths: &[(String, u32)],
    ) -> Parsed<Interface<'a>> {
        let function = &self.functions[symbol];
        let mut numbers = self.signature(function.head);
        for (at, declared) in
            declared.iter_mut().flatten().enumerate().filter(|(_, declared)| declared.is_enum)
        {
            let width = declared.word.and_then(|_| numbers.get(at)?.enum_width);
            declared.word = width.map(|width| (Scalar::Int(width), u64::from(width / 8)));
        }
        let declared = declared.as_deref();
        let result = self.result(function, declared.and_then(<[_]>::first))?;
        let (mut inputs, mut next) =
            (Vec::new(), usize::from(function.params.first().is_some_and(|p| has(p, "sret"))));
        while let Some(param) = function.params.get(next) {
            let declared = declared.and_then(|declared| declared.get(1 + inputs.len()));
            let name = declared.map_or_else(|| text_of(param.name).into(), |declared| declared.name.clone());
            let is_named = name.starts_with(|first: char| !first.is_ascii_digit());
            let name = if is_named { name } else { format_smolstr!("in{}", inputs.len()) };
            let count = 1 + usize::from(declared.is_some() && param.name.ends_with(".coerce0"));
            let length = lengths.iter().rfind(|length| length.0 == name).map(|length| length.1.into());
            inputs.push(self.input(function, next..next + count, name, declared, length)?);
            next += count;
        }
        let is_array = |name: &str| inputs.iter().any(|port| port.name == name && port.words.is_some());
        if let Some((name, _)) = lengths.iter().find(|length| !is_array(&length.0)) {
            return function
                .head
                .refuse(format!("--array names {}, which is not an array parameter", quoted(name)));
        }
        numbers.resize(1 + inputs.len(), Default::default());
        for global in self.shared_globals(symbol) {
            numbers.push(self.global_number(self.globals[global]));
            let (mut text, mut name) =
                (self.globals[global], SmolStr::from(super::translate::global_name(global)));
            while inputs.iter().any(|port| port.name == name) {
                name = format_smolstr!("{name}_");
            }
            let ty = self.ty(&mut text)?;
            let words =
                ty.element.filter(|word| word.0 != POINTER && ty.size > 0).map(|word| ty.size / word.1);
            let Some(words) = words.filter(|&words| words <= Type::MAX_MEMORY_WORDS.into()) else {
                let cause = "is shared with code outside the kernel, so it must be a number or a bounded array of numbers";
                return text.refuse(format!("the global {} {cause}, or else `const`", quoted(&name)));
            };
            inputs.push(Port {
                name,
                word: ty.element,
                words: Some(words as u32),
                carrier: Carrier::Global(global),
            });
        }
        let ports = result.iter().zip(&numbers).chain(inputs.iter().zip(&numbers[1..]));
        let unsigned =
            ports.filter(|(_, number)| number.is_unsigned).map(|(port, _)| port.name.clone()).collect();
        Ok(Interface { symbol, inputs, result, unsigned })
    }

    fn result(&self, function: &Function<'a>, declared: Option<&Declared>) -> Parsed<Option<Port<'a>>> {
        let (ty, is_indirect) =
            (self.ty(&mut { function.result })?, function.params.iter().any(|p| has(p, "sret")));
        let word = match (declared, &ty.shape) {
            _ if ty.size == 0 && !is_indirect => return Ok(None),
            (Some(declared), _) if declared.is_array => None,
            (Some(declared), _) => declared.word.map(|word| narrower(word, &ty.shape)),
            (None, Shape::Scalar(scalar)) => ty.element.filter(|_| *scalar != POINTER),
            (None, _) => None,
        };
        let carrier = if is_indirect { Carrier::Pointer(0) } else { Carrier::Returned };
        match word {
            Some(_) => Ok(Some(Port { name: "out0".into(), word, words: None, carrier })),
            None => function
                .result
                .refuse("a kernel returns one number or nothing; give other results through an array"),
        }
    }

    fn input(
        &self,
        function: &Function<'a>,
        params: Range<usize>,
        name: SmolStr,
        declared: Option<&Declared>,
        length: Option<u64>,
    ) -> Parsed<Port<'a>> {
        let (param, first) = (&function.params[params.start], params.start);
        let (ty, refuse) = (self.ty(&mut { param.text })?, |cause: &str| {
            param.text.refuse(format!("{} {cause}", quoted(&name)))
        });
        let is_pointer = matches!(ty.shape, Shape::Scalar(POINTER));
        let word = declared.map_or(ty.element.filter(|_| !is_pointer), |declared| declared.word);
        let is_plain = matches!(ty.shape, Shape::Scalar(_)) && !has(param, "byval");
        if params.end > function.params.len() || if declared.is_some() { word.is_none() } else { !is_plain } {
            return refuse(
                "is not a number or an array of numbers, as a kernel's parameters must be; pass its parts",
            );
        } else if !declared.map_or(is_pointer, |declared| declared.is_array) {
            let carrier = if is_pointer { Carrier::Pointer(first) } else { Carrier::Values(params.clone()) };
            let word = word
                .map(|word| if params.len() == 1 && !is_pointer { narrower(word, &ty.shape) } else { word });
            return Ok(Port { name, word, words: None, carrier });
        }
        let bound = declared.and_then(|declared| declared.words);
        if let Some((length, bound)) = length.zip(bound).filter(|(length, bound)| length < bound) {
            return refuse(&format!("is declared with {bound} words, but --array gives it only {length}"));
        }
        match length.or(bound).map(u32::try_from) {
            Some(Ok(words @ 1..=Type::MAX_MEMORY_WORDS)) => {
                Ok(Port { name, word, words: Some(words), carrier: Carrier::Pointer(first) })
            }
            Some(_) => refuse(&format!("must have from 1 to {} words", Type::MAX_MEMORY_WORDS)),
            None => refuse(&format!(
                "points to an array of unknown size; declare it with constant bounds, or give --array {name}=LENGTH"
            )),
        }
    }

    /// The kernel's variable globals that other code defines or may write, or may read after the kernel wrote them.
    fn shared_globals(&self, kernel: &'a str) -> Vec<&'a str> {
        let inside = self.reached([kernel], "");
        let words = |name: &str| self.globals[name].all().take_while(|token| !starts_type(token));
        let is_variable =
            |name: &&str| self.globals.contains_key(name) && words(name).any(|word| word == "global");
        let mut globals: Vec<_> = inside.iter().copied().filter(is_variable).collect();
        if !globals.is_empty() {
            let outside =
                self.reached(self.functions.keys().copied().filter(|name| !inside.contains(name)), kernel);
            // Whoever has a global's address may write to it.
            let held: HashSet<_> = outside.iter().flat_map(|name| self.held_by(name)).collect();
            let writes = |functions: &HashSet<&str>, global| {
                functions
                    .iter()
                    .filter_map(|name| self.functions.get(name))
                    .any(|function| may_write(function, global))
            };
            globals.retain(|&global| {
                words(global).any(|word| word == "external")
                    || held.contains(global)
                    || outside.contains(global) && (writes(&outside, global) || writes(&inside, global))
            });
        }
        globals.sort_by_key(|name| bare(name));
        globals
    }
}

/// C's type, unless the register's is narrower, as a `bool`'s is.
fn narrower(word: (Scalar, u64), register: &Shape) -> (Scalar, u64) {
    match *register {
        Shape::Scalar(scalar) if scalar.width() < word.0.width() => (scalar, word.1),
        _ => word,
    }
}

/// Whether a function does anything with a global's address but index it and load from it.
fn may_write<'a>(function: &Function<'a>, global: &'a str) -> bool {
    let mut addresses: HashSet<_> = [global].into_iter().collect();
    let mut escapes = |statement: &Tokens<'a>| match statement.all().take(3).collect::<Vec<_>>()[..] {
        _ if !statement.all().any(|token| addresses.contains(token)) => false,
        [_, "=", "load"] => false,
        [result, "=", "getelementptr" | "bitcast"] => (addresses.insert(result), false).1,
        _ => true,
    };
    let mut statements = function.blocks.iter().flat_map(|block| &block.statements);
    // The second pass sees an address that is used above its definition.
    function.mentions.contains(global)
        && (statements.clone().any(&mut escapes) || statements.any(&mut escapes))
}
