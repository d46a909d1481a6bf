//! Reading MLIR's `func`, `cf`, `arith`, `math` and `memref` dialects. Calls are inlined.

mod body;
mod op;

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;
use smol_str::{SmolStr, format_smolstr};

use super::cfg::{Array, ArrayId, Cfg, Home, Input, Label, Value};
use super::choose_top;
use crate::diagnostic::{Parsed, Result, Source, fault, quoted};
use crate::ir::{Attr, Attrs, Bits, Scalar};
use crate::mlir::cursor::Cursor;

/// Whether MLIR text holds `func.func` and not Handshake.
pub fn is_cf(text: &str) -> bool {
    let code = text.lines().map(|line| line.split("//").next().unwrap_or_default());
    let mut words = code.flat_map(|line| line.split([' ', '\t', '"', '{']));
    words.find(|word| matches!(*word, "func.func" | "handshake.func")) == Some("func.func")
}

/// Reads and verifies the function `top` or, with no name, the one that no other calls.
pub fn parse(source: &Arc<Source>, top: Option<&str>) -> Result<Cfg> {
    let (functions, globals, called) = Default::default();
    let (cursor, cfg) = (Cursor::new(source.text()), Cfg::new(Label::default()));
    let mut reader =
        Reader { cursor, cfg, functions, globals, called, inlining: Vec::new(), calls: Vec::new() };
    reader.items().map_err(|fault| fault.within(source))?;
    let defined = reader.functions.keys().map(|name| (name.as_str(), reader.called.contains(name)));
    let top = SmolStr::from(choose_top(&defined.collect::<Vec<_>>(), top, source.name())?);
    reader.top(top).map_err(|fault| fault.within(source))?;
    reader.cfg.source = Some(source.clone());
    reader.cfg.verify()?;
    Ok(reader.cfg)
}

/// The type of a value.
#[derive(Clone, PartialEq)]
enum Shaped {
    Scalar(Scalar),
    Memref(Vec<u32>, Scalar),
}

/// What a name stands for.
#[derive(Clone, Copy)]
enum Bound {
    Value(Value),
    Array(ArrayId),
}

#[derive(Clone)]
struct Parameter<'a> {
    name: &'a str,
    ty: Shaped,
    label: Label,
}

#[derive(Clone)]
struct Function<'a> {
    label: Label,
    parameters: Vec<Parameter<'a>>,
    results: Vec<Scalar>,
    /// Where its opening brace is.
    body: usize,
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    cfg: Cfg,
    functions: IndexMap<SmolStr, Function<'a>>,
    /// Each global, and its array once it is used.
    globals: HashMap<SmolStr, (Array, Option<ArrayId>)>,
    called: foldhash::HashSet<SmolStr>,
    /// The functions around the one being read.
    inlining: Vec<SmolStr>,
    /// The calls that are yet to be inlined.
    calls: Vec<body::Call>,
}

/// An `index` is 64 bits wide, and a sign is for the ops to give.
fn plain(scalar: Scalar) -> Scalar {
    if scalar.is_float() { scalar } else { Scalar::Int(scalar.width()) }
}

impl<'a> Reader<'a> {
    fn items(&mut self) -> Parsed<()> {
        let mut open_modules = 0;
        while open_modules > 0 || !self.cursor.is_done() {
            let start = self.cursor.position();
            if matches!(self.cursor.peek(), b'#' | b'!') {
                self.cursor.alias_head()?;
                self.cursor.attr()?;
            } else if self.cursor.eat("module") || self.cursor.eat("builtin.module") {
                if self.cursor.peek() == b'@' {
                    self.cursor.symbol()?;
                }
                self.keyed_attrs()?;
                self.cursor.expect("{")?;
                open_modules += 1;
            } else if open_modules > 0 && self.cursor.eat("}") {
                self.cursor.location(start)?;
                open_modules -= 1;
            } else if self.cursor.eat("memref.global") {
                self.global(start)?;
            } else if self.cursor.eat("func.func") {
                self.function(start)?;
            } else {
                return self.cursor.expected("`func.func` or `memref.global`");
            }
        }
        Ok(())
    }

    fn keyed_attrs(&mut self) -> Parsed<Attrs> {
        if self.cursor.eat("attributes") { self.cursor.attrs() } else { Ok(Attrs::default()) }
    }

    fn scalar(&mut self) -> Parsed<Scalar> {
        self.cursor.scalar().map(plain)
    }

    fn shaped(&mut self) -> Parsed<Shaped> {
        let start = self.cursor.position();
        if !self.cursor.eat("memref") {
            return self.scalar().map(Shaped::Scalar);
        }
        match self.cursor.shaped()? {
            (shape, _) if shape.contains(&0) => fault(self.cursor.since(start), "this memref is empty"),
            (shape, word) => Ok(Shaped::Memref(shape, plain(word))),
        }
    }

    fn memref(&mut self) -> Parsed<(Vec<u32>, Scalar)> {
        let start = self.cursor.position();
        match self.shaped()? {
            Shaped::Memref(shape, word) => Ok((shape, word)),
            Shaped::Scalar(_) => fault(self.cursor.since(start), "expected a memref"),
        }
    }

    /// Items separated by commas, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            if !items.is_empty() && !self.cursor.eat(",") {
                return self.cursor.expected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn result_types(&mut self) -> Parsed<Vec<Scalar>> {
        if self.cursor.eat("(") { self.list(")", Self::scalar) } else { Ok(vec![self.scalar()?]) }
    }

    fn global(&mut self, start: usize) -> Parsed<()> {
        if self.cursor.peek() == b'"' {
            self.cursor.string()?;
        }
        self.cursor.eat("constant");
        let name = SmolStr::from(self.cursor.symbol()?);
        self.cursor.expect(":")?;
        let (shape, word) = self.memref()?;
        let words = shape.iter().product::<u32>();
        let mut contents = vec![Bits::ZERO];
        if self.cursor.eat("=") && !self.cursor.eat("uninitialized") {
            self.cursor.expect("dense")?;
            contents = self.cursor.dense_contents(word, words as usize)?;
        }
        contents.resize(words as usize, contents[0].clone());
        self.cursor.attrs()?;
        let label = Label { name: name.clone(), location: self.cursor.location(start)? };
        self.globals.insert(name, (Array { label, word, words, home: Home::Static(contents.into()) }, None));
        Ok(())
    }

    fn parameter(&mut self) -> Parsed<Parameter<'a>> {
        let start = self.cursor.position();
        let mut name = "%";
        if self.cursor.peek() == b'%' {
            name = self.cursor.sigil_name(b'%', "an argument")?;
            self.cursor.expect(":")?;
        }
        let (ty, attrs) = (self.shaped()?, self.cursor.attrs()?);
        let port = attrs.get("handshake.arg_name").and_then(Attr::as_str).unwrap_or(&name[1..]);
        Ok(Parameter { name, ty, label: Label { name: port.into(), location: self.cursor.location(start)? } })
    }

    /// Notes a function's signature, and skips its body.
    fn function(&mut self, start: usize) -> Parsed<()> {
        ["private", "public", "nested"].into_iter().find(|word| self.cursor.eat(word));
        let name = SmolStr::from(self.cursor.symbol()?);
        let head = self.cursor.since(start);
        self.cursor.expect("(")?;
        let parameters = self.list(")", Self::parameter)?;
        let results = if self.cursor.eat("->") { self.result_types()? } else { Vec::new() };
        self.keyed_attrs()?;
        let (body, has_body) = (self.cursor.position(), self.cursor.peek() == b'{');
        self.cursor.skip_group(|cursor| {
            let is_symbol = cursor.peek() == b'@';
            if is_symbol {
                self.called.insert(cursor.symbol()?.into());
            }
            Ok(is_symbol)
        })?;
        let mut location = self.cursor.location(start)?;
        location.span = Some(head.clone().into());
        let function = Function { label: Label { name: name.clone(), location }, parameters, results, body };
        if has_body && self.functions.insert(name.clone(), function).is_some() {
            return fault(head, format!("{} is defined twice", quoted(&name)));
        }
        Ok(())
    }

    fn top(&mut self, name: SmolStr) -> Parsed<()> {
        let function = self.functions[&name].clone();
        (self.cfg.label, self.cfg.results) = (function.label.clone(), function.results.clone());
        let mut arguments = Vec::new();
        for (position, Parameter { ty, label, .. }) in function.parameters.iter().enumerate() {
            let mut label = label.clone();
            if label.name.starts_with(|first: char| first.is_ascii_digit()) {
                label.name = format_smolstr!("in{position}");
            }
            let (input, bound) = match ty {
                Shaped::Scalar(ty) => {
                    let value = self.cfg.add_param(Cfg::ENTRY, *ty, label);
                    (Input::Scalar(value), Bound::Value(value))
                }
                Shaped::Memref(shape, word) => {
                    let array =
                        Array { label, word: *word, words: shape.iter().product(), home: Home::Outside };
                    let array = self.cfg.arrays.push(array);
                    (Input::Array(array), Bound::Array(array))
                }
            };
            self.cfg.inputs.push(input);
            arguments.push(bound);
        }
        self.inlining.push(name);
        self.body(&function, &arguments, Cfg::ENTRY, None)?;
        while let Some(call) = self.calls.pop() {
            self.inline(call)?;
        }
        Ok(())
    }
}
