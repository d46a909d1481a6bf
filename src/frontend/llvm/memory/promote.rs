//! Turning objects that are only ever accessed at constant addresses into values.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::{Objects, Placeholder, Storage};
use crate::diagnostic::{Diagnostic, Result, quoted};
use crate::frontend::cfg::{Array, ArrayId, BlockId, Cfg, Exit, Home, Kind, Label, Node, Value};
use crate::frontend::llvm::emit::{BIT, Emit, rewrite};
use crate::frontend::llvm::text::constants::word_of;
use crate::frontend::llvm::text::types::{POINTER, stored_size};
use crate::frontend::tidy::{Aliases, Variables};
use crate::ir::{Bits, Scalar};

/// A global that is written stays an array if it has more parts than this.
const MAX_KEPT_PARTS: usize = 16;

/// How an object is used.
#[derive(Clone, Default)]
struct Usage {
    /// The bytes and the type of each access.
    accesses: Vec<(Range<u64>, Scalar)>,
    is_written: bool,
    escapes: bool,
}

/// A run of bytes that no access begins or ends inside.
#[derive(Clone, Copy)]
struct Part {
    /// A node with its type and name. It also tells the part from the others.
    like: Value,
    /// Where it is kept between calls.
    keeper: Option<ArrayId>,
    /// What it holds before the first call, if it is a global's.
    first: Option<Value>,
}

/// The parts by object and offset.
type Parts = BTreeMap<(usize, u64), Part>;

/// Returns whether there was any such object.
pub(super) fn promote(cfg: &mut Cfg, objects: &Objects) -> Result<bool> {
    let mut parts = Parts::new();
    for (number, usage) in usages(cfg, objects).into_iter().enumerate().filter(|(_, usage)| !usage.escapes) {
        parts.extend(
            split(cfg, objects, number, &usage).into_iter().map(|(offset, part)| ((number, offset), part)),
        );
    }
    if parts.is_empty() {
        return Ok(false);
    }
    let (current, aliases, early) = Default::default();
    let variables = Variables::new(cfg);
    let mut promoter = Promoter { objects, parts: &parts, variables, current, aliases, early };
    promoter.begin(cfg);
    rewrite(cfg, |emit, value| promoter.instruction(emit, value))?;
    promoter.finish(cfg);
    Ok(true)
}

fn usages(cfg: &Cfg, objects: &Objects) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); objects.0.len()];
    for block in cfg.order() {
        let mut escaping: Vec<_> = cfg[block].exit.operands().collect();
        for node in cfg[block].body.iter().map(|&value| &cfg[value]) {
            let address = Placeholder::of(&node.kind).filter(|access| access.0 == Placeholder::Bytes);
            let direct =
                address.and_then(|(_, address)| objects.at(cfg, address)).and_then(|(number, offset)| {
                    let bytes =
                        u64::try_from(offset).ok().map(|start| start..start + stored_size(node.ty))?;
                    (bytes.end <= objects.0[number].ty.size).then_some((number, bytes))
                });
            escaping.extend(&node.kind.operands()[usize::from(direct.is_some())..]);
            if let Some((number, bytes)) = direct {
                usages[number].accesses.push((bytes, node.ty));
                usages[number].is_written |= node.kind.is_store();
            }
        }
        escaping
            .into_iter()
            .filter_map(|value| objects.at(cfg, value))
            .for_each(|at| usages[at.0].escapes = true);
    }
    usages
}

/// An object's parts with their offsets; none if it must stay in memory.
fn split(cfg: &mut Cfg, objects: &Objects, number: usize, usage: &Usage) -> Vec<(u64, Part)> {
    let object = &objects.0[number];
    let mut edges: Vec<_> = usage.accesses.iter().flat_map(|access| [access.0.start, access.0.end]).collect();
    edges.sort_unstable();
    edges.dedup();
    let mut types = BTreeMap::new();
    for (bytes, ty) in &usage.accesses {
        let within = &edges[edges.partition_point(|&edge| edge < bytes.start)
            ..edges.partition_point(|&edge| edge <= bytes.end)];
        for pair in within.windows(2) {
            let plain = Scalar::Int(8 * (pair[1] - pair[0]) as u32);
            let ty = if within.len() == 2 { *ty } else { plain };
            let known = types.entry((pair[0], pair[1])).or_insert(ty);
            *known = if *known == ty || *known == POINTER {
                *known
            } else if ty == POINTER {
                ty
            } else {
                plain
            };
        }
    }
    let stays = match object.storage {
        Storage::Port(_) => true,
        Storage::Static { .. } => {
            usage.is_written && (types.len() > MAX_KEPT_PARTS || types.values().any(|&ty| ty == POINTER))
        }
        Storage::Local => false,
    };
    let part = |((start, end), ty): ((u64, u64), Scalar)| {
        let like = cfg.nodes.push(Node { kind: Kind::Param, ty, label: object.label.clone() });
        cfg.variables[like] = object.label.name.clone();
        let Storage::Static { bytes, .. } = &object.storage else {
            return (start, Part { like, keeper: None, first: None });
        };
        let word = word_of(&bytes[start as usize..end as usize], ty);
        let array = Array {
            label: object.label.clone(),
            word: ty,
            words: 1,
            home: Home::Static([word.clone()].into()),
        };
        (
            start,
            Part {
                like,
                keeper: usage.is_written.then(|| cfg.arrays.push(array)),
                first: Some(cfg.constant(word, ty)),
            },
        )
    };
    types.into_iter().filter(|_| !stays).map(part).collect()
}

struct Promoter<'a> {
    objects: &'a Objects,
    parts: &'a Parts,
    variables: Variables<Value>,
    /// What each part holds so far in each block.
    current: HashMap<(Value, BlockId), Value>,
    aliases: Aliases,
    /// A stand-in for what a part holds at the start of a block.
    early: Vec<(Value, Value, BlockId)>,
}

impl Promoter<'_> {
    fn write(&mut self, like: Value, block: BlockId, value: Value) {
        self.current.insert((like, block), value);
        self.variables.define(like, block, value);
    }

    fn read(&mut self, cfg: &mut Cfg, part: &Part, block: BlockId) -> Value {
        if let (None, Some(first)) = (part.keeper, part.first) {
            return first;
        }
        *self.current.entry((part.like, block)).or_insert_with(|| {
            let stand_in = cfg.nodes.push(cfg[part.like].clone());
            self.early.push((stand_in, part.like, block));
            stand_in
        })
    }

    /// A global that is written is loaded when the call begins,
    fn begin(&mut self, cfg: &mut Cfg) {
        let body = std::mem::take(&mut cfg[Cfg::ENTRY].body);
        for (like, keeper) in self.parts.values().filter_map(|part| Some((part.like, part.keeper?))) {
            let load = Kind::Load(keeper, cfg.constant(Bits::ZERO, BIT));
            let value = cfg.append(Cfg::ENTRY, load, cfg[like].ty, cfg[like].label.clone());
            self.write(like, Cfg::ENTRY, value);
        }
        cfg[Cfg::ENTRY].body.extend(body);
    }

    /// and stored when it ends.
    fn finish(mut self, cfg: &mut Cfg) {
        let order = cfg.order();
        for &block in &order {
            let returns = matches!(cfg[block].exit, Exit::Return(_));
            for (part, keeper) in
                self.parts.values().take_while(|_| returns).filter_map(|part| Some((part, part.keeper?)))
            {
                let store = Kind::Store(keeper, [cfg.constant(Bits::ZERO, BIT), self.read(cfg, part, block)]);
                cfg.append(block, store, cfg[part.like].ty, cfg[part.like].label.clone());
            }
        }
        for (stand_in, like, block) in self.early {
            self.aliases.set(stand_in, self.variables.read(cfg, like, block, like));
        }
        self.variables.finish(cfg);
        order.into_iter().for_each(|block| cfg.map_uses(block, |value| self.aliases.resolve(value)));
    }

    fn instruction(&mut self, emit: &mut Emit<'_>, value: Value) -> Result<(), Diagnostic> {
        let (kind, ty, parts) = (emit.cfg[value].kind.clone(), emit.ty(value), self.parts);
        let address = Placeholder::of(&kind).and_then(|(_, address)| self.objects.at(emit.cfg, address));
        let Some((number, start)) = address.map(|at| (at.0, at.1 as u64)).filter(|at| parts.contains_key(at))
        else {
            emit.keep(value);
            return Ok(());
        };
        let Label { name, .. } = &self.objects.0[number].label;
        let mut loaded = Vec::new();
        for (&(_, offset), part) in parts.range((number, start)..(number, start + stored_size(ty))) {
            let own = emit.ty(part.like);
            if (own == POINTER) != (ty == POINTER) {
                let cause =
                    format!("{} holds a pointer in bytes that are also used as a number", quoted(name));
                return Err(emit.cfg.error_at(&emit.label.location, cause));
            } else if let Kind::Store(_, [_, stored]) = kind {
                let stored = self.aliases.resolve(stored);
                let is_computed =
                    !matches!(emit.cfg[stored].kind, Kind::Const(_)) && emit.cfg.variables[stored].is_empty();
                if is_computed || matches!(emit.cfg.variables[stored].as_str(), "cond" | "result") {
                    emit.cfg.variables[stored] = name.clone();
                }
                let piece = emit.extract(stored, offset - start, own);
                self.write(part.like, emit.block, piece);
            } else {
                loaded.push((offset - start, self.read(emit.cfg, part, emit.block)));
            }
        }
        if !kind.is_store() {
            self.aliases.set(value, emit.assemble(&loaded, ty));
        }
        Ok(())
    }
}
