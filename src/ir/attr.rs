//! Attributes: all the state that an op has besides its wiring.

use std::sync::Arc;

use smol_str::SmolStr;

use super::{Bits, Scalar, Type};

/// The value of an attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attr {
    /// A key that stands alone.
    Unit,
    /// An integer, a boolean (`i1`) or a float, as its bit pattern.
    Number(Bits, Scalar),
    /// Text.
    String(SmolStr),
    /// A reference to a function.
    Symbol(SmolStr),
    /// A list.
    Array(Arc<[Attr]>),
    /// A nested dictionary.
    Dict(Arc<Attrs>),
    /// A type.
    Type(Type),
    /// The contents of a memory.
    Dense(Arc<Dense>),
    /// Anything else, kept as it was written.
    Opaque(Arc<str>),
}

/// The words of a `dense<...>` attribute, in row-major order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dense {
    /// The type of each word.
    pub scalar: Scalar,
    /// The extent in each dimension.
    pub shape: Vec<u32>,
    /// Every word, or one word that fills the shape.
    pub words: Vec<Bits>,
    /// Whether its type is written as a `memref` and not as a `tensor`.
    pub is_memref: bool,
}

impl Attr {
    /// An `i64` attribute.
    pub fn int(value: u64) -> Self {
        Self::Number(value.into(), Scalar::Int(64))
    }

    /// An `f64` attribute.
    pub fn float(value: f64) -> Self {
        Self::Number(value.to_bits().into(), Scalar::Float(64))
    }

    /// The value of an integer that is not negative and fits 32 bits. `true` is 1.
    #[inline]
    pub fn as_count(&self) -> Option<u32> {
        match self {
            Self::Number(bits, Scalar::Unsigned(_) | Scalar::Int(1)) => bits.index().try_into().ok(),
            Self::Number(bits, scalar) if !scalar.is_float() => u32::try_from(bits.index())
                .ok()
                .filter(|count| count.checked_shr(scalar.width() - 1).unwrap_or(0) == 0),
            _ => None,
        }
    }

    /// The value of a list of such integers.
    pub fn as_counts(&self) -> Option<Vec<u32>> {
        self.as_array()?.iter().map(Self::as_count).collect()
    }

    /// The value of an `f64`.
    pub fn as_float(&self) -> Option<f64> {
        if let Self::Number(bits, Scalar::Float(64)) = self { Some(f64::from_bits(bits.low())) } else { None }
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The items of a list.
    pub fn as_array(&self) -> Option<&[Attr]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    /// The entries of a dictionary.
    pub fn as_dict(&self) -> Option<&Attrs> {
        if let Self::Dict(entries) = self { Some(entries) } else { None }
    }
}

/// A dictionary of attributes, sorted by key. Copies share their entries until one is changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attrs(Option<Arc<Vec<(SmolStr, Attr)>>>);

impl Attrs {
    /// A dictionary of these entries; fails with a key that is given twice.
    pub fn new(mut entries: Vec<(SmolStr, Attr)>) -> Result<Self, SmolStr> {
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(pair[0].0.clone()),
            None => Ok(Self((!entries.is_empty()).then(|| entries.into()))),
        }
    }

    /// The value under `key`.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Attr> {
        let entries = self.0.as_ref()?;
        // Most have two or three entries, whose lengths tell them apart.
        let position = match entries.len() {
            ..=8 => entries.iter().position(|entry| entry.0 == key),
            _ => entries.binary_search_by(|entry| entry.0.as_str().cmp(key)).ok(),
        };
        Some(&entries[position?].1)
    }

    /// Adds or replaces an entry.
    pub fn set(&mut self, key: &str, value: Attr) {
        let entries = Arc::make_mut(self.0.get_or_insert_default());
        match entries.binary_search_by(|entry| entry.0.as_str().cmp(key)) {
            Ok(index) => entries[index].1 = value,
            Err(index) => entries.insert(index, (key.into(), value)),
        }
    }

    /// Takes an entry out.
    pub fn remove(&mut self, key: &str) -> Option<Attr> {
        let index = self.iter().position(|entry| entry.0 == key)?;
        let (_, value) = Arc::make_mut(self.0.as_mut()?).remove(index);
        self.0.take_if(|entries| entries.is_empty());
        Some(value)
    }

    /// The entries, by key.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Attr)> {
        self.0.as_deref().map_or(&[][..], Vec::as_slice).iter().map(|(key, value)| (key.as_str(), value))
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }
}
