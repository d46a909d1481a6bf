//! The program as text again, with each call of a kernel reported to a recorder.

use std::fmt::Write;

use super::interface::{Carrier, Interface, Port};
use super::text::tokens::bare;
use super::text::types::skip_pointer_type;
use super::text::{Program, types::starts_type};

/// A function that stands in for a kernel, and calls it.
struct Wrapper<'a> {
    program: &'a Program<'a>,
    interface: &'a Interface<'a>,
    text: String,
    temporaries: u32,
}

impl<'a> Program<'a> {
    /// The program, in which a call of the n-th kernel also calls `handloom_record(address, bytes)`: with `(n, 0)`,
    /// for each input, and after the kernel for each array again and for the result.
    pub fn recording(&'a self, kernels: &'a [Interface<'a>]) -> String {
        let (source, mut text, mut copied) = (self.source.text(), String::new(), 0);
        let mut symbols: Vec<_> = kernels.iter().map(|kernel| kernel.symbol).collect();
        symbols.sort_by_key(|symbol| self.functions[symbol].name.start);
        for symbol in symbols {
            let name = &self.functions[symbol].name;
            text.extend([&source[copied..name.start], &inner(symbol)]);
            copied = name.end;
        }
        text.extend([&source[copied..], "\ndeclare void @handloom_record(i64, i64)\n"]);
        for (number, interface) in kernels.iter().enumerate() {
            text += &Wrapper { program: self, interface, text: String::new(), temporaries: 0 }.write(number);
        }
        text
    }
}

fn inner(symbol: &str) -> String {
    format!("@\"{}.recorded\"", bare(symbol))
}

impl Wrapper<'_> {
    fn write(mut self, number: usize) -> String {
        let (symbol, function) = (self.interface.symbol, &self.program.functions[self.interface.symbol]);
        let params = function.params.iter().map(|param| param.text.rest()).collect::<Vec<_>>().join(", ");
        let (before, result) = (
            &self.program.source.text()[function.head.at..function.name.start],
            function.result.rest().trim(),
        );
        self.text = format!("define {before}{symbol}({params}) {{\nrecord.entry:\n");
        self.record(&number.to_string(), 0);
        self.interface.inputs.iter().for_each(|port| self.port(port));
        let (named, returned) =
            if result == "void" { ("", "") } else { ("%record.result = ", " %record.result") };
        self.line(format_args!("{named}call {result} {}({params})", inner(symbol)));
        let arrays = self.interface.inputs.iter().filter(|port| port.words.is_some());
        arrays.chain(&self.interface.result).for_each(|port| self.port(port));
        self.line(format_args!("ret {result}{returned}\n}}"));
        self.text
    }

    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        writeln!(self.text, "  {line}").expect("a string has room");
    }

    fn record(&mut self, address: &str, bytes: u64) {
        self.line(format_args!("call void @handloom_record(i64 {address}, i64 {bytes})"));
    }

    fn define(&mut self, instruction: std::fmt::Arguments<'_>) -> String {
        self.temporaries += 1;
        let name = format!("%record.{}", self.temporaries);
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    /// The type of a pointer to `ty`, as this version of LLVM writes it.
    fn pointer(&self, ty: &str) -> String {
        if self.program.has_typed_pointers() { format!("{ty}*") } else { "ptr".into() }
    }

    /// Puts values side by side in memory, and returns their address with its type.
    fn spill(&mut self, values: &[(&str, &str)]) -> String {
        let ty = format!("{{ {} }}", values.iter().map(|value| value.0).collect::<Vec<_>>().join(", "));
        let slot = format!("{} {}", self.pointer(&ty), self.define(format_args!("alloca {ty}")));
        for (index, (part, value)) in values.iter().enumerate() {
            let field = self.define(format_args!("getelementptr {ty}, {slot}, i32 0, i32 {index}"));
            let pointer = self.pointer(part);
            self.line(format_args!("store {part} {value}, {pointer} {field}"));
        }
        slot
    }

    fn port(&mut self, port: &Port<'_>) {
        let function = &self.program.functions[self.interface.symbol];
        let address = match port.carrier.clone() {
            Carrier::Values(params) => self.spill(
                &function.params[params].iter().map(|param| (param.ty, param.name)).collect::<Vec<_>>(),
            ),
            Carrier::Returned => self.spill(&[(function.result.rest(), "%record.result")]),
            Carrier::Pointer(param) => {
                format!("{} {}", function.params[param].ty, function.params[param].name)
            }
            Carrier::Global(name) => {
                let mut text = self.program.globals[name];
                text.skip_words(starts_type);
                let start = text.at;
                skip_pointer_type(&mut text);
                format!("{} {name}", self.pointer(text.since(start)))
            }
        };
        let address = self.define(format_args!("ptrtoint {address} to i64"));
        self.record(&address, port.bytes());
    }
}

impl Port<'_> {
    /// Its size in the program's memory.
    pub fn bytes(&self) -> u64 {
        self.word.map_or(0, |word| word.1) * u64::from(self.words.unwrap_or(1))
    }
}
