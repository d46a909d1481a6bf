//! Turning the objects that are left into arrays, and their pointers into indices.
//!
//! A pointer into one object becomes an index of words. One that may be null, or point into several, stays an address.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use num_integer::gcd;

use super::targets::{Set, UNKNOWN, factor, targets};
use super::{Objects, Placeholder, SPACING, Storage};
use crate::diagnostic::{Diagnostic, Result, quoted};
use crate::dialect::arith::IntPredicate::*;
use crate::frontend::cfg::Arith::*;
use crate::frontend::cfg::{Array, ArrayId, Cfg, Edge, Exit, Home, Input, Kind, Value};
use crate::frontend::llvm::emit::{Emit, OFFSET, rewrite};
use crate::frontend::llvm::text::constants::word_of;
use crate::frontend::llvm::text::types::{POINTER, stored_size};
use crate::frontend::tidy::Aliases;
use crate::ir::{Scalar, Type};

const INDEX: Scalar = Scalar::Int(32);

pub(super) fn resolve(cfg: &mut Cfg, objects: &mut Objects) -> Result<()> {
    let sets = targets(cfg, objects);
    objects.infer_words(cfg, &sets);
    let units = units(cfg, objects, &sets)?;
    let arrays = vec![None; units.len()];
    let mut resolver = Resolver { objects, sets, units, arrays, aliases: Aliases::default() };
    for block in cfg.order() {
        for value in [cfg[block].params.clone(), cfg[block].body.clone()].concat() {
            if cfg[value].ty == POINTER {
                cfg[value].ty = if resolver.only(value).is_some() { INDEX } else { OFFSET };
            }
        }
    }
    rewrite(cfg, |emit, value| resolver.instruction(emit, value))?;
    for block in cfg.order() {
        let (mut exit, label) = (cfg[block].exit.clone(), cfg[block].label.clone());
        let mut emit = Emit { cfg, block, label };
        for edge in exit.edges_mut() {
            for (argument, param) in edge.arguments.iter_mut().zip(emit.cfg[edge.to].params.clone()) {
                *argument = resolver.like(&mut emit, *argument, param);
            }
        }
        cfg[block].exit = exit;
    }
    cfg.order().into_iter().for_each(|block| cfg.map_uses(block, |value| resolver.aliases.resolve(value)));
    drop_placeholders(cfg);
    Ok(())
}

/// The size of each object's words: the largest that divides all its offsets and accesses.
fn units(cfg: &Cfg, objects: &Objects, sets: &SecondaryMap<Value, Set>) -> Result<Vec<u64>, Diagnostic> {
    let mut units: Vec<_> =
        objects.0.iter().map(|object| object.ty.element.map_or(object.ty.size, |word| word.1)).collect();
    for block in cfg.order() {
        let mut steps = Vec::new();
        let offset = |value| objects.at(cfg, value).map(|at| (value, at.1.unsigned_abs(), None));
        steps.extend(cfg[block].exit.operands().filter_map(offset).map(|step| (step, &cfg[block].label)));
        for &value in &cfg[block].body {
            let node = &cfg[value];
            let own = match (Placeholder::of(&node.kind), &node.kind) {
                (Some((placeholder, address)), _) => {
                    if node.ty == POINTER
                        || placeholder != Placeholder::Bytes
                        || sets[address].contains(&UNKNOWN)
                    {
                        let cause = "a pointer is kept in an array or a global, where it cannot be followed; keep an index there";
                        return Err(cfg.error_at(&node.label.location, cause));
                    }
                    Some((address, stored_size(node.ty), Some(node.ty)))
                }
                (_, &Kind::Binary(AddI, [_, offset])) if node.ty == POINTER => {
                    Some((value, factor(cfg, offset), None))
                }
                _ => None,
            };
            steps.extend(
                node.kind
                    .operands()
                    .iter()
                    .copied()
                    .filter_map(offset)
                    .chain(own)
                    .map(|step| (step, &node.label)),
            );
        }
        for ((pointer, step, ty), label) in steps {
            for &number in sets[pointer].iter().filter(|&&number| number != 0 && number != UNKNOWN) {
                let object = &objects.0[number];
                if ty.is_some_and(|ty| Some(ty) == object.ty.element.map(|word| word.0)) {
                    continue;
                } else if matches!(object.storage, Storage::Port(_)) && !step.is_multiple_of(units[number]) {
                    let cause = format!(
                        "this reaches into a word of the argument {}; access whole words, and shift or mask them",
                        quoted(&object.label.name)
                    );
                    return Err(cfg.error_at(&label.location, cause));
                }
                units[number] = gcd(units[number], step);
            }
        }
    }
    Ok(units.into_iter().map(|unit| unit.max(1)).collect())
}

struct Resolver<'a> {
    objects: &'a Objects,
    sets: SecondaryMap<Value, Set>,
    units: Vec<u64>,
    arrays: Vec<Option<ArrayId>>,
    aliases: Aliases,
}

impl Resolver<'_> {
    /// The object that a pointer always points into.
    fn only(&self, pointer: Value) -> Option<usize> {
        if let [number @ 1..UNKNOWN] = self.sets[pointer][..] { Some(number) } else { None }
    }

    /// A pointer's index in an object that it points into.
    fn index(&self, emit: &mut Emit<'_>, pointer: Value, number: usize) -> Value {
        match self.objects.at(emit.cfg, pointer) {
            Some((_, offset)) => emit.cfg.int(offset / self.units[number] as i64, INDEX),
            None if self.only(pointer).is_some() => pointer,
            None => {
                let offset = emit.with(SubI, pointer, number << SPACING);
                divide(emit, offset, self.units[number])
            }
        }
    }

    /// A pointer as an address, and any other value as it is.
    fn address(&self, emit: &mut Emit<'_>, value: Value) -> Value {
        match (emit.cfg.bits(value).cloned(), self.only(value)) {
            (Some(bits), _) if emit.ty(value) == POINTER => emit.cfg.constant(bits, OFFSET),
            (_, Some(number)) => {
                let wide = emit.resize(value, OFFSET.width(), true);
                let offset = emit.with(MulI, wide, self.units[number]);
                emit.with(AddI, offset, number << SPACING)
            }
            _ => value,
        }
    }

    /// A value in the form that `other` has.
    fn like(&self, emit: &mut Emit<'_>, value: Value, other: Value) -> Value {
        match self.only(other) {
            Some(number) => self.index(emit, value, number),
            None => self.address(emit, value),
        }
    }

    fn instruction(&mut self, emit: &mut Emit<'_>, value: Value) -> Result<(), Diagnostic> {
        let mut kind = emit.cfg[value].kind.clone();
        match (&mut kind, self.only(value)) {
            (kind, _) if Placeholder::of(kind).is_some() => return self.access(emit, value),
            (Kind::Binary(AddI, [base, offset]), Some(number)) => {
                (*base, *offset) =
                    (self.index(emit, *base, number), divide(emit, *offset, self.units[number]));
            }
            (Kind::Binary(CmpI(predicate), [a, b]), _)
                if self.only(*a).is_some() && self.only(*a) == self.only(*b) =>
            {
                let signed = [(Ult, Slt), (Ule, Sle), (Ugt, Sgt), (Uge, Sge)]
                    .into_iter()
                    .find(|pair| pair.0 == *predicate);
                (*predicate, *a, *b) = (
                    signed.map_or(*predicate, |pair| pair.1),
                    self.like(emit, *a, *a),
                    self.like(emit, *b, *b),
                );
            }
            (Kind::Select([_, a, b]), _) => {
                (*a, *b) = (self.like(emit, *a, value), self.like(emit, *b, value))
            }
            (kind, _) => {
                kind.operands_mut().iter_mut().for_each(|operand| *operand = self.address(emit, *operand))
            }
        }
        emit.cfg[value].kind = kind;
        emit.keep(value);
        Ok(())
    }

    /// An access that may go to several objects tests for each in turn.
    fn access(&mut self, emit: &mut Emit<'_>, value: Value) -> Result<(), Diagnostic> {
        let (kind, ty) = (emit.cfg[value].kind.clone(), emit.ty(value));
        let (pointer, stored) = (kind.operands()[0], kind.operands().get(1).copied());
        let numbers: Vec<_> = self.sets[pointer].iter().copied().filter(|&number| number > 0).collect();
        let Some((&last, others)) = numbers.split_last() else {
            // A valid program never comes here with a null pointer.
            let zero = emit.cfg.int(0, ty);
            self.replace(emit.cfg, value, zero);
            return Ok(());
        };
        if others.is_empty() {
            let loaded = self.words(emit, pointer, last, ty, stored)?;
            loaded.into_iter().for_each(|loaded| self.replace(emit.cfg, value, loaded));
            return Ok(());
        }
        let (after, rounded) =
            (emit.new_block("either_end"), emit.with(AddI, pointer, 1u64 << (SPACING - 1)));
        let which = emit.with(ShrUi, rounded, SPACING);
        for &number in &numbers {
            let next = if number == last { after } else { emit.new_block("either") };
            if number != last {
                let (is_it, here) = (emit.with(CmpI(Eq), which, number), emit.new_block("either"));
                emit.end(Exit::Branch(is_it, [Edge::plain(here), Edge::plain(next)]), here);
            }
            let arguments = self.words(emit, pointer, number, ty, stored)?.into_iter().collect();
            emit.end(Exit::Jump(Edge { to: after, arguments }), next);
        }
        if stored.is_none() {
            let loaded = emit.cfg.add_param(after, ty, emit.label.clone());
            self.replace(emit.cfg, value, loaded);
        }
        Ok(())
    }

    fn replace(&mut self, cfg: &mut Cfg, old: Value, new: Value) {
        cfg.variables[new] = cfg.variables[old].clone();
        self.aliases.set(old, new);
    }

    /// Loads or stores each word that an access covers, and returns what it loaded.
    fn words(
        &mut self,
        emit: &mut Emit<'_>,
        pointer: Value,
        number: usize,
        ty: Scalar,
        stored: Option<Value>,
    ) -> Result<Option<Value>, Diagnostic> {
        let (array, unit, first) =
            (self.array(emit.cfg, number)?, self.units[number], self.index(emit, pointer, number));
        let (word, mut loaded) = (emit.cfg[array].word, Vec::new());
        for at in 0..stored_size(ty).div_ceil(unit) {
            let index = emit.with(AddI, first, at);
            match stored.map(|stored| emit.extract(stored, at * unit, word)) {
                Some(part) => _ = emit.add(Kind::Store(array, [index, part]), word),
                None => loaded.push((at * unit, emit.add(Kind::Load(array, index), word))),
            }
        }
        Ok(stored.is_none().then(|| emit.assemble(&loaded, ty)))
    }

    fn array(&mut self, cfg: &mut Cfg, number: usize) -> Result<ArrayId, Diagnostic> {
        let (object, unit) = (&self.objects.0[number], self.units[number]);
        let element = object.ty.element.filter(|element| element.1 == unit && element.0 != POINTER);
        let (word, words) =
            (element.map_or(Scalar::Int(8 * unit as u32), |element| element.0), object.ty.size / unit);
        let home = match (&object.storage, self.arrays[number]) {
            (&Storage::Port(array), _) | (_, Some(array)) => return Ok(array),
            _ if !(1..=Type::MAX_MEMORY_WORDS.into()).contains(&words) => {
                let cause = format!(
                    "{} must have from 1 to {} words",
                    quoted(&object.label.name),
                    Type::MAX_MEMORY_WORDS
                );
                return Err(cfg.error_at(&object.label.location, cause));
            }
            (Storage::Local, _) => Home::Local,
            (Storage::Static { bytes, .. }, _) => {
                Home::Static(bytes.chunks(unit as usize).map(|bytes| word_of(bytes, word)).collect())
            }
        };
        let array = cfg.arrays.push(Array { label: object.label.clone(), word, words: words as u32, home });
        Ok(*self.arrays[number].insert(array))
    }
}

/// A distance in bytes, which is a whole number of words, in words.
fn divide(emit: &mut Emit<'_>, offset: Value, unit: u64) -> Value {
    let scaled = match emit.cfg[offset].kind {
        Kind::Binary(MulI, [a, by]) => emit.cfg.bits(by).map(|by| (a, by.low() as i64)),
        Kind::Binary(ShlI, [a, by]) => {
            emit.cfg.bits(by).filter(|by| by.index() < 32).map(|by| (a, 1 << by.low()))
        }
        _ => None,
    };
    let (whole, scale) = match scaled.filter(|scaled| scaled.1 % unit as i64 == 0) {
        Some((a, scale)) => (a, scale / unit as i64),
        None if unit.is_power_of_two() => (emit.with(ShrSi, offset, unit.ilog2()), 1),
        None => (emit.with(DivSi, offset, unit), 1),
    };
    let narrow = emit.resize(whole, INDEX.width(), true);
    emit.with(MulI, narrow, scale)
}

fn drop_placeholders(cfg: &mut Cfg) {
    let count = Placeholder::ALL.len();
    let renumber =
        |array: &mut ArrayId| *array = ArrayId::from_u32(array.as_u32().saturating_sub(count as u32));
    cfg.arrays = cfg.arrays.values().skip(count).cloned().collect::<PrimaryMap<_, _>>();
    for node in cfg.nodes.values_mut() {
        if let Kind::Load(array, _) | Kind::Store(array, _) = &mut node.kind {
            renumber(array);
        }
    }
    for input in &mut cfg.inputs {
        if let Input::Array(array) = input {
            renumber(array);
        }
    }
}
