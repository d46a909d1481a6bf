//! Getting rid of pointers: variables become values, and every other access becomes an array and an index.
//!
//! Until then a pointer is a byte's address, in a space where each object lies far from the others, and accesses go
//! to arrays that are only placeholders.

mod bulk;
mod promote;
mod resolve;
mod targets;

use std::rc::Rc;

use super::emit::{Emit, OFFSET};
use super::text::Ty;
use super::text::types::POINTER;
use crate::diagnostic::Result;
use crate::frontend::cfg::{Array, ArrayId, Cfg, Home, Kind, Label, Value};
use crate::frontend::tidy;
use crate::ir::Scalar;

/// An object's number lies above this many bits of its address. Number 0 is the null pointer's.
const SPACING: u32 = 40;
/// Each round frees the pointers that the last one found in variables, so this bounds the levels of indirection.
const MAX_ROUNDS: usize = 32;

/// The placeholders, which are the graph's first arrays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placeholder {
    /// All loads and stores.
    Bytes,
    /// A `memset`, `memcpy` or `memmove` is a store of its source and length to one of these,
    Fill,
    Copy,
    Move,
    /// and then a store of its destination to this.
    Destination,
}

impl Placeholder {
    const ALL: [Self; 5] = [Self::Bytes, Self::Fill, Self::Copy, Self::Move, Self::Destination];

    fn id(self) -> ArrayId {
        ArrayId::from_u32(self as u32)
    }

    /// Which one a node accesses, and at which address.
    fn of(kind: &Kind) -> Option<(Self, Value)> {
        kind.access().and_then(|(array, address)| Some((*Self::ALL.get(array.as_u32() as usize)?, address)))
    }
}

pub(super) enum Storage {
    Port(ArrayId),
    Local,
    Static { bytes: Rc<[u8]>, is_constant: bool },
}

/// A variable, an array or a structure.
pub(super) struct Object {
    pub label: Label,
    pub ty: Ty,
    pub storage: Storage,
}

pub(super) struct Objects(Vec<Object>);

/// The object that a constant address is in, and its offset there.
fn locate(cfg: &Cfg, address: Value) -> Option<(usize, i64)> {
    let bits = cfg.bits(address).filter(|_| cfg[address].ty == POINTER)?.low();
    let number = bits.wrapping_add(1 << (SPACING - 1)) >> SPACING;
    Some((number as usize, bits.wrapping_sub(number << SPACING) as i64))
}

impl Objects {
    /// Adds the placeholders to a graph that has no arrays yet.
    pub fn new(cfg: &mut Cfg) -> Self {
        for _ in Placeholder::ALL {
            cfg.arrays.push(Array { label: Label::default(), word: OFFSET, words: 1, home: Home::Outside });
        }
        Self(vec![Object { label: Label::default(), ty: Ty::scalar(OFFSET, 8), storage: Storage::Local }])
    }

    /// Returns the object's address.
    pub fn add(&mut self, cfg: &mut Cfg, object: Object) -> Value {
        self.0.push(object);
        cfg.int((self.0.len() - 1) << SPACING, POINTER)
    }

    /// The local that starts at an address.
    pub fn local_at(&mut self, cfg: &Cfg, address: Value) -> Option<&mut Object> {
        let (number, _) = locate(cfg, address).filter(|&(number, offset)| number > 0 && offset == 0)?;
        self.0.get_mut(number).filter(|object| matches!(object.storage, Storage::Local))
    }

    /// The object at a constant address, with the offset; none for the null pointer and for a wild one.
    fn at(&self, cfg: &Cfg, address: Value) -> Option<(usize, i64)> {
        locate(cfg, address).filter(|found| (1..self.0.len()).contains(&found.0))
    }

    pub fn load(emit: &mut Emit<'_>, address: Value, ty: Scalar) -> Value {
        emit.add(Kind::Load(Placeholder::Bytes.id(), address), ty)
    }

    pub fn store(emit: &mut Emit<'_>, address: Value, value: Value) {
        emit.add(Kind::Store(Placeholder::Bytes.id(), [address, value]), emit.ty(value));
    }

    /// `from` is an address or, for a fill, the byte.
    pub fn bulk(emit: &mut Emit<'_>, placeholder: Placeholder, to: Value, from: Value, length: Value) {
        let length = emit.resize(length, OFFSET.width(), false);
        emit.add(Kind::Store(placeholder.id(), [from, length]), OFFSET);
        emit.add(Kind::Store(Placeholder::Destination.id(), [to, length]), OFFSET);
    }

    /// Leaves a valid graph, with loops unrolled as asked. That is done here since it can turn an array into variables.
    pub fn eliminate(mut self, cfg: &mut Cfg) -> Result<()> {
        cfg.verify_but(|value| {
            let (kind, is_pointer) = (&cfg[value].kind, |value: &Value| cfg[*value].ty == POINTER);
            kind.access().is_some()
                || kind.operands().iter().any(is_pointer) && !matches!(kind, Kind::Select(_))
        })?;
        tidy::simplify(cfg);
        for _ in 0..MAX_ROUNDS {
            if !(promote::promote(cfg, &self)? || bulk::expand(cfg, &mut self)? || tidy::unroll(cfg)?) {
                break;
            }
            tidy::simplify(cfg);
        }
        resolve::resolve(cfg, &mut self)?;
        tidy::simplify(cfg);
        Ok(())
    }
}
