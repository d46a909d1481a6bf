//! Printing a module. Values are called after the ops that make them.

use std::io;

use super::cursor::is_word;
use super::print_attr::Text;
use super::{ARGUMENT_NAMES_KEY, BLOCK_KEY, NAME_KEY, RESULT_NAMES_KEY, VISIBILITY_KEY};
use crate::ir::contract::{Form, Piece, Side, Slice};
use crate::ir::{Attr, Def, FuncId, Module, Op, OpId, Type, ValueId};
use crate::parallel;

/// A valid module as text.
pub fn print(module: &Module) -> String {
    let mut bytes = Vec::new();
    write(module, &mut bytes).expect("a vector takes any bytes");
    String::from_utf8(bytes).expect("only text was written")
}

/// Writes a valid module as text. Parsing and writing that again gives the same bytes.
pub fn write(module: &Module, out: &mut dyn io::Write) -> io::Result<()> {
    let mut lines = vec![Line::Module];
    for func in module.funcs() {
        lines.push(Line::Signature(func));
        lines.extend(module.ops_in_order(func).map(Line::Op));
        lines.push(Line::Close(func));
    }
    let mut numbers = cranelift_entity::SecondaryMap::new();
    for (number, line) in (0..).zip(&lines) {
        if let Line::Op(op) = *line {
            numbers[op] = number;
        }
    }
    let printer = Printer { module, number: &|op| numbers[op] };
    parallel::write_all(out, &lines, |line, text| printer.line(*line, &mut Text(text)))?;
    out.write_all(b"}\n")
}

/// One valid op as a line of text.
pub fn print_op(op: Op<'_>) -> String {
    let mut text = String::new();
    Printer { module: op.module(), number: &OpId::as_u32 }.op(op, &mut Text(&mut text));
    text
}

#[derive(Clone, Copy)]
enum Line {
    Module,
    Signature(FuncId),
    Op(OpId),
    Close(FuncId),
}

struct Printer<'a> {
    module: &'a Module,
    /// Stands for the name of an op whose own cannot follow a `%`.
    number: &'a (dyn Fn(OpId) -> u32 + Sync),
}

impl Printer<'_> {
    fn line(&self, line: Line, text: &mut Text<'_>) {
        match line {
            Line::Module => {
                text.put("module").dictionary(" attributes ", self.module.attrs.iter()).put(" {\n");
            }
            Line::Signature(func) => self.signature(func, text),
            Line::Op(op) => {
                self.op(self.module.op(op), text.put("    "));
                text.put("\n");
            }
            Line::Close(func) => {
                let func = self.module.func(func);
                text.put(if func.is_external() { "" } else { "  }" }).location(&func.location).put("\n");
            }
        }
    }

    fn signature(&self, id: FuncId, text: &mut Text<'_>) {
        let func = self.module.func(id);
        let mut attrs = func.attrs.clone();
        attrs.set(
            ARGUMENT_NAMES_KEY,
            Attr::Array(func.arguments().iter().map(|a| Attr::String(a.name.clone())).collect()),
        );
        attrs.set(
            RESULT_NAMES_KEY,
            Attr::Array(func.results.iter().map(|r| Attr::String(r.name.clone())).collect()),
        );
        text.put("  handshake.func ");
        if let Some(word @ ("private" | "public" | "nested")) =
            func.attrs.get(VISIBILITY_KEY).and_then(Attr::as_str)
        {
            text.put(word).put(" ");
            attrs.remove(VISIBILITY_KEY);
        }
        text.put("@").name(func.name()).put("(");
        for argument in func.arguments() {
            self.value(argument.value, text);
            text.put(": ").full_type(self.module.ty(argument.value));
            text.dictionary(" ", argument.attrs.iter()).location(&argument.location).put(", ");
        }
        text.put("...)");
        if !func.results.is_empty() {
            text.result_types(func.results.iter().map(|result| result.ty));
        }
        text.dictionary(" attributes ", attrs.iter()).put(if func.is_external() { "" } else { " {\n" });
    }

    fn results_name(&self, op: Op<'_>, text: &mut Text<'_>) {
        match op.name().filter(|name| is_word(name) && !name.starts_with("arg")) {
            Some(name) => text.put("%").put(name),
            None => text.put("%").number((self.number)(op.id())),
        };
    }

    fn value(&self, value: ValueId, text: &mut Text<'_>) {
        match self.module.def(value) {
            Def::Argument(_, position) => _ = text.put("%arg").number(position),
            Def::Result(op, position) => {
                self.results_name(self.module.op(op), text);
                if self.module.op(op).results().len() > 1 {
                    text.put("#").number(position);
                }
            }
        }
    }

    fn op(&self, op: Op<'_>, text: &mut Text<'_>) {
        if op.results().len() > 0 {
            self.results_name(op, text);
            if op.results().len() > 1 {
                text.put(":").number(op.results().len());
            }
            text.put(" = ");
        }
        let kind = op.kind();
        match kind.forms.get((kind.form)(op)) {
            Some(form) => {
                let spaced = !matches!(form.0.first(), None | Some(Piece::Attrs));
                text.put(kind.short_name()).put(if spaced { " " } else { "" });
                form.0.iter().for_each(|piece| self.piece(op, form, piece, text));
            }
            None => {
                let (operands, results) = (Slice::all(Side::Operand), Slice::all(Side::Result));
                let pieces = [
                    Piece::Text("("),
                    Piece::Operands(operands),
                    Piece::Text(")"),
                    Piece::Attrs,
                    Piece::Text(" : "),
                    Piece::Signature(operands, results),
                ];
                text.string(kind.name);
                pieces.iter().for_each(|piece| self.piece(op, &Form(Vec::new()), piece, text));
            }
        }
        text.location(op.location());
    }

    /// The dictionary, with the block and the name in their sorted places.
    fn attrs(op: Op<'_>, form: &Form, text: &mut Text<'_>) {
        let mut separator = " {";
        let mut separator = || std::mem::replace(&mut separator, ", ");
        let (mut block, mut name) = (op.block(), op.name());
        for entry in op.attrs().iter().filter(|(key, _)| !form.spells(key)).map(Some).chain([None]) {
            let follows = |own: &str| entry.is_none_or(|(key, _)| key > own);
            if let Some(block) = block.take_if(|_| follows(BLOCK_KEY)) {
                text.put(separator()).put(BLOCK_KEY).put(" = ").number(block).put(" : ui32");
            }
            if let Some(name) = name.take_if(|_| follows(NAME_KEY)) {
                text.put(separator()).put(NAME_KEY).put(" = ").string(name);
            }
            entry.into_iter().for_each(|entry| text.put(separator()).entry(entry));
        }
        text.put(if separator() == ", " { "}" } else { "" });
    }

    fn piece(&self, op: Op<'_>, form: &Form, piece: &Piece, text: &mut Text<'_>) {
        match *piece {
            Piece::Text(fixed) => _ = text.put(fixed),
            Piece::Operands(slice) => {
                text.list(&op.operands()[slice.within(op.operands().len())], |text, &value| {
                    self.value(value, text)
                });
            }
            Piece::Attrs => Self::attrs(op, form, text),
            Piece::Type { ref of, full } => {
                let ty = of.iter().find_map(|&slice| types(op, slice).next());
                text.list(ty, if full { Text::full_type } else { Text::short_type });
            }
            Piece::Types(slice) => _ = text.list(types(op, slice), Text::short_type),
            Piece::Signature(operands, results) => {
                text.put("(")
                    .list(types(op, operands), Text::full_type)
                    .put(")")
                    .result_types(types(op, results));
            }
            Piece::Size => _ = text.number(op.results().len()),
            Piece::Int(key) => _ = text.number(op.count(key).unwrap_or_default()),
            Piece::Keyword(key) => {
                text.put(
                    op.count(key).and_then(|code| op.kind().keywords.get(code as usize)).unwrap_or(&"?"),
                );
            }
            Piece::Symbol(key) => _ = text.list(op.attr(key), Text::attr),
        }
    }
}

fn types(op: Op<'_>, slice: Slice) -> impl ExactSizeIterator<Item = Type> {
    let is_operand = slice.side == Side::Operand;
    let positions = slice.within(if is_operand { op.operands().len() } else { op.results().len() });
    positions
        .map(move |position| if is_operand { op.operand_type(position) } else { op.result_type(position) })
}
