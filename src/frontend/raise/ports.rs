//! The inputs and results of a function whose ports are those that lowering would give it.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;

use super::Raised;
use crate::frontend::cfg::{Array, ArrayId, Cfg, Home, Input, Label, Value};
use crate::frontend::circuit::Circuit;
use crate::ir::{FuncId, Module, Type, ValueId};

/// The array that each memory of the function stands for.
pub(super) type Memories = HashMap<ValueId, ArrayId>;

/// Gives `cfg` its inputs and the types of its results, and notes the value of each argument with data.
pub(super) fn declare(
    module: &Module,
    func: FuncId,
    cfg: &mut Cfg,
    values: &mut SecondaryMap<ValueId, Option<Value>>,
) -> Raised<Memories> {
    let (own, mut memories) = (module.func(func), Memories::default());
    for argument in own.arguments() {
        let label = Label { name: argument.name.clone(), location: argument.location.clone() };
        let ty = module.ty(argument.value);
        let input = match (ty, ty.scalar()) {
            (Type::Memory(words, word), _) => {
                let array = cfg.arrays.push(Array { label, word, words, home: Home::Outside });
                Input::Array(*memories.entry(argument.value).or_insert(array))
            }
            (_, Some(ty)) => {
                Input::Scalar(*values[argument.value].insert(cfg.add_param(Cfg::ENTRY, ty, label)))
            }
            (_, None) => continue,
        };
        cfg.inputs.push(input);
    }
    cfg.unsigned = own.unsigned_ports().map(Into::into).collect();
    cfg.results = own.results.iter().filter_map(|result| result.ty.scalar()).collect();
    let arguments = |module: &Module, func| {
        let arguments = module.func(func).arguments().iter();
        arguments.map(|argument| (argument.name.clone(), module.ty(argument.value))).collect::<Vec<_>>()
    };
    let is_usual = Circuit::new(cfg, module.registry()).is_ok_and(|usual| {
        arguments(&usual.module, usual.func) == arguments(module, func)
            && usual.results().eq(own.results.iter().map(|result| (result.name.clone(), result.ty)))
    });
    is_usual
        .then_some(memories)
        .ok_or_else(|| module.func_error(func, "its ports are not those of a C function"))
}
