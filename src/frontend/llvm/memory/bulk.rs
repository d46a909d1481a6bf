//! `memset`, `memcpy` and `memmove`, as loads and stores of the words that their objects hold.

use cranelift_entity::SecondaryMap;
use num_integer::gcd;

use super::targets::{Set, UNKNOWN, factor, targets};
use super::{Objects, Placeholder, Storage};
use crate::diagnostic::{Diagnostic, Result, quoted};
use crate::dialect::arith::IntPredicate;
use crate::frontend::cfg::{Arith, Cfg, Edge, Exit, Value};
use crate::frontend::llvm::emit::{Emit, OFFSET, rewrite};
use crate::frontend::llvm::text::types::{POINTER, stored_size};
use crate::ir::{IBig, Scalar};

/// More words than this are moved by a loop.
const MAX_WORDS: u64 = 16;
/// A larger structure, in bytes, is moved word by word and not field by field.
const MAX_STRUCTURE: u64 = 512;
/// The type of a loop's counter.
const COUNT: Scalar = Scalar::Int(32);

#[derive(Clone, Copy)]
struct Operation {
    kind: Placeholder,
    to: Value,
    from: Value,
    length: Value,
}

/// Expands the operations whose objects are known, and returns whether there were any.
pub(super) fn expand(cfg: &mut Cfg, objects: &mut Objects) -> Result<bool> {
    let stores: Vec<_> =
        cfg.order().into_iter().flat_map(|block| &cfg[block].body).map(|&value| &cfg[value].kind).collect();
    let stores: Vec<_> =
        stores.into_iter().filter(|kind| kind.is_store()).filter_map(Placeholder::of).collect();
    if stores.iter().all(|store| store.0 == Placeholder::Bytes) {
        return Ok(false);
    }
    let (sets, mut writers) = (targets(cfg, objects), foldhash::HashMap::<usize, u32>::default());
    let written =
        stores.iter().filter(|store| matches!(store.0, Placeholder::Bytes | Placeholder::Destination));
    written.flat_map(|store| &sets[store.1]).for_each(|&number| *writers.entry(number).or_default() += 1);
    objects.infer_words(cfg, &sets);
    let (mut first, mut changed) = (None, false);
    rewrite(cfg, |emit, value| {
        match (Placeholder::of(&emit.cfg[value].kind), first.take()) {
            (Some((Placeholder::Destination, to)), Some((half, kind, from))) => {
                let operation = Operation { kind, to, from, length: emit.cfg[value].kind.operands()[1] };
                let has_one_writer =
                    !writers.contains_key(&UNKNOWN) && sets[to].iter().all(|number| writers[number] == 1);
                if sets[to].contains(&UNKNOWN) || sets[from].contains(&UNKNOWN) {
                    [half, value].into_iter().for_each(|value| emit.keep(value));
                    return Ok(());
                } else if !(has_one_writer && operation.make_table(emit.cfg, objects).is_some()) {
                    operation.expand(emit, objects, &sets)?;
                }
                changed = true;
            }
            (Some((kind, from)), _) if kind != Placeholder::Bytes => first = Some((value, kind, from)),
            _ => emit.keep(value),
        }
        Ok::<_, Diagnostic>(())
    })?;
    Ok(changed)
}

impl Operation {
    /// A local that is set once, from constants, is a table.
    fn make_table(self, cfg: &Cfg, objects: &mut Objects) -> Option<()> {
        let ((to, 0), (from, 0)) = (objects.at(cfg, self.to)?, objects.at(cfg, self.from)?) else {
            return None;
        };
        let (Storage::Local, Storage::Static { bytes, is_constant: true }) =
            (&objects.0[to].storage, &objects.0[from].storage)
        else {
            return None;
        };
        let is_whole = [cfg.bits(self.length)?.low(), bytes.len() as u64] == [objects.0[to].ty.size; 2];
        objects.0[to].storage =
            is_whole.then(|| Storage::Static { bytes: bytes.clone(), is_constant: true })?;
        Some(())
    }

    fn expand(
        self,
        emit: &mut Emit<'_>,
        objects: &Objects,
        sets: &SecondaryMap<Value, Set>,
    ) -> Result<(), Diagnostic> {
        let length = emit.cfg.bits(self.length).map(|length| length.low());
        let sides = || {
            sets[self.to]
                .iter()
                .chain(&sets[self.from])
                .filter(|&&number| number > 0)
                .map(|&number| &objects.0[number])
        };
        if let Some(port) =
            sides().find(|side| matches!(side.storage, Storage::Port(_)) && side.ty.element.is_none())
        {
            let cause = format!(
                "the LLVM IR does not show the type of {}; give the C file",
                quoted(&port.label.name)
            );
            return Err(emit.cfg.error_at(&emit.label.location, cause));
        }
        let sizes = sides().map(|side| side.ty.element.map_or(side.ty.align.min(8), |element| element.1));
        let multiple = factor(emit.cfg, self.length);
        let size = gcd(sizes.max().unwrap_or(1), multiple);
        let fitting = sides()
            .filter_map(|side| side.ty.element)
            .find(|word| word.1 == size && u64::from(word.0.width()) == 8 * size);
        let word = fitting.map_or(Scalar::Int(8 * size as u32), |word| word.0);
        // A port is accessed only in whole words.
        let has_port = sides().any(|side| matches!(side.storage, Storage::Port(_)));
        let fields = length.filter(|_| !has_port).and_then(|length| {
            [self.to, self.from]
                .into_iter()
                .find_map(|side| fields(objects, objects.at(emit.cfg, side)?, length))
        });
        match (fields, length.map(|length| length / size)) {
            (Some(fields), _) => self.transfer(emit, self.to, self.from, &fields),
            (_, Some(count @ ..=MAX_WORDS)) => {
                self.transfer(
                    emit,
                    self.to,
                    self.from,
                    &(0..count).map(|at| (at * size, word)).collect::<Vec<_>>(),
                );
            }
            _ => self.repeat(emit, word, size),
        }
        Ok(())
    }

    /// Reads every word before it writes any, so that the two runs may overlap.
    fn transfer(self, emit: &mut Emit<'_>, to: Value, from: Value, words: &[(u64, Scalar)]) {
        let read = |&(offset, ty): &(u64, Scalar)| match self.kind {
            Placeholder::Fill => repeated_byte(emit, from, ty),
            _ => {
                let address = emit.displace(from, offset);
                Objects::load(emit, address, ty)
            }
        };
        for (value, (offset, _)) in words.iter().map(read).collect::<Vec<_>>().into_iter().zip(words) {
            let address = emit.displace(to, *offset);
            Objects::store(emit, address, value);
        }
    }

    fn repeat(self, emit: &mut Emit<'_>, word: Scalar, size: u64) {
        let count = match size.is_power_of_two() {
            true => emit.with(Arith::ShrUi, self.length, size.ilog2()),
            false => emit.with(Arith::DivUi, self.length, size),
        };
        let (count, zero) = (emit.resize(count, COUNT.width(), false), emit.cfg.int(0, COUNT));
        let (body, after) = (emit.new_block("words"), emit.new_block("words_end"));
        let again = |emit: &mut Emit<'_>, next: Value, then| {
            let goes_on = emit.compare(IntPredicate::Ult, next, count);
            emit.end(
                Exit::Branch(goes_on, [Edge { to: body, arguments: vec![next] }, Edge::plain(after)]),
                then,
            );
        };
        again(emit, zero, body);
        let counter = emit.cfg.add_param(body, COUNT, emit.label.clone());
        emit.cfg.variables[counter] = if self.kind == Placeholder::Fill { "fill" } else { "copy" }.into();
        let (next, mut position) = (emit.with(Arith::AddI, counter, 1), counter);
        if self.kind == Placeholder::Move {
            let (backwards, from_end) =
                (emit.compare(IntPredicate::Ugt, self.to, self.from), emit.binary(Arith::SubI, count, next));
            position = emit.select(backwards, from_end, counter);
        }
        let wide = emit.resize(position, OFFSET.width(), false);
        let offset = emit.with(Arith::MulI, wide, size);
        let [to, from] = [self.to, self.from]
            .map(|base| if emit.ty(base) == POINTER { emit.binary(Arith::AddI, base, offset) } else { base });
        self.transfer(emit, to, from, &[(0, word)]);
        again(emit, next, after);
    }
}

/// The fields of a small structure that a run of bytes covers, and the gaps between them byte by byte.
fn fields(objects: &Objects, (number, start): (usize, i64), length: u64) -> Option<Vec<(u64, Scalar)>> {
    let (ty, start) = (&objects.0[number].ty, u64::try_from(start).ok()?);
    if ty.element.is_some() || ty.size > MAX_STRUCTURE || start.checked_add(length)? > ty.size {
        return None;
    }
    let (leaves, mut fields, mut at) = (ty.leaves(), Vec::new(), 0);
    while at < length {
        let leaf =
            leaves.binary_search_by_key(&(start + at), |leaf| leaf.0).ok().map(|found| leaves[found].1);
        let whole = leaf
            .filter(|&ty| ty.width() % 8 == 0 && at + stored_size(ty) <= length)
            .unwrap_or(Scalar::Int(8));
        fields.push((at, whole));
        at += stored_size(whole);
    }
    Some(fields)
}

fn repeated_byte(emit: &mut Emit<'_>, byte: Value, ty: Scalar) -> Value {
    if ty == POINTER {
        return emit.cfg.int(IBig::ZERO, POINTER);
    }
    let byte = emit.resize(byte, 8, false);
    emit.assemble(&(0..stored_size(ty)).map(|at| (at, byte)).collect::<Vec<_>>(), ty)
}
