//! Reading a file: aliases, the module and its functions.

use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};

use super::body::{BYTES_PER_OP, Body, Reader};
use super::cursor::Cursor;
use super::op::ValueRef;
use super::{ARGUMENT_NAMES_KEY, RESULT_NAMES_KEY, VISIBILITY_KEY};
use crate::diagnostic::{Error, Parsed, Result, Source, fault};
use crate::ir::{self, Attr, Attrs, FuncId, FuncResult, Location, Module, Registry, Type};

/// Reads and verifies Handshake MLIR.
pub fn parse(source: &Arc<Source>, registry: &Arc<Registry>) -> Result<Module> {
    let mut module = Module::with_capacity(registry.clone(), source.text().len() / BYTES_PER_OP);
    module.source = Some(source.clone());
    let mut reader =
        Reader { cursor: Cursor::new(source.text()), source, registry, module, errors: Vec::new() };
    if let Err(fault) = reader.file() {
        // The end of a file that was cut short is reported once.
        if reader.errors.is_empty() || !reader.cursor.is_done() {
            reader.errors.push(fault.within(source));
        }
    }
    Error::check(reader.errors)?;
    ir::verify(&reader.module)?;
    Ok(reader.module)
}

impl<'a> Reader<'a> {
    fn file(&mut self) -> Parsed<()> {
        while !self.cursor.is_done() {
            if matches!(self.cursor.peek(), b'#' | b'!') {
                self.cursor.alias_head()?;
                self.cursor.attr()?;
            } else if self.cursor.eat("module") || self.cursor.eat("builtin.module") {
                let name = if self.cursor.peek() == b'@' { Some(self.cursor.symbol()?) } else { None };
                self.module.attrs = self.keyed_attrs()?;
                name.into_iter()
                    .for_each(|name| self.module.attrs.set("sym_name", Attr::String(name.into())));
                self.cursor.expect("{")?;
                self.functions()?;
                self.cursor.location(0)?;
            } else if self.cursor.eat("\"builtin.module\"") {
                self.cursor.expect_text("()({")?;
                self.functions()?;
                self.cursor.expect(")")?;
                self.module.attrs = self.cursor.attrs()?;
                self.generic_tail(0)?;
            } else {
                self.function()?;
            }
        }
        Ok(())
    }

    fn functions(&mut self) -> Parsed<()> {
        while !self.cursor.eat("}") {
            self.function()?;
        }
        Ok(())
    }

    fn keyed_attrs(&mut self) -> Parsed<Attrs> {
        if self.cursor.eat("attributes") { self.cursor.attrs() } else { Ok(Attrs::default()) }
    }

    fn generic_tail(&mut self, start: usize) -> Parsed<Location> {
        self.cursor.expect(":")?;
        self.cursor.signature()?;
        self.cursor.location(start)
    }

    fn function(&mut self) -> Parsed<()> {
        let start = self.cursor.position();
        if self.cursor.eat("\"handshake.func\"") {
            return self.generic_function(start);
        } else if !self.cursor.eat("handshake.func") {
            return self.cursor.expected("`handshake.func`");
        }
        let visibility = ["private", "public", "nested"].into_iter().find(|word| self.cursor.eat(word));
        let name = self.cursor.symbol()?;
        let func = self.add_func(&name, start)?;
        let mut body = Body::new(self.cursor.rest());
        self.arguments(func, &mut body)?;
        let results = if self.cursor.eat("->") { self.cursor.result_types()? } else { Vec::new() };
        let mut attrs = self.keyed_attrs()?;
        visibility.into_iter().for_each(|word| attrs.set(VISIBILITY_KEY, Attr::String(word.into())));
        self.finish_signature(func, results, attrs, start)?;
        if self.cursor.eat("{") {
            self.body(func, body)?;
        }
        self.module.func_mut(func).location.origin = self.cursor.location(start)?.origin;
        Ok(())
    }

    /// The name and type follow the region, so the region is skipped and read second.
    fn generic_function(&mut self, start: usize) -> Parsed<()> {
        let (mut name, mut signature) = (None, None);
        let mut dictionary = |cursor: &mut Cursor<'a>| {
            cursor.attrs_but(|cursor, key| {
                match key {
                    "sym_name" => name = Some(cursor.string()?),
                    "function_type" => signature = Some(cursor.signature()?),
                    _ => return Ok(false),
                }
                Ok(true)
            })
        };
        self.cursor.expect_text("()")?;
        let mut attrs = Attrs::default();
        if self.cursor.eat("<") {
            attrs = dictionary(&mut self.cursor)?;
            self.cursor.expect(">")?;
        }
        let region = self.cursor.position();
        self.cursor.skip_group(|_| Ok(false))?;
        dictionary(&mut self.cursor)?.iter().for_each(|(key, value)| attrs.set(key, value.clone()));
        let origin = self.generic_tail(start)?.origin;
        let end = self.cursor.position();
        let (Some(name), Some((inputs, results))) = (name, signature) else {
            return fault(start..region, "a function needs `sym_name` and `function_type`");
        };
        self.cursor.seek(region);
        let func = self.add_func(&name, start)?;
        self.module.func_mut(func).location.origin = origin;
        self.cursor.expect_text("({")?;
        let (mut body, is_external) = (Body::new(self.cursor.rest()), self.cursor.peek() == b'}');
        if self.cursor.peek() == b'^' {
            self.cursor.sigil_name(b'^', "a label")?;
            if self.cursor.peek() == b'(' {
                self.arguments(func, &mut body)?;
            }
            self.cursor.expect(":")?;
        } else if is_external {
            for (position, &ty) in inputs.iter().enumerate() {
                self.module.add_argument(func, format_smolstr!("in{position}"), ty);
            }
        }
        if !self
            .module
            .func(func)
            .arguments()
            .iter()
            .map(|argument| self.module.ty(argument.value))
            .eq(inputs)
        {
            return fault(self.cursor.since(region), "these arguments are not those of `function_type`");
        }
        self.finish_signature(func, results, attrs, start)?;
        if !is_external {
            self.body(func, body)?;
        }
        self.cursor.seek(end);
        Ok(())
    }

    fn add_func(&mut self, name: &str, start: usize) -> Parsed<FuncId> {
        let at = self.cursor.since(start);
        let location = Location { span: Some(at.clone().into()), origin: None };
        self.module.add_func(name, location).or_else(|duplicate| fault(at, duplicate.message()))
    }

    fn arguments(&mut self, func: FuncId, body: &mut Body) -> Parsed<()> {
        let module = &mut self.module;
        self.cursor.expect("(")?;
        self.cursor.list(")", |cursor| {
            if cursor.eat("...") {
                return Ok(());
            }
            let start = cursor.position();
            let name =
                if cursor.peek() == b'%' { Some(cursor.sigil_name(b'%', "an argument")?) } else { None };
            if name.is_some() {
                cursor.expect(":")?;
            }
            let port = name.map_or_else(
                || format_smolstr!("in{}", module.func(func).arguments().len()),
                |name| name[1..].into(),
            );
            let argument = module.add_argument(func, port, cursor.ty()?);
            argument.attrs = cursor.attrs()?;
            argument.location = cursor.location(start)?;
            name.map_or(Ok(()), |name| {
                body.define(ValueRef { name, index: 0, at: start as u32 }, argument.value, 1)
            })
        })
    }

    fn finish_signature(
        &mut self,
        func: FuncId,
        results: Vec<Type>,
        mut attrs: Attrs,
        start: usize,
    ) -> Parsed<()> {
        let mut names = |key: &str, count: usize| -> Parsed<Vec<SmolStr>> {
            let Some(names) = attrs.remove(key) else { return Ok(Vec::new()) };
            let names: Option<Vec<_>> = names
                .as_array()
                .and_then(|names| names.iter().map(|name| name.as_str().map(Into::into)).collect());
            names.filter(|names| names.len() == count).map_or_else(
                || fault(self.cursor.since(start), format!("`{key}` must list {count} strings")),
                Ok,
            )
        };
        let argument_names = names(ARGUMENT_NAMES_KEY, self.module.func(func).arguments().len())?;
        let mut result_names = names(RESULT_NAMES_KEY, results.len())?.into_iter();
        for (position, name) in argument_names.into_iter().enumerate() {
            self.module.argument_mut(func, position).name = name;
        }
        let named = |(position, ty)| FuncResult {
            name: result_names.next().unwrap_or_else(|| format_smolstr!("out{position}")),
            ty,
        };
        let func = self.module.func_mut(func);
        func.results = results.into_iter().enumerate().map(named).collect();
        func.attrs = attrs;
        Ok(())
    }
}
