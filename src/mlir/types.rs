//! Reading types.

use super::cursor::Cursor;
use crate::diagnostic::{Parsed, fault};
use crate::ir::{Extra, Extras, Scalar, Type};

/// The most extra signals on one channel.
const MAX_EXTRAS: usize = 64;

impl Cursor<'_> {
    pub fn scalar(&mut self) -> Parsed<Scalar> {
        if let Some(scalar) = self.alias(b'!', Self::scalar)? {
            return Ok(scalar);
        }
        let start = self.position();
        let word = self.word("a type")?;
        let (stem, digits) = word.split_at(word.bytes().take_while(u8::is_ascii_alphabetic).count());
        let scalar = match (stem, digits.parse()) {
            ("i", Ok(width)) => Scalar::Int(width),
            ("si", Ok(width)) => Scalar::Signed(width),
            ("ui", Ok(width)) => Scalar::Unsigned(width),
            ("f", Ok(width @ (16 | 32 | 64 | 80 | 128))) => Scalar::Float(width),
            ("bf", Ok(16)) => Scalar::BFloat,
            _ if word == "index" => Scalar::Index,
            _ => return fault(self.since(start), format!("`{word}` is not an integer or float type")),
        };
        if !(1..=Scalar::MAX_WIDTH).contains(&scalar.width()) {
            return fault(
                self.since(start),
                format!("`{word}` is refused: a width must be from 1 to {}", Scalar::MAX_WIDTH),
            );
        }
        Ok(scalar)
    }

    /// A type in its short or its full form.
    pub fn ty(&mut self) -> Parsed<Type> {
        let start = self.position();
        if self.peek() == b'<' {
            return self.handshake_type();
        }
        let has_data = self.eat("!handshake.channel");
        if has_data || self.eat("!handshake.control") {
            let ty = self.handshake_type()?;
            let cause = if has_data { "a channel needs a data type" } else { "a control has no data type" };
            return if ty.scalar().is_some() == has_data { Ok(ty) } else { fault(self.since(start), cause) };
        }
        if self.eat("memref") {
            return match self.shaped()? {
                (shape, scalar) if shape.len() == 1 && shape[0] > 0 && scalar != Scalar::Index => {
                    Ok(Type::Memory(shape[0], scalar))
                }
                _ => fault(
                    self.since(start),
                    "a memref needs one dimension, at least one word, and a word type with a width",
                ),
            };
        }
        match self.alias(b'!', Self::ty)? {
            Some(ty) => Ok(ty),
            None => self.sized_scalar().map(Type::Raw),
        }
    }

    /// `<4x8xi32>`.
    pub fn shaped(&mut self) -> Parsed<(Vec<u32>, Scalar)> {
        let start = self.position();
        self.expect("<")?;
        let mut shape = Vec::new();
        while self.peek().is_ascii_digit() {
            shape.push(self.count()?);
            if self.peek() != b'x' {
                return self.expected("`x`");
            }
            self.take(1, |_| false);
        }
        if self.peek() == b'?' {
            return self.expected("a fixed size");
        }
        let scalar = self.scalar()?;
        self.expect(">")?;
        let words = shape.iter().try_fold(1u32, |words, &extent| words.checked_mul(extent));
        if shape.len() > 32 || words.is_none_or(|words| words > Type::MAX_MEMORY_WORDS) {
            let cause =
                format!("this is over the limit of {} words in 32 dimensions", Type::MAX_MEMORY_WORDS);
            return fault(self.since(start), cause);
        }
        Ok((shape, scalar))
    }

    /// `(types) -> types`.
    pub fn signature(&mut self) -> Parsed<(Vec<Type>, Vec<Type>)> {
        if self.peek() != b'(' {
            return self.expected("`(`");
        }
        let inputs = self.result_types()?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    /// One type, or any number in parentheses.
    pub fn result_types(&mut self) -> Parsed<Vec<Type>> {
        if !self.eat("(") {
            return Ok(vec![self.ty()?]);
        }
        let mut types = Vec::new();
        self.list(")", |cursor| cursor.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    fn sized_scalar(&mut self) -> Parsed<Scalar> {
        let start = self.position();
        match self.scalar()? {
            Scalar::Index => {
                fault(self.since(start), "`index` has no width; use an integer type such as i32")
            }
            scalar => Ok(scalar),
        }
    }

    fn handshake_type(&mut self) -> Parsed<Type> {
        self.expect("<")?;
        let ty = match self.peek() {
            b'>' => Type::CONTROL,
            b'[' => Type::Control(self.extras()?),
            _ => {
                Type::Channel(self.sized_scalar()?, if self.eat(",") { self.extras()? } else { Extras::NONE })
            }
        };
        self.expect(">")?;
        Ok(ty)
    }

    fn extras(&mut self) -> Parsed<Extras> {
        let mut extras: Vec<Extra> = Vec::new();
        self.expect("[")?;
        self.list("]", |cursor| {
            let start = cursor.position();
            let name = cursor.word("the name of an extra signal")?;
            let refuse = |cause| fault(cursor.since(start), format!("the extra signal `{name}` {cause}"));
            if matches!(name, "valid" | "ready") || name.contains(['.', '$']) {
                return refuse("has a reserved name");
            } else if extras.iter().any(|extra| extra.name == name) {
                return refuse("is declared twice");
            } else if extras.len() == MAX_EXTRAS {
                return refuse("is one too many");
            }
            cursor.expect(":")?;
            let (scalar, upstream) = (cursor.sized_scalar()?, cursor.eat("("));
            extras.push(Extra { name: name.into(), scalar, upstream });
            if upstream { cursor.expect_text("U)") } else { Ok(()) }
        })?;
        Ok(Extras::new(extras))
    }
}
