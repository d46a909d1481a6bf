//! The identifier of every module, port, instance and wire of a design.

use std::borrow::Cow;

use cranelift_entity::{EntityRef, SecondaryMap};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use smol_str::{SmolStr, format_smolstr};

use super::Pin;
use super::ident::{self, identifier};
use crate::diagnostic::{Result, quoted};
use crate::ir::contract::Ports;
use crate::ir::{Def, FuncId, Module, Op, OpId, Type, ValueId};
use crate::netlist::{ChannelId, Netlist};

/// The Verilog names of one function. A port's wires are its name followed by each [`Pin`]'s suffix.
#[derive(Clone, Default)]
pub struct Interface {
    /// Its module.
    pub module: String,
    /// One for each argument.
    pub arguments: Vec<String>,
    /// One for each result.
    pub results: Vec<String>,
    /// Every wire of those ports, in lower case.
    taken: HashSet<String>,
}

impl Interface {
    /// Ports keep their names where they can. The others become `name_port`.
    fn new(module: &Module, func: FuncId, name: String) -> Self {
        let func = module.func(func);
        let arguments =
            func.arguments().iter().map(|argument| (argument.name.as_str(), module.ty(argument.value)));
        let ports: Vec<_> =
            arguments.chain(func.results.iter().map(|result| (result.name.as_str(), result.ty))).collect();
        // Verilator cannot build a top module that has a port of its own name.
        let mut taken: HashSet<String> = ["clk", "rst", &name].into_iter().map(String::from).collect();
        let mut claim = |name: &str, ty: Type| {
            let wires: Vec<_> = Pin::of(ty).iter().map(|pin| format!("{name}{}", pin.suffix)).collect();
            let is_free = wires.iter().all(|wire| ident::is_legal(wire) && !taken.contains(wire));
            is_free.then(|| taken.extend(wires)).map(|()| name.to_owned())
        };
        let kept: Vec<_> = ports.iter().map(|&(name, ty)| claim(name, ty)).collect();
        let mut rename = |position: usize, (name, ty): (&str, Type)| {
            let stem = format!("{}_port", ident::stem(name));
            claim(&stem, ty).or_else(|| (position..).find_map(|number| claim(&format!("{stem}{number}"), ty)))
        };
        let mut names: Vec<_> = kept
            .into_iter()
            .zip(ports)
            .enumerate()
            .filter_map(|(at, (kept, port))| kept.or_else(|| rename(at, port)))
            .collect();
        Self {
            module: name,
            results: names.split_off(func.arguments().len()),
            arguments: names,
            taken: taken.iter().map(|wire| wire.to_ascii_lowercase()).collect(),
        }
    }
}

/// The identifiers of one design.
pub struct Names<'m> {
    /// What every module but the top one starts with.
    pub(super) prefix: String,
    interfaces: SecondaryMap<FuncId, Interface>,
    module: &'m Module,
    /// The ops that cannot keep their names.
    mapped: HashMap<OpId, String>,
    wires: Vec<SmolStr>,
}

impl<'m> Names<'m> {
    /// Names the top function, and `funcs`, which include it.
    pub(super) fn new(module: &'m Module, top: FuncId, funcs: &[FuncId], ops: &[OpId]) -> Result<Self> {
        let top_name = module.func(top).name();
        // A trailing `_` would blur where the prefix ends.
        let top_module =
            identifier(top_name, !top_name.ends_with('_') && !matches!(top_name, "clk" | "rst")).into_owned();
        let prefix = format!("{top_module}__");
        let mut interfaces = SecondaryMap::new();
        for &func in funcs {
            // Modules are files, and some file systems do not tell upper case from lower.
            let name = module.func(func).name();
            let inner = || format!("{prefix}func_{}", identifier(name, !name.contains(char::is_uppercase)));
            interfaces[func] =
                Interface::new(module, func, if func == top { top_module.clone() } else { inner() });
        }
        let mapped = mapped_instances(module, ops, &interfaces)?;
        let mut names = Self { prefix, interfaces, module, mapped, wires: Vec::new() };
        let values = (0..module.value_count()).into_par_iter().with_min_len(4096).map(ValueId::new);
        names.wires = values.map_init(|| None, |last, value| names.name_wire(value, last)).collect();
        Ok(names)
    }

    /// `last` keeps one op's ports from each of its results to the next, since listing them may take long.
    fn name_wire(&self, value: ValueId, last: &mut Option<(OpId, Ports<'m>)>) -> SmolStr {
        let (op, position) = match self.module.def(value) {
            Def::Argument(func, position) => {
                return self.interfaces[func]
                    .arguments
                    .get(position as usize)
                    .map(Into::into)
                    .unwrap_or_default();
            }
            Def::Result(op, position) => (self.module.op(op), position),
        };
        if op.is_erased() {
            return SmolStr::default();
        } else if op.callee().is_some() {
            // A function's ports may have any names.
            return format_smolstr!("{}__out{position}", self.instance(op.id()));
        }
        last.take_if(|(other, _)| *other != op.id());
        let port = last.get_or_insert_with(|| (op.id(), op.ports())).1.results.get(position as usize);
        let mut digits = itoa::Buffer::new();
        let [joint, number] = port.number.map_or(["", ""], |number| ["_", digits.format(number)]);
        [self.instance(op.id()), "__", port.port.name, joint, number].into_iter().collect()
    }

    /// A function's module and ports.
    pub fn interface(&self, func: FuncId) -> &Interface {
        &self.interfaces[func]
    }

    /// An op's instance.
    pub fn instance(&self, op: OpId) -> &str {
        self.mapped.get(&op).map_or_else(|| self.module.op(op).label(), String::as_str)
    }

    /// What a value's wires start with.
    pub fn wire(&self, value: ValueId) -> &str {
        &self.wires[value.index()]
    }

    /// What a channel's wires start with, seen from the top module: `stage1.fork0__outs_1`.
    pub fn path(&self, netlist: &Netlist<'_>, channel: ChannelId) -> String {
        let instances = netlist.instances(netlist.scope_of_channel(channel));
        let steps = instances.iter().map(|&instance| self.instance(instance));
        steps.chain([self.wire(netlist.graph()[channel].value)]).collect::<Vec<_>>().join(".")
    }
}

/// The identifier of each op that cannot keep its name.
fn mapped_instances(
    module: &Module,
    ops: &[OpId],
    interfaces: &SecondaryMap<FuncId, Interface>,
) -> Result<HashMap<OpId, String>> {
    let is_free = case_blind_freedom(module, ops, interfaces);
    let ops = ops.par_iter().with_min_len(4096).map(|&op| module.op(op));
    let renamed = |op: Op<'_>| {
        if let Cow::Owned(mapped) = identifier(op.label(), is_free(op)) {
            Some((op.id(), mapped))
        } else {
            None
        }
    };
    let mapped: Vec<_> = ops.filter_map(renamed).collect();
    let mut owners = HashMap::default();
    for (op, instance) in &mapped {
        if let Some(other) = owners.insert(instance, module.op(*op).label()) {
            let cause = format!("its Verilog identifier is also that of {}; rename one", quoted(other));
            return Err(module.op(*op).error(cause).into());
        }
    }
    Ok(mapped.into_iter().collect())
}

/// Whether an op may keep its name. Tools and file systems confuse names that differ only in case, so a name gives way
/// to a port that it is like, and a name with capitals to any op that it is like.
fn case_blind_freedom<'a>(
    module: &'a Module,
    ops: &[OpId],
    interfaces: &'a SecondaryMap<FuncId, Interface>,
) -> impl Fn(Op<'_>) -> bool + use<'a> {
    let folded =
        |name: &str| name.bytes().any(|byte| byte.is_ascii_uppercase()).then(|| name.to_ascii_lowercase());
    let mut spellings = HashMap::<_, u32>::default();
    for name in ops.iter().filter_map(|&op| folded(module.op(op).label())) {
        *spellings.entry(name).or_default() += 1;
    }
    move |op| {
        let is_port = |name: &str| interfaces[op.func()].taken.contains(name);
        match folded(op.label()) {
            Some(name) => spellings[&name] == 1 && module.op_named(&name).is_none() && !is_port(&name),
            None => !is_port(op.label()),
        }
    }
}
