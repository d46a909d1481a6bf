//! Where a statement came from, in the file that the user gave.

use std::sync::Arc;

use super::text::{Program, Tokens};
use crate::diagnostic::Source;
use crate::ir::{Location, Origin};

pub(super) struct Places<'a> {
    program: &'a Program<'a>,
    /// The C file if there is one, and else the LLVM IR.
    pub source: &'a Arc<Source>,
    /// Where each line of the C starts.
    lines: Option<Vec<usize>>,
}

impl<'a> Places<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let c = program.c.map(|c| c.source());
        let starts =
            |c: &Arc<Source>| memchr::memchr_iter(b'\n', c.text().as_bytes()).map(|at| at + 1).collect();
        Self { program, source: c.unwrap_or(program.source), lines: c.map(starts) }
    }

    pub fn of(&self, statement: Tokens<'a>) -> Location {
        self.at(self.program.origin(statement), statement)
    }

    pub fn at(&self, origin: Option<Origin>, statement: Tokens<'a>) -> Location {
        let span = match (&self.lines, &origin) {
            (None, _) => Some(statement.range()),
            (Some(lines), Some(origin)) if origin.is_in(self.source) => self.word_at(lines, origin),
            _ => None,
        };
        Location { span: span.map(Into::into), origin: origin.map(Arc::new) }
    }

    /// With no column, the whole line.
    fn word_at(&self, lines: &[usize], origin: &Origin) -> Option<std::ops::Range<usize>> {
        let (text, number) = (self.source.text(), origin.line as usize);
        let line = number.checked_sub(2).map_or(Some(0), |before| lines.get(before).copied())?;
        let start = text.floor_char_boundary(line + origin.column.saturating_sub(1) as usize);
        let belongs =
            |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || origin.column == 0 && *byte != b'\n';
        Some(start..text.ceil_char_boundary(start + text[start..].bytes().take_while(belongs).count().max(1)))
    }
}
