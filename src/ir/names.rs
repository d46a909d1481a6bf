//! The one table of names. It only grows, so no name is ever handed out twice.

use foldhash::HashMap;
use smol_str::{SmolStr, format_smolstr};

use super::name_table::{NameId, NameTable};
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

#[derive(Clone, Debug)]
pub(super) struct Names {
    owners: NameTable<Owner>,
    /// The next count to try for each numbered prefix and suffix, so that naming stays linear.
    counts: HashMap<(SmolStr, SmolStr), u32>,
}

impl Names {
    pub fn with_capacity(names: usize) -> Self {
        Self { owners: NameTable::with_capacity(names), counts: HashMap::default() }
    }

    #[inline]
    pub fn text(&self, id: NameId) -> &str {
        self.owners.text(id)
    }

    pub fn owner(&self, name: &str) -> Option<Owner> {
        self.owners.get(name)
    }

    pub fn hand_over(&mut self, id: NameId, owner: Owner) {
        self.owners.set(id, owner);
    }

    /// Takes `name`, or says who has it.
    pub fn claim(&mut self, name: &str, owner: Owner) -> Result<NameId, Owner> {
        self.owners.claim(name, owner)
    }

    pub fn claim_stem(&mut self, stem: &str, owner: Owner) -> NameId {
        self.claim(stem, owner).unwrap_or_else(|_| self.claim_numbered(&format!("{stem}_"), "", 1, owner))
    }

    pub fn claim_numbered(&mut self, prefix: &str, suffix: &str, first: u32, owner: Owner) -> NameId {
        let key = (prefix.into(), suffix.into());
        let mut count = self.counts.get(&key).copied().unwrap_or(first);
        loop {
            let claimed = self.claim(&format_smolstr!("{prefix}{count}{suffix}"), owner);
            count += 1;
            if let Ok(id) = claimed {
                self.counts.insert(key, count);
                return id;
            }
        }
    }
}
