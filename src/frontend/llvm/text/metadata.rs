//! What the metadata says: places in the C, names and types of variables, and unroll pragmas.

use std::sync::Arc;

use super::tokens::text_of;
use super::types::MAX_DEPTH;
use super::{Program, Tokens};
use crate::frontend::cfg::Unroll;
use crate::ir::Origin;

/// What the debug data says of the numbers in a scalar or an array.
#[derive(Clone, Copy, Default)]
pub struct Number {
    pub is_unsigned: bool,
    /// The bits of an enumeration, which depend on its values and attributes.
    pub enum_width: Option<u32>,
}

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

    /// The numbers of a function's result, and then of each parameter as C counts them.
    pub(in crate::frontend::llvm) fn signature(&self, head: Tokens<'a>) -> Vec<Number> {
        let types = || self.metadata.get(self.field(self.field(head.after("!dbg")?, "type")?, "types")?);
        let listed =
            types().into_iter().flat_map(|list| list.all().skip_while(|token| *token != "{").skip(1));
        listed.filter(|token| !matches!(*token, "," | "}")).map(|node| self.number(node)).collect()
    }

    /// The numbers of a global.
    pub(in crate::frontend::llvm) fn global_number(&self, text: Tokens<'a>) -> Number {
        let ty = || self.field(self.field(text.after("!dbg")?, "var")?, "type");
        ty().map(|node| self.number(node)).unwrap_or_default()
    }

    fn number(&self, node: &'a str) -> Number {
        let chain =
            std::iter::successors(Some(node), |node| self.field(node, "baseType")).take(MAX_DEPTH as usize);
        let encoding = chain.clone().find_map(|node| self.field(node, "encoding"));
        let enumeration =
            chain.clone().find(|node| self.field(node, "tag") == Some("DW_TAG_enumeration_type"));
        let width = enumeration.and_then(|node| self.field(node, "size")?.parse().ok());
        Number {
            is_unsigned: encoding.is_some_and(|encoding| encoding.starts_with("DW_ATE_unsigned")),
            enum_width: width.filter(|width| matches!(width, 8 | 16 | 32 | 64)),
        }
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
