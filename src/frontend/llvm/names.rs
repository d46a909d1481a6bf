//! Names from the source: `<loops>_loop_<variable>_<op>`. They count only within a loop, so that an edit in one
//! loop leaves the others' alone.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
use smol_str::{SmolStr, format_smolstr};

use crate::frontend::cfg::{BlockId, Cfg, Dominators, Exit, Kind, LoopId, Loops, Value};

/// How many values are searched for the variable that a loop tests.
const MAX_SEARCH: usize = 16;
/// Inside a loop with a longer name than this, names start afresh, so that they do not grow with the depth.
const MAX_PATH: usize = 48;

/// Tells equal names apart by their order: `i`, `i2`, `i3`.
#[derive(Default)]
struct Ordinals(HashMap<SmolStr, u32>);

impl Ordinals {
    fn next(&mut self, name: SmolStr) -> SmolStr {
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { name } else { format_smolstr!("{name}{count}") }
    }
}

pub(super) fn assign(cfg: &mut Cfg) {
    let dominators = Dominators::new(cfg);
    let loops = Loops::new(&dominators);
    let (mut paths, mut taken) = (SecondaryMap::<LoopId, SmolStr>::new(), Ordinals::default());
    for &block in &dominators.order {
        let within = loops.innermost(block);
        let heads = within.filter(|&id| loops[id].header == block);
        if let Some(id) = heads {
            let named = loops[id].parent.filter(|&outer| paths[outer].len() < MAX_PATH);
            let outer = named.map(|outer| format!("{}_", paths[outer])).unwrap_or_default();
            paths[id] = taken.next(format_smolstr!("{outer}{}", counter(cfg, &loops, id)));
        }
        let scope = within.map(|id| format!("{}_loop_", paths[id])).unwrap_or_default();
        cfg[block].label.name = match heads {
            Some(_) => scope.trim_end_matches('_').into(),
            None => taken.next(format_smolstr!("{scope}{}", cfg[block].label.name)),
        };
        name_values(cfg, block, &scope);
    }
}

/// The variable that a loop's tests read, or else its first.
fn counter(cfg: &Cfg, loops: &Loops, id: LoopId) -> SmolStr {
    let params = &cfg[loops[id].header].params;
    let mut found: Vec<_> =
        loops.exits(cfg, id).iter().take(1).flat_map(|exit| cfg[exit.0].exit.own_operands()).collect();
    for next in 0..MAX_SEARCH {
        found.extend(found.get(next).map(|&&value| cfg[value].kind.operands()).unwrap_or_default());
    }
    let mut names = found
        .into_iter()
        .filter(|value| params.contains(value))
        .chain(params)
        .map(|&value| &cfg.variables[value]);
    names.find(|name| !name.is_empty()).cloned().unwrap_or("while".into())
}

/// A value that no variable holds is named for what it goes into.
fn name_values(cfg: &mut Cfg, block: BlockId, scope: &str) {
    let values = [cfg[block].params.clone(), cfg[block].body.clone()].concat();
    let mut purposes = HashMap::<Value, SmolStr>::default();
    let own = if matches!(cfg[block].exit, Exit::Return(_)) { "result" } else { "test" };
    for edge in cfg[block].exit.edges() {
        purposes.extend(
            edge.arguments.iter().zip(&cfg[edge.to].params).map(|(&a, &p)| (a, cfg.variables[p].clone())),
        );
    }
    purposes.extend(cfg[block].exit.own_operands().iter().map(|&value| (value, own.into())));
    for value in values.into_iter().rev() {
        let kind = cfg[value].kind.clone();
        if block == Cfg::ENTRY && kind == Kind::Param {
            cfg.variables[value] = cfg[value].label.name.clone();
            continue;
        }
        let array = kind.access().map(|access| cfg[access.0].label.name.clone());
        let choices = [Some(cfg.variables[value].clone()), array.clone(), purposes.remove(&value)];
        let variable = choices.into_iter().flatten().find(|name| !name.is_empty()).unwrap_or("value".into());
        let subject = array.as_ref().unwrap_or(&variable);
        for (position, &operand) in kind.operands().iter().enumerate() {
            let is_index = array.is_some() && position == 0;
            purposes
                .insert(operand, if is_index { format_smolstr!("{subject}_index") } else { subject.clone() });
        }
        let op = match kind {
            Kind::Unary(op, _) | Kind::Binary(op, _) => op.mnemonic(),
            Kind::Load(..) => "load",
            Kind::Store(..) => "store",
            Kind::Select(_) => "select",
            Kind::Param | Kind::Const(_) => "",
        };
        cfg[value].label.name = format!("{scope}{subject}_{op}").trim_end_matches('_').into();
        cfg.variables[value] = variable;
    }
}
