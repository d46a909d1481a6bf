//! The tokens of one statement of LLVM IR.

use std::ops::Range;

use crate::diagnostic::{Parsed, fault, quoted};

/// What is left of a statement. It is cheap to copy, so as to look ahead or to come back.
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    /// The file, up to the statement's end.
    text: &'a str,
    /// Where the next token starts.
    pub at: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+') || !byte.is_ascii()
}

/// A name without its sigil and quotes.
pub fn bare(token: &str) -> &str {
    token.strip_prefix(['%', '@', '!']).unwrap_or(token).trim_matches('"')
}

/// The bytes of a quoted token, in which `\41` is `A`.
pub fn unescape(token: &str) -> Vec<u8> {
    let (mut rest, mut bytes) = (bare(token).as_bytes(), Vec::new());
    while let [first, after @ ..] = rest {
        let code = after.get(..2).and_then(|hex| u8::from_str_radix(str::from_utf8(hex).ok()?, 16).ok());
        let (byte, skipped) = match (first, code) {
            (b'\\', Some(code)) => (code, 2),
            (b'\\', None) => (b'\\', after.len().min(1)),
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &after[skipped..];
    }
    bytes
}

/// The text of a name or a string.
pub fn text_of(token: &str) -> String {
    String::from_utf8_lossy(&unescape(token)).into_owned()
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        let mut tokens = Self { text: &text[..range.end], at: range.start };
        tokens.skip_blanks();
        tokens
    }

    fn skip_blanks(&mut self) {
        let mut rest = self.rest().trim_ascii_start();
        while let Some((_, end)) =
            [(";", "\n"), ("/*", "*/")].into_iter().find(|comment| rest.starts_with(comment.0))
        {
            rest = rest.split_once(end).map_or("", |parts| parts.1.trim_ascii_start());
        }
        self.at = self.text.len() - rest.len();
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn range(&self) -> Range<usize> {
        self.at..self.text.len()
    }

    /// The text from `start` to the next token.
    pub fn since(&self, start: usize) -> &'a str {
        self.text[start..self.at].trim_ascii_end()
    }

    /// The next token; empty at the end.
    pub fn peek(&self) -> &'a str {
        let rest = self.rest();
        let sigil = usize::from(rest.starts_with(['%', '@', '!', '#']));
        let length = match rest[sigil..].strip_prefix('"') {
            Some(string) => string.find('"').map_or(rest.len(), |length| sigil + length + 2),
            None => sigil + rest[sigil..].bytes().take_while(|&byte| is_word_byte(byte)).count(),
        };
        // A NaN's payload is part of it, as in `+snan(0x1)`.
        let has_payload = rest.starts_with(['+', '-']) && rest[length..].starts_with('(');
        let close = || rest.bytes().take("-snan(0x7ffffffffffff)".len()).position(|byte| byte == b')');
        let length = has_payload.then(close).flatten().map_or(length, |close| close + 1);
        &rest[..length.max(1).min(rest.len())]
    }

    pub fn token(&mut self) -> &'a str {
        let token = self.peek();
        self.at += token.len();
        self.skip_blanks();
        token
    }

    /// Every token that is left.
    pub fn all(mut self) -> impl Iterator<Item = &'a str> + Clone {
        std::iter::from_fn(move || Some(self.token()).filter(|token| !token.is_empty()))
    }

    /// The token after the first `key`, and after a `:` if one follows that.
    pub fn after(self, key: &str) -> Option<&'a str> {
        self.all().skip_while(|token| *token != key).skip(1).find(|token| *token != ":")
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.token();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = &self.peek()[..self.peek().floor_char_boundary(40)];
        let found = if found.is_empty() { "the end of the line".to_owned() } else { quoted(found) };
        self.refuse(format!("expected {what} in the LLVM IR, found {found}"))
    }

    pub fn refuse<T>(&self, cause: impl Into<String>) -> Parsed<T> {
        fault(self.at..self.at + self.peek().len(), cause)
    }

    pub fn count(&mut self) -> Parsed<u64> {
        let count = self.peek().parse().or_else(|_| self.expected("a number"))?;
        self.token();
        Ok(count)
    }

    /// Moves past a group in parentheses, if one is next.
    pub fn skip_group(&mut self) {
        let mut depth = usize::from(self.eat("("));
        while depth > 0 {
            match self.token() {
                "(" => depth += 1,
                ")" => depth -= 1,
                "" => break,
                _ => {}
            }
        }
    }

    /// Moves past flags and attributes up to a token that `stops` accepts, and returns the last of them.
    pub fn skip_words(&mut self, stops: impl Fn(&str) -> bool) -> &'a str {
        let mut last = "";
        while self.peek().starts_with(|first: char| first.is_ascii_lowercase()) && !stops(self.peek()) {
            last = self.token();
            match last {
                "align" | "cc" => _ = self.token(),
                "inbounds" | "nuw" | "nusw" => {}
                _ => self.skip_group(),
            }
        }
        last
    }
}
