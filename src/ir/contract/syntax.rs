//! An op's custom form, split into pieces that the parser and the printer both follow.

use std::ops::Range;

use super::{Rule, Side};

/// Some of an op's operands or results. Negative positions count from the end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slice {
    pub side: Side,
    pub start: i32,
    end: Option<i32>,
    /// Whether it was written as a range, and so may hold any number.
    pub is_list: bool,
}

impl Slice {
    pub fn all(side: Side) -> Self {
        Self { side, start: 0, end: None, is_list: true }
    }

    fn new(text: &str) -> Option<Self> {
        let (side, range) = match text.split_at_checked(1)? {
            ("%", range) => (Side::Operand, range),
            ("^", range) => (Side::Result, range),
            _ => return None,
        };
        Some(match range.split_once("..") {
            Some((start, end)) => {
                let start = if start.is_empty() { 0 } else { start.parse().ok()? };
                let end = if end.is_empty() { None } else { Some(end.parse().ok()?) };
                Self { side, start, end, is_list: true }
            }
            None => {
                let start: i32 = range.parse().ok()?;
                Self { side, start, end: (start != -1).then_some(start + 1), is_list: false }
            }
        })
    }

    /// The positions covered, out of `count`.
    pub fn within(self, count: usize) -> Range<usize> {
        let place =
            |at: i32| if at < 0 { count.saturating_sub(-at as usize) } else { count.min(at as usize) };
        place(self.start)..self.end.map_or(count, place).max(place(self.start))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(&'static str),
    Operands(Slice),
    Attrs,
    Type { of: Vec<Slice>, full: bool },
    Types(Slice),
    Signature(Slice, Slice),
    Size,
    Int(&'static str),
    Keyword(&'static str),
    Symbol(&'static str),
}

impl Piece {
    fn placeholder(text: &'static str) -> Option<Self> {
        let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
        let slices = || rest.split(' ').map(Slice::new).collect::<Option<Vec<_>>>();
        Some(match word {
            "attrs" => Self::Attrs,
            "size" => Self::Size,
            "type" | "full" => Self::Type { of: slices()?, full: word == "full" },
            "types" => Self::Types(Slice::new(rest)?),
            "signature" => <[_; 2]>::try_from(slices()?).ok().map(|[from, to]| Self::Signature(from, to))?,
            "int" => Self::Int(rest),
            "keyword" => Self::Keyword(rest),
            "symbol" => Self::Symbol(rest),
            _ => Self::Operands(Slice::new(text).filter(|slice| slice.side == Side::Operand)?),
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Form(pub Vec<Piece>);

impl Form {
    pub fn new(form: &'static str) -> Rule<Self> {
        let (mut pieces, mut rest) = (Vec::new(), form);
        while let Some((text, after)) = rest.split_once('{') {
            let (placeholder, after) =
                after.split_once('}').ok_or(format!("`{form}` has an unclosed brace"))?;
            pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
            pieces.push(
                Piece::placeholder(placeholder).ok_or(format!("`{{{placeholder}}}` is no placeholder"))?,
            );
            rest = after;
        }
        pieces.extend((!rest.is_empty()).then_some(Piece::Text(rest)));
        Ok(Self(pieces))
    }

    /// Whether the attribute `key` has a place of its own, outside the dictionary.
    pub fn spells(&self, key: &str) -> bool {
        self.0
            .iter()
            .any(|piece| matches!(piece, Piece::Int(k) | Piece::Keyword(k) | Piece::Symbol(k) if *k == key))
    }
}
