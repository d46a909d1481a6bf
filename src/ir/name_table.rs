//! A table from names to what they stand for, laid out so that a million of them cost no more each than a thousand.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use string_interner::backend::StringBackend;
use string_interner::symbol::SymbolU32;
use string_interner::{StringInterner, Symbol};

pub(crate) type NameId = SymbolU32;

#[derive(Clone, Debug)]
pub(crate) struct NameTable<T> {
    texts: StringInterner<StringBackend<NameId>, Counting>,
    meanings: Vec<T>,
}

impl<T: Copy> NameTable<T> {
    pub fn with_capacity(names: usize) -> Self {
        Self { texts: StringInterner::with_capacity(names), meanings: Vec::with_capacity(names) }
    }

    #[inline]
    pub fn text(&self, id: NameId) -> &str {
        self.texts.resolve(id).expect("the table only grows")
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<T> {
        Some(self.meanings[self.texts.get(name)?.to_usize()])
    }

    pub fn set(&mut self, id: NameId, meaning: T) {
        self.meanings[id.to_usize()] = meaning;
    }

    /// Takes `name`, or says what it stands for already.
    #[inline]
    pub fn claim(&mut self, name: &str, meaning: T) -> Result<NameId, T> {
        let id = self.texts.get_or_intern(name);
        if let Some(&earlier) = self.meanings.get(id.to_usize()) {
            return Err(earlier);
        }
        self.meanings.push(meaning);
        Ok(id)
    }
}

/// Gives neighbouring buckets to names that differ only in their last byte. Most names count up (`fork17`, `%204`),
/// so nine in ten then find their bucket in the cache.
#[derive(Clone, Default)]
struct Counting {
    stems: RandomState,
    hash: u64,
}

impl BuildHasher for Counting {
    type Hasher = Self;

    fn build_hasher(&self) -> Self {
        self.clone()
    }
}

impl Hasher for Counting {
    #[inline]
    fn write(&mut self, name: &[u8]) {
        // The table takes the bucket from the low bits, and a tag from the top seven.
        const STEP: u64 = 1 | 1 << 57;
        if let Some((&last, stem)) = name.split_last() {
            self.hash = self.stems.hash_one(stem).wrapping_add(STEP.wrapping_mul(last.into()));
        }
    }

    /// The mark that ends a string tells nothing.
    fn write_u8(&mut self, _: u8) {}

    fn finish(&self) -> u64 {
        self.hash
    }
}
