//! Where an op came from.

use std::fmt;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span, printable};

/// A position in the program that the IR was made from, as in `loc("fir.c":3:7)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The file's name.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1; 0 if unknown.
    pub column: u32,
}

impl Origin {
    pub(crate) fn is_in(&self, source: &Source) -> bool {
        self.file.trim_start_matches("./") == source.name().trim_start_matches("./")
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The provenance of an op, function or argument.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    /// Its text in the module's source. Diagnostics show it; printing does not keep it.
    pub span: Option<Span>,
    /// Its position in the original program. Printing keeps it.
    pub origin: Option<Arc<Origin>>,
}

impl Location {
    /// A diagnostic that points here. `source` is the text that the span is in.
    pub fn error(&self, source: Option<&Arc<Source>>, message: impl Into<String>) -> Diagnostic {
        let mut error = Diagnostic::new(message);
        let shown = source.zip(self.span);
        if let Some((source, span)) = shown {
            error = error.at(source, span);
        }
        let is_shown = |origin: &Origin| shown.is_some_and(|(source, _)| origin.is_in(source));
        match self.origin.as_deref().filter(|origin| !is_shown(origin)) {
            Some(origin) => error.note(format!("made from {}", printable(&origin.to_string()))),
            None => error,
        }
    }
}
