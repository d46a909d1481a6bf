//! Printing types, attributes and locations.

use std::fmt::Write;

use super::cursor::is_word;
use crate::ir::{Attr, Bits, Dense, Extras, Location, Scalar, Type};

/// Appends MLIR to a string.
pub(super) struct Text<'a>(pub &'a mut String);

impl Text<'_> {
    #[inline(always)]
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.0.push_str(text);
        self
    }

    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    fn show(&mut self, value: impl std::fmt::Display) -> &mut Self {
        write!(self.0, "{value}").expect("a string takes any text");
        self
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            each(if index == 0 { self } else { self.put(", ") }, item);
        }
        self
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        let is_special = |byte: u8| byte.is_ascii_control() || byte == b'"' || byte == b'\\';
        let mut rest = text;
        self.put("\"");
        while let Some(at) = rest.bytes().position(is_special) {
            match rest.as_bytes()[at] {
                b'\\' => self.put(&rest[..at]).put("\\\\"),
                byte => self.put(&rest[..at]).show(format_args!("\\{byte:02X}")),
            };
            rest = &rest[at + 1..];
        }
        self.put(rest).put("\"")
    }

    pub fn name(&mut self, name: &str) -> &mut Self {
        if is_word(name) { self.put(name) } else { self.string(name) }
    }

    fn scalar(&mut self, scalar: Scalar) -> &mut Self {
        match scalar.spelling() {
            (stem, Some(width)) => self.put(stem).number(width),
            (stem, None) => self.put(stem),
        }
    }

    pub fn short_type(&mut self, ty: Type) {
        match ty {
            Type::Channel(scalar, Extras::NONE) => self.put("<").scalar(scalar).put(">"),
            Type::Control(Extras::NONE) => self.put("<>"),
            _ => self.show(ty),
        };
    }

    pub fn full_type(&mut self, ty: Type) {
        match ty {
            Type::Channel(..) => self.put("!handshake.channel"),
            Type::Control(_) => self.put("!handshake.control"),
            Type::Memory(..) | Type::Raw(_) => self,
        }
        .short_type(ty);
    }

    /// ` -> type` or ` -> (types)`.
    pub fn result_types(&mut self, types: impl ExactSizeIterator<Item = Type>) {
        let (open, close) = if types.len() == 1 { (" -> ", "") } else { (" -> (", ")") };
        self.put(open).list(types, Self::full_type).put(close);
    }

    pub fn location(&mut self, location: &Location) -> &mut Self {
        match &location.origin {
            Some(origin) => self
                .put(" loc(")
                .string(&origin.file)
                .put(":")
                .number(origin.line)
                .put(":")
                .number(origin.column)
                .put(")"),
            None => self,
        }
    }

    /// `lead` and a dictionary, or nothing if there are no entries.
    pub fn dictionary<'e>(
        &mut self,
        lead: &str,
        entries: impl Iterator<Item = (&'e str, &'e Attr)>,
    ) -> &mut Self {
        let mut entries = entries.peekable();
        if entries.peek().is_some() {
            self.put(lead).put("{").list(entries, Self::entry).put("}")
        } else {
            self
        }
    }

    pub fn entry(&mut self, (key, value): (&str, &Attr)) {
        self.name(key);
        if !matches!(value, Attr::Unit) {
            self.put(" = ").attr(value);
        }
    }

    pub fn attr(&mut self, attr: &Attr) {
        match attr {
            Attr::Unit => self.put("unit"),
            Attr::Number(bits, Scalar::Int(1)) => self.literal(bits, Scalar::Int(1)),
            Attr::Number(bits, scalar) => self.literal(bits, *scalar).put(" : ").scalar(*scalar),
            Attr::String(text) => self.string(text),
            Attr::Symbol(name) => self.put("@").name(name),
            Attr::Array(items) => self.put("[").list(items.iter(), Self::attr).put("]"),
            Attr::Dict(entries) => self.put("{").list(entries.iter(), Self::entry).put("}"),
            Attr::Type(ty) => {
                self.full_type(*ty);
                self
            }
            Attr::Dense(dense) => self.dense(dense),
            Attr::Opaque(text) => self.put(text),
        };
    }

    fn literal(&mut self, bits: &Bits, scalar: Scalar) -> &mut Self {
        match scalar {
            Scalar::Int(1) => self.put(if *bits == Bits::ZERO { "false" } else { "true" }),
            Scalar::Float(_) | Scalar::BFloat => match decimal(bits.low(), scalar) {
                Some(text) => self.put(&text),
                None => self.put("0x").put(&format!("{bits:x}").to_uppercase()),
            },
            Scalar::Unsigned(..=64) => self.number(bits.low()),
            Scalar::Unsigned(_) => self.show(bits.unsigned()),
            _ => match i64::try_from(bits.signed(scalar.width())) {
                Ok(small) => self.number(small),
                Err(_) => self.show(bits.signed(scalar.width())),
            },
        }
    }

    fn dense(&mut self, dense: &Dense) -> &mut Self {
        self.put("dense<");
        if !dense.words.is_empty() {
            self.rows(&dense.words, if dense.words.len() == 1 { &[] } else { &dense.shape }, dense.scalar);
        }
        self.put(if dense.is_memref { "> : memref<" } else { "> : tensor<" });
        for &extent in &dense.shape {
            self.number(extent).put("x");
        }
        self.scalar(dense.scalar).put(">")
    }

    fn rows(&mut self, words: &[Bits], shape: &[u32], scalar: Scalar) {
        match shape.split_first() {
            Some((&rows, inner)) => self
                .put("[")
                .list(words.chunks(words.len() / rows as usize), |text, row| text.rows(row, inner, scalar))
                .put("]"),
            None => self.literal(&words[0], scalar),
        };
    }
}

/// A finite `f32` or `f64` in MLIR's six decimals, or in as many as keep every bit.
fn decimal(bits: u64, scalar: Scalar) -> Option<String> {
    fn exact<F: std::fmt::LowerExp + std::str::FromStr + PartialEq>(value: F) -> String {
        let short = format!("{value:.6e}");
        if short.parse().is_ok_and(|back: F| back == value) { short } else { format!("{value:e}") }
    }
    let text = match scalar {
        Scalar::Float(32) => exact(f32::from_bits(bits as u32)),
        Scalar::Float(64) => exact(f64::from_bits(bits)),
        _ => return None,
    };
    // Infinities and NaNs have no exponent.
    let (digits, exponent) = text.split_once('e')?;
    Some(format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?))
}
