//! A position in MLIR text, with the tokens and aliases that every reader needs.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::diagnostic::{Parsed, fault, quoted};
use crate::ir::{Location, Origin};

/// How deep attributes and aliases may nest.
const MAX_NESTING: usize = 64;

/// Always rests on the first byte of a token, or at the end. It has cache lines of its own, since another thread
/// may be changing the module beside it.
#[repr(align(128))]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    /// Where the last token ended.
    end: usize,
    depth: usize,
    /// Where the text of each `#name` and `!name` starts.
    aliases: HashMap<&'a str, usize>,
    looked_ahead: bool,
    /// Bytes of alias text that may still be read, which stops an exponential expansion.
    budget: usize,
    /// The file of the last location, which the next one probably shares.
    file: Arc<str>,
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    const IN_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
            byte += 1;
        }
        table
    };
    IN_WORD[usize::from(byte)]
}

/// Whether `text` can be written without quotes.
pub(super) fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && text.bytes().all(is_word_byte)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let (aliases, budget) = (HashMap::default(), 16 * text.len() + (1 << 20));
        let mut cursor =
            Self { text, at: 0, end: 0, depth: 0, aliases, looked_ahead: false, budget, file: "".into() };
        cursor.seek(0);
        cursor
    }

    pub fn position(&self) -> usize {
        self.at
    }

    /// From `start` to the end of the last token.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.end.max(start)
    }

    pub fn text_since(&self, start: usize) -> &'a str {
        &self.text[self.since(start)]
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Ends a token at `end`, and moves past the white space and comments after it.
    #[inline]
    pub fn seek(&mut self, end: usize) {
        let bytes = self.text.as_bytes();
        let mut at = end;
        loop {
            match bytes.get(at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => at += 1,
                Some(b'/') if bytes.get(at + 1) == Some(&b'/') => {
                    at = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length);
                }
                _ => break,
            }
        }
        (self.at, self.end) = (at, end);
    }

    /// The next byte; 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    pub fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    /// Takes `length` bytes and then as many more as `wanted` accepts.
    #[inline]
    pub fn take(&mut self, length: usize, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        let more = self.text.as_bytes()[start + length..].iter().take_while(|&&byte| wanted(byte)).count();
        self.seek(start + length + more);
        &self.text[start..start + length + more]
    }

    /// Takes `token` if it is next. A token that ends like a word must be a whole word.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let rest = &self.text.as_bytes()[self.at..];
        let is_word = token.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric);
        let found = rest.starts_with(token.as_bytes())
            && !(is_word && rest.get(token.len()).is_some_and(|&b| is_word_byte(b)));
        if found {
            self.seek(self.at + token.len());
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    /// Expects each token of a fixed text, whatever the spacing.
    pub fn expect_text(&mut self, mut text: &str) -> Parsed<()> {
        loop {
            text = text.trim_ascii_start();
            if text.is_empty() {
                return Ok(());
            }
            let word = text.bytes().take_while(|&byte| is_word_byte(byte)).count();
            let (token, rest) = text.split_at(word.max(text.ceil_char_boundary(1)));
            // Most tokens are one byte, which is quicker to compare alone.
            if word == 0 && token.as_bytes() == [self.peek()] {
                self.seek(self.at + 1);
            } else {
                self.expect(token)?;
            }
            text = rest;
        }
    }

    #[cold]
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let rest = self.rest();
        let Some(first) = rest.chars().next() else {
            return fault(self.end..self.end, format!("expected {what}, but the file ends here"));
        };
        let length = first.len_utf8()
            + rest[first.len_utf8()..].bytes().take(40).take_while(|&b| is_word_byte(b)).count();
        fault(self.at..self.at + length, format!("expected {what}, found {}", quoted(&rest[..length])))
    }

    #[inline]
    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        if self.peek().is_ascii_alphabetic() || self.peek() == b'_' {
            Ok(self.take(1, is_word_byte))
        } else {
            self.expected(what)
        }
    }

    /// A name with its sigil, as in `%x`, `^bb0` or `#loc`.
    #[inline]
    pub fn sigil_name(&mut self, sigil: u8, what: &str) -> Parsed<&'a str> {
        let in_name = |byte| is_word_byte(byte) || byte == b'-';
        let named =
            self.peek() == sigil && self.text.as_bytes().get(self.at + 1).is_some_and(|&byte| in_name(byte));
        if named { Ok(self.take(1, in_name)) } else { self.expected(what) }
    }

    pub fn count(&mut self) -> Parsed<u32> {
        let start = self.at;
        if !self.peek().is_ascii_digit() {
            return self.expected("a number");
        }
        self.take(0, |byte| byte.is_ascii_digit())
            .parse()
            .or_else(|_| fault(self.since(start), "this number is too large"))
    }

    /// A string's text between its quotes, escapes and all.
    fn raw_string(&mut self) -> Parsed<&'a str> {
        let (start, bytes) = (self.at, self.text.as_bytes());
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        let mut at = start + 1;
        loop {
            match bytes.get(at) {
                Some(b'"') => break,
                Some(b'\\') => at += 2,
                Some(b'\n') | None => {
                    return fault(start..at.min(bytes.len()), "this string is never closed");
                }
                Some(_) => at += 1,
            }
        }
        self.seek(at + 1);
        Ok(&self.text[start + 1..at])
    }

    pub fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let start = self.at;
        let raw = self.raw_string()?;
        if !raw.as_bytes().contains(&b'\\') {
            return Ok(raw.into());
        }
        unescape(raw)
            .map(Cow::from)
            .map_or_else(|| fault(self.since(start), "this string has a bad escape, or is not UTF-8"), Ok)
    }

    /// A word or a string.
    #[inline]
    pub fn name(&mut self, what: &str) -> Parsed<Cow<'a, str>> {
        if self.peek() == b'"' { self.string() } else { self.word(what).map(Cow::from) }
    }

    pub fn symbol(&mut self) -> Parsed<Cow<'a, str>> {
        self.expect("@")?;
        self.name("a symbol")
    }

    /// Items separated by commas, up to and including `close`.
    #[inline]
    pub fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return if self.eat(close) { Ok(()) } else { self.expected(&format!("`,` or `{close}`")) };
            }
        }
    }

    /// Runs `read` one level deeper.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return fault(self.at..self.at, format!("nesting is over the limit of {MAX_NESTING} levels"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Moves past a bracketed group, if one is next. `inspect` may consume any token inside it and say so.
    pub fn skip_group(&mut self, mut inspect: impl FnMut(&mut Self) -> Parsed<bool>) -> Parsed<()> {
        let mut open = Vec::new();
        while !open.is_empty() || b"([{<".contains(&self.peek()) {
            match self.peek() {
                byte @ (b'(' | b'[' | b'{' | b'<') => open.push(if byte == b'(' { b')' } else { byte + 2 }),
                byte if open.last() == Some(&byte) => _ = open.pop(),
                b')' | b']' | b'}' | 0 => {
                    return self.expected(&format!("`{}`", open[open.len() - 1] as char));
                }
                _ if inspect(self)? || self.eat("->") => continue,
                b'"' => {
                    self.raw_string()?;
                    continue;
                }
                _ => {}
            }
            self.take(1, |byte| !byte.is_ascii());
            if open.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Reads `#name =` or `!name =`, and notes that the alias's text follows.
    pub fn alias_head(&mut self) -> Parsed<()> {
        let name = self.sigil_name(self.peek(), "an alias")?;
        self.expect("=")?;
        self.aliases.insert(name, self.at);
        Ok(())
    }

    /// If an alias is next, takes it and returns what `read` makes of its text.
    pub fn alias<T>(&mut self, sigil: u8, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let start = self.at;
        if self.peek() != sigil {
            return Ok(None);
        }
        let name = self.sigil_name(sigil, "a name")?;
        if name.contains('.') || self.peek() == b'<' {
            self.seek(start);
            return Ok(None);
        }
        let end = self.end;
        if !self.aliases.contains_key(name) && !std::mem::replace(&mut self.looked_ahead, true) {
            self.find_later_aliases();
        }
        let Some(&text) = self.aliases.get(name) else {
            return fault(start..end, format!("the alias `{name}` is not defined"));
        };
        self.seek(text);
        let result = self.nested(read);
        self.budget = self.budget.saturating_sub(self.since(text).len());
        self.seek(end);
        if self.budget == 0 {
            fault(start..end, "aliases expand to over 16 times the file's size")
        } else {
            result.map(Some)
        }
    }

    /// Location aliases may stand after their uses.
    fn find_later_aliases(&mut self) {
        for newline in memchr::memchr_iter(b'\n', self.text.as_bytes()) {
            let line = self.text[newline + 1..].trim_start_matches([' ', '\t']);
            if line.starts_with('#') {
                self.seek(self.text.len() - line.len());
                // A line that is no definition is read, and judged, when its turn comes.
                self.alias_head().ok();
            }
        }
    }

    /// The location of the text since `start`, with the first file position of a `loc(...)` if one is next.
    #[inline]
    pub fn location(&mut self, start: usize) -> Parsed<Location> {
        let span = Some(self.since(start).into());
        let origin = if self.eat("loc") { self.origin()? } else { None };
        Ok(Location { span, origin })
    }

    fn origin(&mut self) -> Parsed<Option<Arc<Origin>>> {
        let mut origin = None;
        if self.peek() != b'(' {
            return self.expected("`(`");
        }
        self.skip_group(|cursor| {
            let start = cursor.at;
            if origin.is_none() && cursor.peek() == b'"' {
                origin = cursor.file_position()?;
            } else if origin.is_none() {
                let aliased = |alias: &mut Self| if alias.eat("loc") { alias.origin() } else { Ok(None) };
                origin = cursor.alias(b'#', aliased)?.flatten();
            }
            Ok(cursor.at != start)
        })?;
        Ok(origin)
    }

    fn file_position(&mut self) -> Parsed<Option<Arc<Origin>>> {
        let file = self.string()?;
        if !self.eat(":") {
            return Ok(None);
        }
        if *self.file != file {
            self.file = file.into();
        }
        let line = self.count()?;
        let column = if self.eat(":") { self.count()? } else { 0 };
        Ok(Some(Arc::new(Origin { file: self.file.clone(), line, column })))
    }
}

fn unescape(raw: &str) -> Option<String> {
    let (mut bytes, mut text) = (raw.bytes(), Vec::new());
    let digit = |byte: u8| char::from(byte).to_digit(16);
    while let Some(byte) = bytes.next() {
        text.push(match (byte == b'\\').then(|| bytes.next()) {
            None => byte,
            Some(Some(b'n')) => b'\n',
            Some(Some(b't')) => b'\t',
            Some(Some(same @ (b'\\' | b'"'))) => same,
            Some(high) => (digit(high?)? * 16 + digit(bytes.next()?)?) as u8,
        });
    }
    String::from_utf8(text).ok()
}
