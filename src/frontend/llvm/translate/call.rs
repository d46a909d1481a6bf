//! Calls: of the file's own functions, of LLVM's intrinsics, and of the few library functions that we know.

use super::{Leaves, Translator};
use crate::diagnostic::{Parsed, quoted};
use crate::frontend::cfg::Value;
use crate::frontend::llvm::memory::{Objects, Placeholder};
use crate::frontend::llvm::text::Tokens;
use crate::frontend::llvm::text::tokens::text_of;
use crate::frontend::llvm::text::types::POINTER;
use crate::ir::Scalar;

/// Intrinsics that only inform an optimiser.
const HINTS: &[&str] =
    &["dbg.", "lifetime.", "assume", "experimental.noalias.", "invariant.", "donothing", "prefetch"];

/// The functions of C's library that can be built.
const LIBRARY: &[&str] = &["memset", "memcpy", "memmove", "abs", "labs", "llabs"];
/// More of them, each of which also has an `f` form.
#[rustfmt::skip]
const MATH: &[&str] = &[
    "fabs", "sqrt", "fmin", "fmax", "copysign", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "lround", "lrint",
    "llround", "llrint",
];

impl<'a> Translator<'a, '_> {
    pub(super) fn call(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Leaves> {
        let start = *tokens;
        let result = self.value_type(tokens)?;
        tokens.skip_group();
        let symbol = tokens.token();
        let name = text_of(symbol);
        if symbol == "asm" {
            return start.refuse("inline assembly is not supported; write it in C");
        } else if !symbol.starts_with('@') {
            return start.refuse("function pointers are not supported; call each function by its name");
        } else if name
            .strip_prefix("llvm.")
            .is_some_and(|name| HINTS.iter().any(|hint| name.starts_with(hint)))
        {
            self.declare(*tokens);
            return Ok(Leaves::new());
        }
        let mut arguments = Vec::new();
        tokens.expect("(")?;
        while !tokens.eat(")") {
            let (before, argument) = (*tokens, self.typed(tokens)?.1);
            arguments.push(self.copy_if_by_value(before, tokens.at, argument)?);
            tokens.eat(",");
        }
        if self.program.functions.contains_key(symbol) {
            return self.inline(symbol, arguments);
        }
        let arguments: Vec<_> = arguments.into_iter().flatten().collect();
        let types: Vec<_> = result.leaves().into_iter().map(|leaf| leaf.1).collect();
        let stem = stem(&name);
        if let Some(stem) = stem
            && let Some(results) =
                self.bulk(stem, &arguments).or_else(|| self.emit.builtin(stem, &arguments, &types))
        {
            return Ok(results);
        }
        let stem = stem.unwrap_or(&name);
        start.refuse(match stem {
            "malloc" | "calloc" | "realloc" | "free" | "aligned_alloc" | "stacksave" => {
                "allocation is not supported; use an array of constant size".to_owned()
            }
            _ => format!(
                "{} is not a function that can be built; define it in this file, or call it from `main`",
                quoted(&if name.ends_with(".f32") { format!("{stem}f") } else { stem.to_owned() })
            ),
        })
    }

    /// A large structure is passed as the address of a copy that the call makes.
    fn copy_if_by_value(&mut self, mut text: Tokens<'a>, end: usize, argument: Leaves) -> Parsed<Leaves> {
        while text.at < end {
            if text.token() == "byval" && text.eat("(") && argument.len() == 1 {
                let ty = self.program.ty(&mut text)?;
                let length = self.emit.cfg.int(ty.size, Scalar::Int(64));
                let copy = self.allocate("argument", ty, crate::frontend::llvm::memory::Storage::Local);
                Objects::bulk(&mut self.emit, Placeholder::Copy, copy, argument[0], length);
                return Ok([copy].into_iter().collect());
            }
        }
        Ok(argument)
    }

    fn bulk(&mut self, name: &str, arguments: &[Value]) -> Option<Leaves> {
        let &[to, from, length, ..] = arguments else { return None };
        let bulk = match (name, [to, from, length].map(|value| self.emit.ty(value))) {
            ("memset", [POINTER, Scalar::Int(_), Scalar::Int(_)]) => Placeholder::Fill,
            ("memcpy", [POINTER, POINTER, Scalar::Int(_)]) => Placeholder::Copy,
            ("memmove", [POINTER, POINTER, Scalar::Int(_)]) => Placeholder::Move,
            _ => return None,
        };
        Objects::bulk(&mut self.emit, bulk, to, from, length);
        Some([to].into_iter().collect())
    }

    /// Gives a local the name and place that the debug data has for it. Clang's own names shift with every edit.
    pub(super) fn declare(&mut self, record: Tokens<'a>) {
        let address = record.all().find_map(|token| self.values.get(token)?.first().copied());
        let Some((address, node)) = address.zip(record.all().find(|token| token.starts_with('!'))) else {
            return;
        };
        if let Some((object, name)) =
            self.objects.local_at(self.emit.cfg, address).zip(self.program.variable(node))
        {
            object.label.name = name.into();
            object.label.location = self.places.at(self.program.position(node), record);
        }
    }
}

/// What is asked for: `sadd.sat` by `llvm.sadd.sat.i32`, and `sqrt` by `sqrtf`. Any other function is the user's own.
fn stem(name: &str) -> Option<&str> {
    let Some(mut stem) = name.strip_prefix("llvm.") else {
        let is_math = |known: &&&str| name.strip_suffix('f').unwrap_or(name) == **known;
        return LIBRARY.iter().find(|known| **known == name).or(MATH.iter().find(is_math)).copied();
    };
    while let Some((rest, _)) =
        stem.rsplit_once('.').filter(|parts| parts.1.contains(|c: char| c.is_ascii_digit()))
    {
        stem = rest;
    }
    Some(stem)
}
