//! Choosing a component for each external instance, and writing that choice into the IR.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::config::{self, Component, IoKind};
use super::{BINDING, CLOCK_AND_RESET, SOURCES, is_external, ports};
use crate::diagnostic::{Result, Source, quoted};
use crate::ir::contract::{Rule, ensure};
use crate::ir::{Attr, Attrs, Func, FuncId, Module, Op};
use crate::verilog::Pin;

const PARAMETERS: &str = "hw.parameters";

/// Binds each instance of an external function that these RTL configurations name. Others stay as they are.
/// Returns the files that were read.
pub fn bind_externals(module: &mut Module, configs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut components = Vec::new();
    for path in configs {
        components.extend(config::read(path)?);
    }
    let (mut bindings, mut files) = (Vec::new(), BTreeMap::<FuncId, BTreeSet<PathBuf>>::new());
    let mut sources = BTreeMap::<FuncId, Attrs>::new();
    for (op, callee) in module.ops().filter(|&op| is_external(op)).filter_map(|op| Some((op, op.callee()?))) {
        let refuse = |cause| op.error(cause);
        let Some(choice) = Choice::new(op, module.func(callee), &components).map_err(refuse)? else {
            continue;
        };
        bindings.push((op.id(), choice.binding(op).map_err(refuse)?));
        for path in choice.files(&components).map_err(refuse)? {
            if files.entry(callee).or_default().insert(path.clone()) {
                let text = Attr::String(Source::read(&path)?.text().replace("\r\n", "\n").into());
                let (sources, stem) = (sources.entry(callee).or_default(), stem(&path));
                if sources.get(&stem).is_some_and(|other| *other != text) {
                    return Err(refuse(format!("two different files are called {}", quoted(&stem))).into());
                }
                sources.set(&stem, text);
            }
        }
    }
    bindings.into_iter().for_each(|(op, binding)| module.attrs_mut(op).set(BINDING, binding));
    sources
        .into_iter()
        .for_each(|(func, texts)| module.func_mut(func).attrs.set(SOURCES, Attr::Dict(texts.into())));
    Ok(configs.iter().cloned().chain(files.into_values().flatten()).collect())
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn dictionary<'a>(entries: impl IntoIterator<Item = (&'a str, Attr)>) -> Attr {
    let mut attrs = Attrs::default();
    entries.into_iter().for_each(|(key, value)| attrs.set(key, value));
    Attr::Dict(attrs.into())
}

/// A component, with a value for each of its parameters.
struct Choice<'a> {
    component: &'a Component,
    values: Vec<Attr>,
}

impl<'a> Choice<'a> {
    /// The first component of the function's name whose parameters all have fitting values.
    fn new(op: Op<'_>, callee: &Func, components: &'a [Component]) -> Rule<Option<Self>> {
        let given = |name| {
            [op.attrs(), &callee.attrs].iter().find_map(|attrs| attrs.get(PARAMETERS)?.as_dict()?.get(name))
        };
        let mut unfit = BTreeSet::new();
        for component in
            components.iter().filter(|component| component.name.as_deref() == Some(callee.name()))
        {
            let mut values = Vec::new();
            for parameter in &component.parameters {
                match given(&parameter.name).map(|given| parameter.value(given)).transpose()?.flatten() {
                    Some(value) => values.push(value),
                    None => _ = unfit.insert(quoted(&parameter.name)),
                }
            }
            if values.len() == component.parameters.len() {
                return Ok(Some(Self { component, values }));
            }
        }
        let (name, names) = (quoted(callee.name()), Vec::from_iter(unfit).join(", "));
        ensure!(names.is_empty(), "no component for {name} fits: `{PARAMETERS}` has no fitting {names}");
        Ok(None)
    }

    /// Replaces each `$NAME` by the value of that parameter.
    fn substitute(&self, text: &str) -> Rule<String> {
        let mut pieces = text.split('$');
        let mut whole = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known = self.component.parameters.iter().map(|parameter| &parameter.name).zip(&self.values);
            let (name, value) = known
                .filter(|(name, _)| piece.starts_with(*name))
                .max_by_key(|(name, _)| name.len())
                .ok_or_else(|| {
                    format!("{} has a `$` that names none of the component's parameters", quoted(text))
                })?;
            let number =
                if let Attr::Number(bits, _) = value { bits.low().to_string() } else { String::new() };
            whole.extend([value.as_str().unwrap_or(&number), &piece[name.len()..]]);
        }
        Ok(whole)
    }

    fn file(&self) -> Rule<PathBuf> {
        let Component { generic, generator, hdl, folder, .. } = self.component;
        ensure!(
            generator.is_none(),
            "it needs a component with a `generator`, which is never run; give a `generic` file"
        );
        let generic = generic.as_deref().ok_or("it needs a component that has no `generic` file")?;
        let path = folder.join(self.substitute(generic)?);
        let is_verilog = path.extension().is_some_and(|extension| extension == "v" || extension == "sv")
            && hdl.as_deref().is_none_or(|hdl| hdl == "verilog");
        ensure!(is_verilog, "{} is not Verilog (.v or .sv); VHDL and SMV are not supported", quoted(generic));
        Ok(path)
    }

    /// Its file, and those of all that it depends on.
    fn files(&self, components: &[Component]) -> Rule<Vec<PathBuf>> {
        let (mut files, mut seen) = (vec![self.file()?], BTreeSet::new());
        let mut waiting = Vec::from_iter(&self.component.dependencies);
        while let Some(name) = waiting.pop() {
            if seen.insert(name) {
                let fits =
                    |component: &&Component| component.answers_to(name) && component.parameters.is_empty();
                let missing =
                    || format!("its dependency {} is no component without parameters", quoted(name));
                let component = components.iter().find(fits).ok_or_else(missing)?;
                files.push(Choice { component, values: Vec::new() }.file()?);
                waiting.extend(&component.dependencies);
            }
        }
        Ok(files)
    }

    fn binding(&self, op: Op<'_>) -> Rule<Attr> {
        let Component { arch_name, module_name, parameters, .. } = self.component;
        let module = match arch_name.as_ref().filter(|name| *name != "arch").or(module_name.as_ref()) {
            Some(name) => self.substitute(name)?,
            None => stem(&self.file()?),
        };
        let passed =
            parameters.iter().zip(&self.values).filter(|(parameter, _)| parameter.generic != Some(false));
        let parameters =
            dictionary(passed.map(|(parameter, value)| (parameter.name.as_str(), value.clone())));
        Ok(dictionary([
            ("module", Attr::String(module.into())),
            ("parameters", parameters),
            ("ports", self.ports(op)?),
        ]))
    }

    fn ports(&self, op: Op<'_>) -> Rule<Attr> {
        let mut theirs = BTreeMap::<String, Vec<(usize, String)>>::new();
        let mut connect = |port, place, pin| theirs.entry(port).or_default().push((place, pin));
        CLOCK_AND_RESET.into_iter().for_each(|pin| connect(self.component.rename(pin), 0, pin.into()));
        for (port, ty) in ports(op).into_iter().filter(|(_, ty)| ty.is_handshake()) {
            let name = self.component.rename(&port);
            let packed = name.rsplit_once('_').filter(|_| self.component.io_kind == IoKind::Hierarchical);
            let (base, place) =
                packed.and_then(|(base, place)| Some((base, place.parse().ok()?))).unwrap_or((&name, 0));
            for Pin { suffix, .. } in Pin::of(ty) {
                connect(format!("{base}{}", self.component.suffix(suffix)), place, format!("{port}{suffix}"));
            }
        }
        for (port, pins) in &mut theirs {
            pins.sort();
            let is_whole = pins.iter().map(|pin| pin.0).eq(0..pins.len());
            let names = pins.iter().map(|pin| quoted(&pin.1)).collect::<Vec<_>>().join(", ");
            ensure!(
                is_whole,
                "the port {} would get {names}, which are not numbered from 0; see `io-kind`",
                quoted(port)
            );
        }
        let list = |pins: &[(usize, String)]| {
            Attr::Array(pins.iter().map(|pin| Attr::String(pin.1.as_str().into())).collect())
        };
        Ok(dictionary(theirs.iter().map(|(port, pins)| (port.as_str(), list(pins)))))
    }
}
