//! The arenas that own every function, op and value, and the ways to read them.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cranelift_entity::{PrimaryMap, entity_impl};

use super::name_table::NameId;
use super::names::{Names, Owner};
use super::{Attrs, Func, KindId, Location, Op, Registry, Type};
use crate::diagnostic::{Diagnostic, Error, Result, Source, printable, quoted};

/// A function of one [`Module`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "func");

/// An op of one [`Module`]. An id lasts for one run; the op's name outlives it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OpId(u32);
entity_impl!(OpId, "op");

/// A function's argument or an op's result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(u32);
entity_impl!(ValueId, "value");

impl ValueId {
    /// Stands for an operand that is set later, as one on a cycle must be.
    pub const UNSET: Self = Self(u32::MAX - 1);
}

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Def {
    /// The argument at this position.
    Argument(FuncId, u32),
    /// The result at this position.
    Result(OpId, u32),
}

#[derive(Clone, Debug)]
pub(super) struct OpData {
    pub kind: KindId,
    pub erased: bool,
    pub func: FuncId,
    pub name: Option<NameId>,
    /// Positions in `Module::operands`.
    pub operands: Range<u32>,
    /// An op's results have consecutive ids.
    pub results: Range<u32>,
    pub attrs: Attrs,
    pub location: Location,
    pub block: Option<u32>,
}

/// Functions that share one namespace.
#[derive(Clone)]
pub struct Module {
    pub(super) registry: Arc<Registry>,
    pub(super) names: Names,
    pub(super) funcs: PrimaryMap<FuncId, Func>,
    pub(super) ops: PrimaryMap<OpId, OpData>,
    pub(super) values: PrimaryMap<ValueId, (Type, Def)>,
    pub(super) operands: Vec<ValueId>,
    /// Counts edits, so that unchanged IR need not be verified again.
    pub(super) revision: u64,
    /// Every op before this one has a name, or was erased.
    pub(super) named: usize,
    /// The text that spans point into.
    pub source: Option<Arc<Source>>,
    /// Attributes written on the module.
    pub attrs: Attrs,
}

impl Module {
    /// An empty module whose ops come from `registry`.
    pub fn new(registry: Arc<Registry>) -> Self {
        Self::with_capacity(registry, 0)
    }

    /// The same, with room for about this many ops.
    pub(crate) fn with_capacity(registry: Arc<Registry>, ops: usize) -> Self {
        static MODULES: AtomicU64 = AtomicU64::new(0);
        Self {
            registry,
            names: Names::with_capacity(ops),
            funcs: PrimaryMap::new(),
            ops: PrimaryMap::with_capacity(ops),
            values: PrimaryMap::with_capacity(2 * ops),
            operands: Vec::with_capacity(2 * ops),
            revision: MODULES.fetch_add(1, Ordering::Relaxed) << 32,
            named: 0,
            source: None,
            attrs: Attrs::default(),
        }
    }

    /// The ops that this module may hold.
    pub fn registry(&self) -> &Arc<Registry> {
        &self.registry
    }

    /// A number that changes with every edit, and that only its clones can share.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The functions, in order of creation.
    pub fn funcs(&self) -> impl Iterator<Item = FuncId> {
        self.funcs.keys().filter(|&func| !self.funcs[func].erased)
    }

    /// Whether a function is neither external nor erased.
    pub fn has_body(&self, func: FuncId) -> bool {
        !self.funcs[func].erased && !self.funcs[func].is_external()
    }

    /// The functions that have a body and no caller.
    pub fn roots(&self) -> Vec<FuncId> {
        let mut roots: Vec<_> = self.funcs().filter(|&func| self.has_body(func)).collect();
        if roots.len() > 1 {
            let called: foldhash::HashSet<_> = self.ops().filter_map(Op::callee).collect();
            roots.retain(|func| !called.contains(func));
        }
        roots
    }

    /// A function.
    pub fn func(&self, id: FuncId) -> &Func {
        &self.funcs[id]
    }

    /// An op.
    #[inline]
    pub fn op(&self, id: OpId) -> Op<'_> {
        Op::new(self, id)
    }

    /// Every op, in order of creation.
    pub fn ops(&self) -> impl Iterator<Item = Op<'_>> {
        self.ops.keys().map(|id| self.op(id)).filter(|op| !op.is_erased())
    }

    /// The ops of one function, in order of creation.
    pub fn ops_of(&self, func: FuncId) -> impl DoubleEndedIterator<Item = Op<'_>> {
        self.funcs[func].ops.iter().map(|&id| self.op(id)).filter(|op| !op.is_erased())
    }

    /// The ops of one function as they are written: in order of creation, with the terminator last.
    pub fn ops_in_order(&self, func: FuncId) -> impl Iterator<Item = OpId> {
        self.ops_of(func).filter(|op| !op.kind().is_terminator).chain(self.terminator(func)).map(Op::id)
    }

    /// The op that drives a function's results.
    pub fn terminator(&self, func: FuncId) -> Option<Op<'_>> {
        self.ops_of(func).rfind(|op| op.kind().is_terminator)
    }

    /// The op of this name, in constant time.
    pub fn op_named(&self, name: &str) -> Option<Op<'_>> {
        if let Owner::Op(id) = self.names.owner(name)? { Some(self.op(id)) } else { None }
    }

    /// The function of this name, in constant time.
    pub fn func_named(&self, name: &str) -> Option<FuncId> {
        if let Owner::Func(id) = self.names.owner(name)? {
            Some(id).filter(|&id| !self.funcs[id].erased)
        } else {
            None
        }
    }

    /// One more than the highest value id, for sizing side tables.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// A value's type.
    #[inline]
    pub fn ty(&self, value: ValueId) -> Type {
        self.values[value].0
    }

    /// A value's definition.
    #[inline]
    pub fn def(&self, value: ValueId) -> Def {
        self.values[value].1
    }

    /// The op that produces a value; none for an argument.
    #[inline]
    pub fn producer(&self, value: ValueId) -> Option<Op<'_>> {
        if let Def::Result(op, _) = self.def(value) { Some(self.op(op)) } else { None }
    }

    /// The function that a value lives in.
    pub fn func_of(&self, value: ValueId) -> FuncId {
        match self.def(value) {
            Def::Argument(func, _) => func,
            Def::Result(op, _) => self.ops[op].func,
        }
    }

    /// A value's producer and port, as in `fork3_outs_1`. For an argument, its function and name.
    pub fn value_name(&self, value: ValueId) -> String {
        match self.def(value) {
            Def::Argument(func, index) => {
                format!("{}_{}", self.funcs[func].name, self.funcs[func].arguments[index as usize].name)
            }
            Def::Result(op, index) => {
                format!("{}_{}", self.op(op).label(), self.op(op).result_port(index as usize))
            }
        }
    }

    /// The channel into an operand, named by its two ends, as in `fork3_outs_1_rhs_addi0`.
    pub fn channel_name(&self, consumer: OpId, operand: usize) -> String {
        let op = self.op(consumer);
        format!("{}_{}_{}", self.value_name(op.operand(operand)), op.operand_port(operand), op.label())
    }

    /// The function called `name` or, with no name, the only one that has a body and no caller.
    pub fn top(&self, name: Option<&str>) -> Result<FuncId> {
        let defined = || self.funcs().filter(|&func| self.has_body(func));
        let named = |name: &str| defined().filter(|&func| self.funcs[func].name == name).collect();
        let candidates = name.map_or_else(|| self.roots(), named);
        let list =
            defined().take(20).map(|func| quoted(&self.funcs[func].name)).collect::<Vec<_>>().join(", ");
        match (&candidates[..], name) {
            ([top], _) => Ok(*top),
            _ if list.is_empty() => Err(Error::new("the input has no function with a body")),
            (_, Some(name)) => {
                Err(Error::new(format!("no function {} with a body; there is {list}", quoted(name))))
            }
            (_, None) => Err(Error::new(format!("choose the top function with --top: {list}"))),
        }
    }

    /// A diagnostic that points at `location`.
    pub fn error_at(&self, location: &Location, message: impl Into<String>) -> Diagnostic {
        location.error(self.source.as_ref(), message)
    }

    /// A diagnostic about a function.
    pub fn func_error(&self, func: FuncId, cause: impl std::fmt::Display) -> Diagnostic {
        let func = &self.funcs[func];
        self.error_at(&func.location, format!("function {}: {cause}", quoted(&func.name)))
    }

    /// `file:line` of a location, without folders: in the original program if that is known, or else in the IR.
    pub fn place(&self, location: &Location) -> Option<String> {
        let (file, line) = match (&location.origin, &self.source, location.span) {
            (Some(origin), ..) => (&*origin.file, origin.line as usize),
            (None, Some(source), Some(span)) => (source.name(), source.line(span)),
            _ => return None,
        };
        Some(format!("{}:{line}", printable(file.rsplit('/').next().unwrap_or(file))))
    }
}
