//! What the metadata says: places in the C, names of variables, and unroll pragmas.

use std::sync::Arc;

use super::tokens::text_of;
use super::{Program, Tokens};
use crate::frontend::cfg::Unroll;
use crate::ir::Origin;

impl<'a> Program<'a> {
    fn field(&self, node: &str, key: &str) -> Option<&'a str> {
        self.metadata.get(node)?.after(key)
    }

    /// The position that a statement's `!dbg` gives.
    pub(in crate::frontend::llvm) fn origin(&self, statement: Tokens<'a>) -> Option<Origin> {
        self.position(statement.after("!dbg")?)
    }

    /// The position of a location, a function or a variable.
    pub(in crate::frontend::llvm) fn position(&self, node: &'a str) -> Option<Origin> {
        let node = self.field(node, "var").unwrap_or(node);
        let number = |key| self.field(node, key)?.parse().ok();
        let file = self.field(node, "file").or_else(|| self.field(self.field(node, "scope")?, "file"))?;
        let name = self.field(file, "filename")?;
        let file: Arc<str> =
            self.files.borrow_mut().entry(name).or_insert_with(|| text_of(name).into()).clone();
        Some(Origin {
            file,
            line: number("line").filter(|&line| line > 0)?,
            column: number("column").unwrap_or(0),
        })
    }

    /// The name of a variable.
    pub(in crate::frontend::llvm) fn variable(&self, node: &str) -> Option<String> {
        self.field(node, "name").map(text_of)
    }

    /// What a branch's `!llvm.loop` asks for.
    pub(in crate::frontend::llvm) fn unroll(&self, branch: Tokens<'a>) -> Option<Unroll> {
        let mut hints =
            self.metadata.get(branch.after("!llvm.loop")?)?.all().filter_map(|node| self.metadata.get(node));
        hints.find_map(|hint| {
            hint.all().find_map(|token| match token {
                "!\"llvm.loop.unroll.full\"" | "!\"llvm.loop.unroll.enable\"" => Some(Unroll::Wholly),
                "!\"llvm.loop.unroll.count\"" => {
                    hint.after("i32")?.parse().ok().filter(|&n| n > 1).map(Unroll::By)
                }
                _ => None,
            })
        })
    }
}
