//! An index of a file of LLVM IR. A statement is read only when the kernel needs it, so `main` may hold anything.

pub mod constants;
mod metadata;
pub mod tokens;
pub mod types;

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
pub use tokens::Tokens;
pub use types::Ty;
use types::{skip_pointer_type, starts_type};

use super::Original;
use crate::diagnostic::{Parsed, Result, Source};

/// The functions, globals and metadata of one file.
pub struct Program<'a> {
    pub(super) source: &'a Arc<Source>,
    pub(super) lengths: &'a [(String, u32)],
    pub(super) c: Option<&'a dyn Original>,
    /// By name with its `@`, as are the globals.
    pub(super) functions: IndexMap<&'a str, Function<'a>>,
    /// What follows each global's `=`.
    pub(super) globals: HashMap<&'a str, Tokens<'a>>,
    types: HashMap<&'a str, (Tokens<'a>, OnceCell<Ty>)>,
    metadata: HashMap<&'a str, Tokens<'a>>,
    files: RefCell<HashMap<&'a str, Arc<str>>>,
    /// The alignment of the widest integers.
    max_align: u64,
}

pub struct Function<'a> {
    /// From after `define` to the `{`.
    pub head: Tokens<'a>,
    /// The text of its result's type.
    pub result: Tokens<'a>,
    /// Where its name is.
    pub name: Range<usize>,
    pub params: Vec<Param<'a>>,
    pub blocks: Vec<Block<'a>>,
    /// The functions and globals that it names.
    pub mentions: IndexSet<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Param<'a> {
    pub name: &'a str,
    /// The text of its type.
    pub ty: &'a str,
    /// Its type, attributes and name.
    pub text: Tokens<'a>,
}

pub struct Block<'a> {
    /// Without a sigil. Empty for an entry block that has only a number.
    pub label: &'a str,
    pub statements: Vec<Tokens<'a>>,
}

/// Each line, except that a `switch` goes on to its `]`.
fn statements(text: &str) -> impl Iterator<Item = Tokens<'_>> {
    let mut at = 0;
    let lines = std::iter::from_fn(move || {
        let end_of = |from: usize, byte| {
            memchr::memchr(byte, &text.as_bytes()[from..]).map_or(text.len(), |n| from + n)
        };
        let mut end = end_of(at.min(text.len()), b'\n');
        if text.get(at..end)?.trim_ascii_start().starts_with("switch ") {
            end = end_of(end_of(at, b']'), b'\n');
        }
        Some(Tokens::new(text, std::mem::replace(&mut at, end + 1)..end))
    });
    lines.filter(|line| !line.peek().is_empty())
}

impl<'a> Program<'a> {
    /// Indexes a file. `lengths` gives the number of words behind pointer parameters.
    pub fn new(
        source: &'a Arc<Source>,
        lengths: &'a [(String, u32)],
        c: Option<&'a dyn Original>,
    ) -> Result<Self> {
        let (functions, globals, types, metadata, files) = Default::default();
        let mut program =
            Self { source, lengths, c, functions, globals, types, metadata, files, max_align: 8 };
        program.index().map_err(|fault| fault.within(source))?;
        Ok(program)
    }

    fn index(&mut self) -> Parsed<()> {
        let mut lines = statements(self.source.text());
        while let Some(mut line) = lines.next() {
            let start = line;
            match line.token() {
                "define" => self.function(line, &mut lines)?,
                "target" if line.eat("datalayout") => {
                    let parts: Vec<_> = line.rest().split(['"', '-']).collect();
                    if parts
                        .iter()
                        .any(|part| *part == "E" || part.starts_with("p:") && !part.starts_with("p:64"))
                    {
                        return start.refuse("only IR for a 64-bit little-endian target is supported");
                    }
                    self.max_align = if parts.contains(&"i128:128") { 16 } else { 8 };
                }
                "target" | "declare" | "attributes" | "source_filename" | "module" => {}
                name if line.eat("=") => match name.as_bytes()[0] {
                    b'@' => _ = self.globals.insert(name, line),
                    b'!' => _ = self.metadata.insert(name, line),
                    b'%' if line.eat("type") => _ = self.types.insert(name, (line, OnceCell::new())),
                    _ => {}
                },
                _ => return start.expected("a definition"),
            }
        }
        Ok(())
    }

    fn function(&mut self, head: Tokens<'a>, lines: &mut impl Iterator<Item = Tokens<'a>>) -> Parsed<()> {
        let (text, mut line) = (self.source.text(), head);
        line.skip_words(starts_type);
        let start = line.at;
        skip_pointer_type(&mut line);
        let (result, at) = (Tokens::new(text, start..line.at), line.at);
        if !line.peek().starts_with('@') {
            return line.expected("a function's name");
        }
        let name = line.token();
        let params = self.params(&mut line)?;
        let (mut blocks, mut mentions) = (Vec::<Block<'a>>::new(), IndexSet::new());
        loop {
            let Some(statement) = lines.next() else { return head.refuse("this function is never closed") };
            let mut ahead = statement;
            match (ahead.token(), blocks.last_mut()) {
                ("}", _) => break,
                (label, _) if ahead.eat(":") => {
                    blocks.push(Block { label: tokens::bare(label), statements: Vec::new() })
                }
                (_, Some(block)) => block.statements.push(statement),
                (_, None) => blocks.push(Block { label: "", statements: vec![statement] }),
            }
            if statement.rest().contains('@') {
                mentions.extend(statement.all().filter(|token| token.starts_with('@')));
            }
        }
        if blocks.is_empty() || blocks.iter().any(|block| block.statements.is_empty()) {
            return head.refuse("this function has an empty block");
        }
        self.functions
            .insert(name, Function { head, result, name: at..at + name.len(), params, blocks, mentions });
        Ok(())
    }

    fn params(&self, line: &mut Tokens<'a>) -> Parsed<Vec<Param<'a>>> {
        let mut params = Vec::new();
        line.expect("(")?;
        while !line.eat(")") {
            let start = line.at;
            if line.eat("...") {
                continue;
            }
            skip_pointer_type(line);
            let ty = line.since(start);
            line.skip_words(|_| false);
            if !line.peek().starts_with('%') {
                return line.expected("a parameter's name");
            }
            params.push(Param {
                name: line.token(),
                ty,
                text: Tokens::new(self.source.text(), start..line.at),
            });
            line.eat(",");
        }
        Ok(params)
    }

    /// These functions and all that they name, without passing through `except`.
    pub(super) fn reached(&self, from: impl IntoIterator<Item = &'a str>, except: &str) -> HashSet<&'a str> {
        let (mut reached, mut waiting): (HashSet<_>, Vec<_>) =
            (HashSet::default(), from.into_iter().collect());
        while let Some(name) = waiting.pop() {
            if name != except && reached.insert(name) {
                waiting.extend(self.functions.get(name).into_iter().flat_map(|function| &function.mentions));
                waiting.extend(self.held_by(name));
            }
        }
        reached
    }

    /// The functions and globals whose addresses a global starts with, or that it is an alias of.
    pub(super) fn held_by(&self, global: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let text = self.globals.get(global).copied().filter(|text| text.rest().contains('@'));
        text.into_iter().flat_map(Tokens::all).filter(|token| token.starts_with('@'))
    }
}
