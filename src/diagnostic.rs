//! Errors in the user's terms: the place, the op's name and the cause.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// The result of anything that can refuse its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Errors past this many are counted and not shown.
pub(crate) const MOST_SHOWN: usize = 20;
/// Keeps every offset within a [`Span`].
const MAX_SOURCE_BYTES: u64 = 2 << 30;

/// A text that diagnostics can point into.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
}

impl Source {
    /// A text that messages will call `name`. A byte-order mark is dropped, and lines that all end in CR get LF.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        Arc::new(Self { name: name.into(), text })
    }

    /// Reads a UTF-8 file.
    pub fn read(path: &Path) -> Result<Arc<Self>> {
        let file = File::open(path).on("read", path)?;
        let length = file.metadata().on("read", path)?.len();
        let mut text = String::new();
        // A pipe or a device tells no length.
        if length <= MAX_SOURCE_BYTES {
            text.reserve(length as usize + 1);
            file.take(MAX_SOURCE_BYTES + 1).read_to_string(&mut text).on("read", path)?;
        }
        if length.max(text.len() as u64) > MAX_SOURCE_BYTES {
            return Err(Error::new(format!("{} is over the limit of 2 GiB", path.display())));
        }
        Ok(Self::new(path.display().to_string(), text))
    }

    /// The file's name, as the user gave it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line that `span` starts on, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        1 + memchr::memchr_iter(b'\n', &self.text.as_bytes()[..span.range().start]).count()
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// The bytes covered.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// One reason for a refusal.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    message: String,
    place: Option<(Arc<Source>, Span)>,
    notes: Vec<String>,
}

impl Diagnostic {
    /// A diagnostic with no place.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, notes: Vec::new() }
    }

    /// Points it at a place.
    pub fn at(mut self, source: &Arc<Source>, span: impl Into<Span>) -> Self {
        self.place = Some((source.clone(), span.into()));
        self
    }

    /// Adds a line of background or advice.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// The cause, without place or notes.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        if let Some((source, span)) = &self.place {
            let (text, range) = (source.text(), span.range());
            let start = text.floor_char_boundary(range.start);
            let from = text[..start].rfind('\n').map_or(0, |i| i + 1);
            let to = text[start..].find(['\r', '\n']).map_or(text.len(), |i| start + i);
            let end = text.ceil_char_boundary(range.end.clamp(start, to));
            group = group.element(
                Snippet::source(&text[from..to])
                    .path(source.name())
                    .line_start(source.line(*span))
                    .annotation(AnnotationKind::Primary.span(start - from..end - from)),
            );
        }
        let group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(note)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// A refusal, with every cause that was found.
#[derive(Clone)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    /// A refusal with one cause and no place.
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    /// Fails if there is any diagnostic.
    pub fn check(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Result<()> {
        let mut found: Vec<_> = diagnostics.into_iter().collect();
        found.sort_by_key(|d| d.place.as_ref().map(|place| place.1));
        if found.is_empty() { Ok(()) } else { Err(Self(found)) }
    }

    /// The causes, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// Adds a note to every cause.
    pub fn note(self, note: &str) -> Self {
        Self(self.0.into_iter().map(|d| d.note(note)).collect())
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl From<askama::Error> for Error {
    fn from(error: askama::Error) -> Self {
        Self::new(format!("cannot render a template: {error}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<_> = self.0.iter().take(MOST_SHOWN).map(Diagnostic::to_string).collect();
        f.write_str(&shown.join("\n\n"))?;
        match self.0.len() - shown.len() {
            0 => Ok(()),
            hidden => write!(f, "\n\n... and at least {hidden} more"),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// What a reader of text gives. The error is boxed because results are many and errors are few.
pub(crate) type Parsed<T> = Result<T, Box<Fault>>;

/// A syntax error, in a text that its finder need not know the name of.
#[derive(Debug)]
pub(crate) struct Fault {
    pub at: Range<usize>,
    pub message: String,
}

impl Fault {
    pub fn within(self, source: &Arc<Source>) -> Diagnostic {
        Diagnostic::new(self.message).at(source, self.at)
    }
}

pub(crate) fn fault<T>(at: Range<usize>, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Fault { at, message: message.into() }))
}

/// Says which file an outside failure concerns.
pub(crate) trait OnPath<T> {
    fn on(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> OnPath<T> for Result<T, E> {
    fn on(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::new(format!("cannot {verb} {}: {error}", path.display())))
    }
}

/// The known names by their distance from one that is not known, nearest first.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Vec<(usize, &'a str)> {
    let name = &name[..name.floor_char_boundary(100)];
    let mut ranked: Vec<_> = known.map(|known| (strsim::osa_distance(known, name), known)).collect();
    ranked.sort_unstable();
    ranked
}

/// A user's name as it stands in a message: quoted, and on one line.
pub(crate) fn quoted(name: &str) -> String {
    format!("`{}`", printable(name))
}

/// A user's name on one line, with an escape for each character that XML or a terminal would not show.
pub(crate) fn printable(name: &str) -> String {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    name.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.into() }).collect()
}
