//! Reading attributes.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use super::cursor::Cursor;
use crate::diagnostic::{Parsed, fault, quoted};
use crate::ir::{Attr, Attrs, Bits, Dense, IBig, Scalar};

impl Cursor<'_> {
    /// A dictionary if one is next, or else no attributes.
    pub fn attrs(&mut self) -> Parsed<Attrs> {
        self.attrs_but(|_, _| Ok(false))
    }

    /// The same, except that `special` may read the value of a key itself, and say so.
    pub fn attrs_but(&mut self, special: impl FnMut(&mut Self, &str) -> Parsed<bool>) -> Parsed<Attrs> {
        let (start, mut entries) = (self.position(), Vec::new());
        self.entries(&mut entries, special)?;
        Attrs::new(entries).or_else(|key| given_twice(self.since(start), &key))
    }

    /// Appends the entries of such a dictionary as they are written.
    pub(super) fn entries(
        &mut self,
        entries: &mut Vec<(SmolStr, Attr)>,
        mut special: impl FnMut(&mut Self, &str) -> Parsed<bool>,
    ) -> Parsed<()> {
        if !self.eat("{") {
            return Ok(());
        }
        self.list("}", |cursor| {
            let key = cursor.name("the name of an attribute")?;
            if !cursor.eat("=") {
                entries.push((key.into(), Attr::Unit));
            } else if !special(cursor, &key)? {
                entries.push((key.into(), cursor.attr()?));
            }
            Ok(())
        })
    }

    pub fn attr(&mut self) -> Parsed<Attr> {
        let start = self.position();
        match self.peek() {
            b'-' | b'0'..=b'9' => self.number(),
            b'"' => Ok(Attr::String(self.string()?.into())),
            b'@' => Ok(Attr::Symbol(self.symbol()?.into())),
            b'{' => Ok(Attr::Dict(Arc::new(self.nested(Self::attrs)?))),
            b'[' => {
                let mut items = Vec::new();
                self.expect("[")?;
                self.list("]", |cursor| cursor.nested(Self::attr).map(|item| items.push(item)))?;
                Ok(Attr::Array(items.into()))
            }
            b'#' => self.alias(b'#', Self::attr)?.map_or_else(|| self.opaque(start), Ok),
            _ if self.eat("true") => Ok(Attr::Number(true.into(), Scalar::Int(1))),
            _ if self.eat("false") => Ok(Attr::Number(false.into(), Scalar::Int(1))),
            _ if self.eat("unit") => Ok(Attr::Unit),
            _ if self.eat("dense") => self.dense(start),
            _ => self.ty().map(Attr::Type).or_else(|_| self.opaque(start)),
        }
    }

    /// Anything shaped like `name<...> : type` or `(...) -> ...`, kept as text.
    fn opaque(&mut self, start: usize) -> Parsed<Attr> {
        self.seek(start);
        loop {
            match self.peek() {
                b'(' | b'<' => {}
                sigil @ (b'#' | b'!') => _ = self.sigil_name(sigil, "an attribute")?,
                _ => _ = self.word("an attribute")?,
            }
            self.skip_group(|_| Ok(false))?;
            if !self.eat(":") && !self.eat("->") {
                return Ok(Attr::Opaque(self.text_since(start).replace('\r', "").into()));
            }
        }
    }

    fn number(&mut self) -> Parsed<Attr> {
        let start = self.position();
        self.skip_literal();
        let (text, at) = (self.text_since(start), self.since(start));
        let scalar = match self.eat(":") {
            true => self.scalar()?,
            false if text.contains('.') => Scalar::Float(64),
            false => Scalar::Int(64),
        };
        match literal(text, scalar) {
            Some(bits) => Ok(Attr::Number(bits, scalar)),
            None if !is_computable(scalar) => Ok(Attr::Opaque(self.text_since(start).into())),
            None => fault(at, format!("this is not a value of type {scalar}")),
        }
    }

    fn skip_literal(&mut self) {
        self.take(0, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+'));
    }

    /// The words come before their type, so they are read second.
    fn dense(&mut self, start: usize) -> Parsed<Attr> {
        let words_start = self.position();
        self.skip_group(|_| Ok(false))?;
        self.expect(":")?;
        let is_memref = self.eat("memref");
        let shaped = (is_memref || self.eat("tensor")).then(|| self.shaped().ok()).flatten();
        let Some((shape, scalar)) = shaped.filter(|shaped| is_computable(shaped.1)) else {
            return self.opaque(start);
        };
        let whole = self.since(start);
        self.seek(words_start);
        let words = self.dense_contents(scalar, shape.iter().product::<u32>() as usize)?;
        self.seek(whole.end);
        Ok(Attr::Dense(Arc::new(Dense { scalar, shape, words, is_memref })))
    }

    /// The `<...>` of a `dense`: `length` words, or one that stands for them all.
    pub fn dense_contents(&mut self, scalar: Scalar, length: usize) -> Parsed<Vec<Bits>> {
        let start = self.position();
        self.expect("<")?;
        let (mut words, is_listed) = (Vec::new(), self.peek() == b'[');
        match self.peek() {
            b'"' => words = hex_words(&self.string()?, scalar).unwrap_or_default(),
            b'>' => {}
            _ => self.dense_words(scalar, &mut words)?,
        }
        self.expect(">")?;
        if words.len() != length && (is_listed || words.len() != 1) {
            let cause = format!("this holds {} readable words, but its type has {length}", words.len());
            return fault(self.since(start), cause);
        }
        Ok(words)
    }

    fn dense_words(&mut self, scalar: Scalar, words: &mut Vec<Bits>) -> Parsed<()> {
        if self.eat("[") {
            let mut first_length = None;
            let row = |cursor: &mut Self| {
                let (start, before) = (cursor.position(), words.len());
                cursor.dense_words(scalar, words)?;
                match *first_length.get_or_insert(words.len() - before) == words.len() - before {
                    true => Ok(()),
                    false => fault(cursor.since(start), "this row is not as long as the first"),
                }
            };
            return self.nested(|cursor| cursor.list("]", row));
        }
        let start = self.position();
        self.skip_literal();
        let word = literal(self.text_since(start), scalar);
        word.map_or_else(
            || fault(self.since(start), format!("this is not a value of type {scalar}")),
            |word| {
                words.push(word);
                Ok(())
            },
        )
    }
}

pub(super) fn given_twice<T>(at: Range<usize>, key: &str) -> Parsed<T> {
    fault(at, format!("the attribute {} is given twice", quoted(key)))
}

/// Whether decimal literals of this type can be turned into bits.
fn is_computable(scalar: Scalar) -> bool {
    !scalar.is_float() || matches!(scalar, Scalar::Float(32 | 64))
}

fn literal(text: &str, scalar: Scalar) -> Option<Bits> {
    let width = scalar.width();
    if let Ok(small) = text.parse::<u64>()
        && !scalar.is_float()
    {
        let room = width.saturating_sub(matches!(scalar, Scalar::Signed(_)).into());
        return (small.checked_shr(room).unwrap_or(0) == 0).then(|| small.into());
    }
    let digits = text.strip_prefix('-').unwrap_or(text);
    match (digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")), scalar) {
        (Some(hex), _) if !text.starts_with('-') => Bits::fit(Bits::from_hex(hex)?.unsigned(), width),
        (Some(hex), _) => integer(-Bits::from_hex(hex)?.unsigned(), scalar),
        (None, Scalar::Float(32 | 64)) => Bits::from_decimal(text, width),
        (None, Scalar::Float(_) | Scalar::BFloat) => None,
        (None, Scalar::Int(1)) if matches!(text, "true" | "false") => Some((text == "true").into()),
        (None, _) if digits.len() > Scalar::MAX_WIDTH as usize => None,
        (None, _) => integer(text.parse().ok()?, scalar),
    }
}

/// An `iN` takes a number that fits as either signed or unsigned.
fn integer(number: IBig, scalar: Scalar) -> Option<Bits> {
    Bits::fit(number.clone(), scalar.width()).filter(|bits| match scalar {
        Scalar::Signed(width) => bits.signed(width) == number,
        Scalar::Unsigned(_) => bits.unsigned() == number,
        _ => true,
    })
}

/// Words in little-endian bytes, as in `dense<"0x0405">`. One-bit words are packed, which is not supported.
fn hex_words(text: &str, scalar: Scalar) -> Option<Vec<Bits>> {
    let digits = text.strip_prefix("0x").filter(|_| scalar.width() > 1)?.as_bytes();
    let step = 2 * scalar.width().div_ceil(8) as usize;
    let word = |bytes: &[u8]| {
        let big_endian: String = bytes.chunks(2).rev().flatten().map(|&digit| char::from(digit)).collect();
        Bits::from_hex(&big_endian)
            .filter(|_| bytes.len() == step)
            .map(|bits| Bits::wrap(bits.unsigned(), scalar.width()))
    };
    digits.chunks(step).map(word).collect()
}
