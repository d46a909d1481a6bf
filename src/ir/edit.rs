//! Every way to change a module. None of them renames an op.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::contract::OpDef;
use super::module::OpData;
use super::name_table::NameId;
use super::names::Owner;
use super::{
    Argument, Attr, Attrs, Def, Func, FuncId, KindId, Location, Module, Naming, Op, OpId, Type, Use, ValueId,
};
use crate::diagnostic::{Diagnostic, quoted};

/// Everything about an op that is yet to be added, but its kind.
#[derive(Clone, Debug, Default)]
pub struct NewOp<'a> {
    /// How it is named.
    pub naming: Naming<'a>,
    /// Its operands; [`ValueId::UNSET`] for any that is set later.
    pub operands: SmallVec<[ValueId; 4]>,
    /// The types of its results.
    pub results: SmallVec<[Type; 4]>,
    /// Its attributes.
    pub attrs: Attrs,
    /// Where it came from.
    pub location: Location,
    /// The basic block that it came from.
    pub block: Option<u32>,
}

impl<'a> NewOp<'a> {
    /// An unnamed op with this wiring.
    pub fn new(operands: impl IntoIterator<Item = ValueId>, results: impl IntoIterator<Item = Type>) -> Self {
        Self {
            operands: operands.into_iter().collect(),
            results: results.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Chooses its name.
    pub fn named(self, naming: Naming<'a>) -> Self {
        Self { naming, ..self }
    }

    /// Sets an attribute.
    pub fn attr(mut self, key: &str, value: Attr) -> Self {
        self.attrs.set(key, value);
        self
    }

    /// Gives it the location and block of the op that it is made for.
    pub fn beside(self, op: Op<'_>) -> Self {
        Self { location: op.location().clone(), block: op.block(), ..self }
    }
}

impl Module {
    /// Adds a function with no arguments, results or ops.
    pub fn add_func(&mut self, name: &str, location: Location) -> Result<FuncId, Diagnostic> {
        self.claim(name, Owner::Func(self.funcs.next_key()), &location)?;
        self.revision += 1;
        let (arguments, ops, results, attrs) = Default::default();
        Ok(self.funcs.push(Func {
            name: name.into(),
            erased: false,
            arguments,
            ops,
            results,
            attrs,
            location,
        }))
    }

    /// A function, to change its results or attributes.
    pub fn func_mut(&mut self, func: FuncId) -> &mut Func {
        self.revision += 1;
        &mut self.funcs[func]
    }

    /// Appends an argument, and returns it for its name, attributes and location to be set.
    pub fn add_argument(&mut self, func: FuncId, name: impl Into<SmolStr>, ty: Type) -> &mut Argument {
        let position = self.funcs[func].arguments.len();
        let value = self.values.push((ty, Def::Argument(func, position as u32)));
        let (attrs, location) = Default::default();
        self.func_mut(func).arguments.push(Argument { name: name.into(), value, attrs, location });
        self.argument_mut(func, position)
    }

    /// An argument, to change its name, attributes or location.
    pub fn argument_mut(&mut self, func: FuncId, position: usize) -> &mut Argument {
        &mut self.func_mut(func).arguments[position]
    }

    /// Adds a `T`. Fails if `T` is not registered or an exact name is taken.
    pub fn add<T: OpDef>(&mut self, func: FuncId, op: NewOp<'_>) -> Result<T, Diagnostic> {
        let kind = self.registry.find_type::<T>()?;
        self.add_kind(kind, func, op).map(T::from_id)
    }

    /// Adds an op whose kind is known only at run time.
    pub fn add_kind(&mut self, kind: KindId, func: FuncId, op: NewOp<'_>) -> Result<OpId, Diagnostic> {
        let id = self.ops.next_key();
        let name = self.name_for(id, op.naming, &op.location)?;
        let (first_operand, first_result) = (self.operands.len() as u32, self.values.len() as u32);
        self.operands.extend_from_slice(&op.operands);
        for (index, &ty) in op.results.iter().enumerate() {
            self.values.push((ty, Def::Result(id, index as u32)));
        }
        self.func_mut(func).ops.push(id);
        Ok(self.ops.push(OpData {
            kind,
            erased: false,
            func,
            name,
            operands: first_operand..self.operands.len() as u32,
            results: first_result..self.values.len() as u32,
            attrs: op.attrs,
            location: op.location,
            block: op.block,
        }))
    }

    /// Adds a `T` that consumes `value`, named after its producer and placed beside it.
    ///
    /// The name (`addi2_fork`, `cond_br0_trueOut_sink`) does not depend on any other op.
    pub fn add_after<T: OpDef>(
        &mut self,
        value: ValueId,
        suffix: &str,
        op: NewOp<'_>,
    ) -> Result<T, Diagnostic> {
        let (stem, op) = match self.def(value) {
            Def::Result(producer, _) if self.op(producer).results().len() == 1 => {
                (self.op(producer).label().to_owned(), op.beside(self.op(producer)))
            }
            Def::Result(producer, _) => (self.value_name(value), op.beside(self.op(producer))),
            Def::Argument(func, index) => {
                let location = self.funcs[func].arguments[index as usize].location.clone();
                (self.value_name(value), NewOp { location, ..op })
            }
        };
        let name = format!("{stem}_{suffix}");
        self.add(self.func_of(value), NewOp { naming: Naming::Stem(&name), ..op })
    }

    /// Puts a `T` with one operand and one result on the channel into `at`.
    pub fn insert_before<T: OpDef>(&mut self, at: Use, suffix: &str, attrs: Attrs) -> Result<T, Diagnostic> {
        let value = self.op(at.op).operand(at.operand as usize);
        let inserted: T =
            self.add_after(value, suffix, NewOp { attrs, ..NewOp::new([value], [self.ty(value)]) })?;
        self.set_operand(at, self.op(inserted.id()).result(0));
        Ok(inserted)
    }

    /// Rewires one operand.
    pub fn set_operand(&mut self, at: Use, value: ValueId) {
        let position =
            self.ops[at.op].operands.clone().nth(at.operand as usize).expect("the op has this operand");
        self.operands[position as usize] = value;
        self.revision += 1;
    }

    /// An op's attributes, to change them.
    pub fn attrs_mut(&mut self, op: OpId) -> &mut Attrs {
        self.revision += 1;
        &mut self.ops[op].attrs
    }

    /// Erases an op. Its name stays taken, and the caller must rewire its users.
    pub fn erase(&mut self, op: OpId) {
        self.revision += 1;
        self.ops[op].erased = true;
        if let Some(name) = self.ops[op].name.take() {
            self.names.hand_over(name, Owner::Erased);
        }
    }

    /// Erases every function that `top` does not need.
    pub fn keep_only(&mut self, top: FuncId) {
        let (mut needed, mut waiting) = (foldhash::HashSet::default(), vec![top]);
        while let Some(func) = waiting.pop() {
            if needed.insert(func) {
                waiting.extend(self.ops_of(func).filter_map(Op::callee));
            }
        }
        for func in self.funcs.keys().filter(|func| !needed.contains(func)) {
            self.funcs[func].ops.clone().into_iter().for_each(|op| self.erase(op));
            self.func_mut(func).erased = true;
        }
    }

    /// Names each unnamed op by its mnemonic and a count (`fork0`), in order of creation.
    pub fn name_all(&mut self) {
        let named = std::mem::replace(&mut self.named, self.ops.len());
        for id in (named..self.named).map(OpId::new) {
            let op = &mut self.ops[id];
            if op.name.is_some() || op.erased {
                continue;
            }
            op.name =
                Some(self.names.claim_numbered(self.registry.kind(op.kind).mnemonic(), "", 0, Owner::Op(id)));
        }
    }

    fn name_for(
        &mut self,
        id: OpId,
        naming: Naming<'_>,
        location: &Location,
    ) -> Result<Option<NameId>, Diagnostic> {
        let owner = Owner::Op(id);
        Ok(match naming {
            Naming::Later => None,
            Naming::Exact(name) => Some(self.claim(name, owner, location)?),
            Naming::Stem(stem) => Some(self.names.claim_stem(stem, owner)),
            Naming::Template(template) => {
                let (prefix, suffix) = template.split_once("{}").unwrap_or((template, ""));
                Some(self.names.claim_numbered(prefix, suffix, 0, owner))
            }
            Naming::Derived(related, suffix) => {
                let stem = format!("{}_{suffix}", self.op(related).label());
                Some(self.names.claim_stem(&stem, owner))
            }
            Naming::TakeOver(replaced) => {
                let name = self.ops[replaced].name;
                self.erase(replaced);
                name.inspect(|&name| self.names.hand_over(name, owner))
            }
        })
    }

    fn claim(&mut self, name: &str, owner: Owner, location: &Location) -> Result<NameId, Diagnostic> {
        self.names.claim(name, owner).map_err(|holder| {
            let holder = match holder {
                Owner::Op(op) => format!("an earlier {}", self.op(op).kind().mnemonic()),
                Owner::Func(_) => "a function".to_owned(),
                Owner::Erased => "an op that was erased, and names are never reused".to_owned(),
            };
            self.error_at(location, format!("duplicate name {}: it belongs to {holder}", quoted(name)))
        })
    }
}
