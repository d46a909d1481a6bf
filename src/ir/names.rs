//! The one table of names. It only grows, so no name is ever handed out twice.

use std::num::NonZeroU32;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::Entry;
use smol_str::{SmolStr, format_smolstr};

use super::{FuncId, OpId};

/// How a new op gets its name. It keeps that name for life.
#[derive(Clone, Copy, Debug, Default)]
pub enum Naming<'a> {
    /// Unnamed until [`Module::name_all`](super::Module::name_all).
    #[default]
    Later,
    /// This name; an error if it is or ever was taken.
    Exact(&'a str),
    /// This name if it is free, or else the first free of `stem_1`, `stem_2`, ...
    Stem(&'a str),
    /// The template with its `{}` replaced by the first count from 0 that gives a free name.
    Template(&'a str),
    /// The related op's name, `_` and this suffix, used as a stem.
    Derived(OpId, &'a str),
    /// The name of the op that the new op replaces. That op is erased.
    TakeOver(OpId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Owner {
    Op(OpId),
    Func(FuncId),
    Erased,
}

/// One more than a position in the table.
#[derive(Clone, Copy, Debug)]
pub(super) struct NameId(NonZeroU32);

impl NameId {
    fn position(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    owners: IndexMap<SmolStr, Owner, RandomState>,
    /// The next count to try for each numbered prefix and suffix, so that naming stays linear.
    counts: HashMap<(SmolStr, SmolStr), u32>,
}

impl Names {
    pub fn reserve(&mut self, more: usize) {
        self.owners.reserve(more);
    }

    pub fn text(&self, id: NameId) -> &str {
        self.owners.get_index(id.position()).expect("the table only grows").0
    }

    pub fn owner(&self, name: &str) -> Option<Owner> {
        self.owners.get(name).copied()
    }

    pub fn hand_over(&mut self, id: NameId, owner: Owner) {
        self.owners[id.position()] = owner;
    }

    /// Takes `name`, or says who has it.
    pub fn claim(&mut self, name: SmolStr, owner: Owner) -> Result<NameId, Owner> {
        match self.owners.entry(name) {
            Entry::Occupied(taken) => Err(*taken.get()),
            Entry::Vacant(free) => {
                let id = NameId(NonZeroU32::MIN.saturating_add(free.index() as u32));
                free.insert(owner);
                Ok(id)
            }
        }
    }

    pub fn claim_stem(&mut self, stem: &str, owner: Owner) -> NameId {
        self.claim(stem.into(), owner)
            .unwrap_or_else(|_| self.claim_numbered(&format!("{stem}_"), "", 1, owner))
    }

    pub fn claim_numbered(&mut self, prefix: &str, suffix: &str, first: u32, owner: Owner) -> NameId {
        let key = (prefix.into(), suffix.into());
        let mut count = self.counts.get(&key).copied().unwrap_or(first);
        loop {
            let claimed = self.claim(format_smolstr!("{prefix}{count}{suffix}"), owner);
            count += 1;
            if let Ok(id) = claimed {
                self.counts.insert(key, count);
                return id;
            }
        }
    }
}
