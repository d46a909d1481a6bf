//! From the statements of a kernel, and of all that it calls, to one graph that still has pointers.

mod builtins;
mod call;
mod control;
mod instruction;
mod rounding;

use foldhash::HashMap;
use instruction::starts_expression;
use smallvec::{SmallVec, smallvec};

use super::emit::Emit;
use super::interface::{Carrier, Interface, Port};
use super::memory::{Object, Objects, Storage};
use super::places::Places;
use super::text::constants::{is_zeros, literal, open_aggregate};
use super::text::tokens::text_of;
use super::text::types::{MAX_DEPTH, POINTER, Shape, starts_type};
use super::text::{Program, Tokens, Ty};
use crate::diagnostic::{Parsed, Result, quoted};
use crate::frontend::cfg::{Array, Cfg, Exit, Home, Input, Label, Value};
use crate::ir::{Bits, Scalar};

/// The largest structure or array, in bytes, that one instruction may move.
const MAX_VALUE_SIZE: u64 = 1 << 12;

/// The scalars of one LLVM value.
type Leaves = SmallVec<[Value; 2]>;

struct Translator<'a, 'c> {
    program: &'a Program<'a>,
    places: &'c Places<'a>,
    emit: Emit<'c>,
    objects: Objects,
    /// The address of each global that has been used.
    globals: HashMap<&'a str, Value>,
    /// The values of the function being read.
    values: HashMap<&'a str, Leaves>,
    /// That function and its callers.
    stack: Vec<&'a str>,
    /// How deep in a constant the reader is.
    depth: u32,
    /// How many statements have been read.
    statements: usize,
}

pub(super) fn translate<'a>(
    program: &'a Program<'a>,
    places: &Places<'a>,
    interface: &Interface<'a>,
) -> Result<(Cfg, Objects)> {
    let location = places.of(program.functions[interface.symbol].head);
    let mut cfg = Cfg::new(Label { name: text_of(interface.symbol).into(), location: location.clone() });
    cfg.source = Some(places.source.clone());
    cfg.unsigned.clone_from(&interface.unsigned);
    let objects = Objects::new(&mut cfg);
    let emit = Emit { cfg: &mut cfg, block: Cfg::ENTRY, label: Label { location, ..Label::default() } };
    let (globals, values, stack, depth, statements) = Default::default();
    let mut translator =
        Translator { program, places, emit, objects, globals, values, stack, depth, statements };
    if let Err(fault) = translator.kernel(interface) {
        return Err(translator.emit.cfg.error_at(&translator.emit.label.location, fault.message).into());
    }
    let objects = translator.objects;
    Ok((cfg, objects))
}

/// What C calls a global: `count` for `@kernel.count.2`.
pub(super) fn global_name(symbol: &str) -> String {
    let name = text_of(symbol);
    name.rsplit('.').find(|part| part.contains(|c: char| !c.is_ascii_digit())).unwrap_or("table").to_owned()
}

/// What is left of a local's name without what clang adds: `sum` for `%sum.addr12`.
fn local_name(name: &str) -> String {
    let name = text_of(name);
    name.split('.').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit()).to_owned()
}

impl<'a> Translator<'a, '_> {
    fn named(&self, name: &str) -> Label {
        Label { name: name.into(), ..self.emit.label.clone() }
    }

    fn allocate(&mut self, name: &str, ty: Ty, storage: Storage) -> Value {
        self.objects.add(self.emit.cfg, Object { label: self.named(name), ty, storage })
    }

    fn kernel(&mut self, interface: &Interface<'a>) -> Parsed<()> {
        let function = &self.program.functions[interface.symbol];
        let mut arguments = vec![Leaves::new(); function.params.len()];
        for port in &interface.inputs {
            let value = self.input(port);
            match port.carrier.clone() {
                Carrier::Global(name) => _ = self.globals.insert(name, value),
                Carrier::Pointer(param) if port.words.is_some() => arguments[param] = smallvec![value],
                Carrier::Pointer(param) => {
                    let slot = self.slot(port);
                    Objects::store(&mut self.emit, slot, value);
                    arguments[param] = smallvec![slot];
                }
                Carrier::Values(params) => {
                    for (param, byte) in params.zip((0..).step_by(8)) {
                        let ty = self.scalar(&mut { function.params[param].text })?;
                        arguments[param] = smallvec![self.emit.extract(value, byte, ty)];
                    }
                }
                Carrier::Returned => {}
            }
        }
        let result = interface.result.as_ref().and_then(|port| Some((port, port.word?.0)));
        self.emit.cfg.results.extend(result.map(|result| result.1));
        let slot =
            result.filter(|result| matches!(result.0.carrier, Carrier::Pointer(_))).map(|r| self.slot(r.0));
        slot.into_iter().for_each(|slot| arguments[0] = smallvec![slot]);
        let returned = self.inline(interface.symbol, arguments)?;
        let parts: Vec<_> = (0..).step_by(8).zip(returned).collect();
        let result = result.map(|(_, ty)| match slot {
            Some(slot) => Objects::load(&mut self.emit, slot, ty),
            None => self.emit.assemble(&parts, ty),
        });
        self.emit.end(Exit::Return(result.into_iter().collect()), Cfg::ENTRY);
        Ok(())
    }

    /// Adds an input, and returns its value or its address.
    fn input(&mut self, port: &Port<'a>) -> Value {
        let (label, (word, size)) = (self.named(&port.name), port.word.unwrap_or((Scalar::Int(32), 4)));
        let Some(words) = port.words else {
            let value = self.emit.cfg.add_param(Cfg::ENTRY, word, label);
            self.emit.cfg.inputs.push(Input::Scalar(value));
            return value;
        };
        let array = self.emit.cfg.arrays.push(Array { label, word, words, home: Home::Outside });
        self.emit.cfg.inputs.push(Input::Array(array));
        let item = Ty { size, element: port.word, ..Ty::scalar(word, 8) };
        self.allocate(&port.name, Ty::array(words.into(), item), Storage::Port(array))
    }

    /// Memory for a number that is too wide for registers.
    fn slot(&mut self, port: &Port<'a>) -> Value {
        let bytes = Ty::array(port.bytes(), Ty::scalar(Scalar::Int(8), 1));
        self.allocate(&port.name, bytes, Storage::Local)
    }

    fn global(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Value> {
        let symbol = tokens.token();
        if let Some(&address) = self.globals.get(symbol) {
            return Ok(address);
        }
        let Some(mut text) = self.program.globals.get(symbol).copied() else {
            let name = quoted(&text_of(symbol));
            return tokens.refuse(format!("function pointers are not supported; call {name} by its name"));
        };
        if text.peek() == "external" {
            return tokens
                .refuse(format!("the constant {} has no value here; define it", quoted(&text_of(symbol))));
        }
        let is_constant = text.skip_words(starts_type) == "constant";
        let ty = self.program.ty(&mut text)?;
        if is_constant && ty.size <= MAX_VALUE_SIZE && self.program.held_by(symbol).next().is_some() {
            return self.addresses(symbol, ty, text);
        }
        let mut bytes = vec![0; ty.size as usize];
        self.program.contents(&mut text, &ty, &mut bytes, 0)?;
        let address =
            self.allocate(&global_name(symbol), ty, Storage::Static { bytes: bytes.into(), is_constant });
        self.globals.insert(symbol, address);
        Ok(address)
    }

    /// A constant that holds addresses becomes a local that is set as a call begins, so that they can be followed.
    fn addresses(&mut self, symbol: &'a str, ty: Ty, mut text: Tokens<'a>) -> Parsed<Value> {
        let address = self.allocate(&global_name(symbol), ty.clone(), Storage::Local);
        self.globals.insert(symbol, address);
        let block = std::mem::replace(&mut self.emit.block, Cfg::ENTRY);
        let leaves = self.operand(&mut text, &ty)?;
        self.store_leaves(address, &ty, leaves);
        self.emit.block = block;
        Ok(address)
    }

    fn scalar(&self, tokens: &mut Tokens<'a>) -> Parsed<Scalar> {
        match self.program.ty(tokens)?.shape {
            Shape::Scalar(scalar) => Ok(scalar),
            _ => tokens
                .refuse("arithmetic on vectors is not supported; use -fno-vectorize and -fno-slp-vectorize"),
        }
    }

    /// The type of something that an instruction moves.
    fn value_type(&self, tokens: &mut Tokens<'a>) -> Parsed<Ty> {
        let ty = self.program.ty(tokens)?;
        if ty.size > MAX_VALUE_SIZE {
            tokens.refuse(format!("a value has at most {MAX_VALUE_SIZE} bytes"))
        } else {
            Ok(ty)
        }
    }

    /// A type, attributes and an operand.
    fn typed(&mut self, tokens: &mut Tokens<'a>) -> Parsed<(Ty, Leaves)> {
        let ty = self.value_type(tokens)?;
        tokens.skip_words(|word| {
            is_zeros(word) || word == "true" || word.starts_with("f0x") || starts_expression(word)
        });
        let leaves = self.operand(tokens, &ty)?;
        Ok((ty, leaves))
    }

    /// The same, for a scalar.
    fn number(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Value> {
        self.scalar(&mut { *tokens })?;
        Ok(self.typed(tokens)?.1[0])
    }

    fn pointer(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Value> {
        let value = self.number(tokens)?;
        if self.emit.ty(value) == POINTER { Ok(value) } else { tokens.expected("a pointer") }
    }

    fn operand(&mut self, tokens: &mut Tokens<'a>, ty: &Ty) -> Parsed<Leaves> {
        if self.depth == MAX_DEPTH {
            return tokens.refuse(format!("constants nest deeper than the limit of {MAX_DEPTH}"));
        }
        self.depth += 1;
        let leaves = self.unchecked_operand(tokens, ty)?;
        self.depth -= 1;
        let agrees = match ty.shape {
            Shape::Scalar(scalar) => leaves.len() == 1 && self.emit.ty(leaves[0]) == scalar,
            _ => leaves.iter().map(|&leaf| self.emit.ty(leaf)).eq(ty.leaves().into_iter().map(|leaf| leaf.1)),
        };
        if agrees {
            Ok(leaves)
        } else {
            tokens.refuse("an operand does not have the type that is written for it")
        }
    }

    fn unchecked_operand(&mut self, tokens: &mut Tokens<'a>, ty: &Ty) -> Parsed<Leaves> {
        let token = tokens.peek();
        match (token.as_bytes().first(), &ty.shape) {
            (Some(b'%'), _) => match self.values.get(tokens.token()) {
                Some(leaves) => Ok(leaves.clone()),
                None => tokens.refuse(format!("{} is not defined on every path here", quoted(token))),
            },
            (Some(b'@'), _) => Ok(smallvec![self.global(tokens)?]),
            _ if is_zeros(token) => {
                tokens.token();
                Ok(ty.leaves().into_iter().map(|leaf| self.emit.cfg.constant(Bits::ZERO, leaf.1)).collect())
            }
            (_, Shape::Scalar(scalar)) => match literal(token, *scalar) {
                Some(bits) => Ok((tokens.token(), smallvec![self.emit.cfg.constant(bits, *scalar)]).1),
                None => self.expression(tokens),
            },
            _ => {
                let (close, mut leaves) = (open_aggregate(tokens)?, Leaves::new());
                while tokens.peek() != close[0] {
                    leaves.extend(self.typed(tokens)?.1);
                    tokens.eat(",");
                }
                close.iter().try_for_each(|close| tokens.expect(close))?;
                Ok(leaves)
            }
        }
    }
}
