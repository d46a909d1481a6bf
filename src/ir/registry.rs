//! The ops that a module may hold.

use std::any::{TypeId, type_name};

use foldhash::HashMap;

use super::contract::{Form, Frame, Lanes, Model, OpDef, Port, Ports, Rule, Shape, Unit};
use super::{FuncId, Op, Type, assert_holds_no_data};
use crate::diagnostic::{Diagnostic, Error, Result};

/// The dialect whose prefix may be left out.
const HOME_PREFIX: &str = "handshake.";

/// A registered kind of op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KindId(u16);

/// An [`OpDef`] with its type erased.
#[derive(Clone)]
pub struct OpKind {
    /// The full name, as in `handshake.fork`.
    pub name: &'static str,
    /// Whether its operands are its function's results.
    pub is_terminator: bool,
    pub(crate) handle: TypeId,
    handle_name: &'static str,
    pub(crate) forms: Vec<Form>,
    pub(crate) keywords: &'static [&'static str],
    pub(crate) operands: &'static [Port<'static>],
    pub(crate) results: &'static [Port<'static>],
    pub(crate) same_extras: bool,
    pub(crate) timed_as: Option<&'static str>,
    pub(crate) form: fn(Op<'_>) -> usize,
    pub(crate) infer_results: fn(&[Option<Type>], &mut [Option<Type>]),
    pub(crate) verify: fn(Op<'_>) -> Rule,
    pub(crate) ports: fn(Op<'_>) -> Ports<'_>,
    pub(crate) callee: fn(Op<'_>) -> Option<FuncId>,
    pub(crate) takes_buffer: fn(Op<'_>, usize) -> bool,
    pub(crate) default_latency: fn(Op<'_>) -> Option<u32>,
    pub(crate) shape: fn(Op<'_>) -> Shape,
    pub(crate) lanes: fn(Op<'_>) -> Lanes,
    pub(crate) model: fn(Op<'_>) -> Rule<Box<dyn Model>>,
    pub(crate) unit: fn(Op<'_>) -> Rule<Unit>,
    pub(crate) write_module: fn(Op<'_>, &Frame) -> askama::Result<String>,
}

impl OpKind {
    /// The name without its dialect, as in `fork`.
    pub fn mnemonic(&self) -> &'static str {
        self.name.rsplit_once('.').map_or(self.name, |(_, mnemonic)| mnemonic)
    }

    /// The name as it is written inside a function.
    pub fn short_name(&self) -> &'static str {
        self.name.strip_prefix(HOME_PREFIX).filter(|rest| !rest.contains('.')).unwrap_or(self.name)
    }
}

/// A set of op definitions. [`dialect::registry`](crate::dialect::registry) has the built-in ones.
#[derive(Clone, Default)]
pub struct Registry {
    kinds: Vec<OpKind>,
    /// Both the full and the short name of each kind.
    by_name: HashMap<&'static str, KindId>,
}

impl Registry {
    /// Adds `T`. Adding it again does nothing; adding another type under its name is an error.
    ///
    /// A handle that holds data does not compile:
    ///
    /// ```compile_fail,E0080
    /// use handloom::ir::contract::{OpDef, Port};
    /// use handloom::ir::{OpHandle, OpId, Registry};
    ///
    /// #[derive(Clone, Copy)]
    /// struct QueueOp { id: OpId, depth: u32 }
    /// # impl OpHandle for QueueOp {
    /// #     fn from_id(id: OpId) -> Self { Self { id, depth: 0 } }
    /// #     fn id(self) -> OpId { self.id }
    /// # }
    /// # impl OpDef for QueueOp {
    /// #     const NAME: &'static str = "my.queue";
    /// #     const SYNTAX: &'static [&'static str] = &[];
    /// #     const OPERANDS: &'static [Port<'static>] = &[];
    /// #     const RESULTS: &'static [Port<'static>] = &[];
    /// # }
    ///
    /// Registry::default().register::<QueueOp>();
    /// ```
    pub fn register<T: OpDef>(&mut self) -> Result<()> {
        assert_holds_no_data::<T>();
        let refuse = |cause: String| {
            Error::new(format!("cannot register {} as `{}`: {cause}", type_name::<T>(), T::NAME))
        };
        match self.find(T::NAME).map(|id| self.kind(id)) {
            Some(kind) if kind.handle == TypeId::of::<T>() => return Ok(()),
            Some(kind) => return Err(refuse(format!("the name belongs to {}", kind.handle_name))),
            None if !T::NAME.contains('.') => {
                return Err(refuse("the name needs a dialect, as in `my.op`".into()));
            }
            None => {}
        }
        let kind = OpKind {
            name: T::NAME,
            is_terminator: T::IS_TERMINATOR,
            handle: TypeId::of::<T>(),
            handle_name: type_name::<T>(),
            forms: T::SYNTAX.iter().map(|form| Form::new(form)).collect::<Rule<_>>().map_err(refuse)?,
            keywords: T::KEYWORDS,
            operands: T::OPERANDS,
            results: T::RESULTS,
            same_extras: T::SAME_EXTRAS,
            timed_as: T::TIMED_AS,
            form: T::form,
            infer_results: T::infer_results,
            verify: T::verify,
            ports: T::ports,
            callee: T::callee,
            takes_buffer: T::takes_buffer,
            default_latency: T::default_latency,
            shape: T::shape,
            lanes: T::lanes,
            model: T::model,
            unit: T::unit,
            write_module: T::write_module,
        };
        let id = KindId(self.kinds.len() as u16);
        self.by_name.extend([(kind.name, id), (kind.short_name(), id)]);
        self.kinds.push(kind);
        Ok(())
    }

    /// The kind with this full or short name.
    pub fn find(&self, name: &str) -> Option<KindId> {
        self.by_name.get(name).copied()
    }

    /// The same, for an op that must be there.
    pub(crate) fn require(&self, name: &str) -> Result<KindId, Diagnostic> {
        self.find(name).ok_or_else(|| Diagnostic::new(format!("`{name}` is not registered")))
    }

    pub(super) fn find_type<T: OpDef>(&self) -> Result<KindId, Diagnostic> {
        self.find(T::NAME)
            .filter(|&id| self.kind(id).handle == TypeId::of::<T>())
            .ok_or_else(|| Diagnostic::new(format!("{} is not registered", type_name::<T>())))
    }

    /// A kind's definition.
    #[inline]
    pub fn kind(&self, id: KindId) -> &OpKind {
        &self.kinds[usize::from(id.0)]
    }

    /// All kinds, in order of registration.
    pub fn kinds(&self) -> &[OpKind] {
        &self.kinds
    }
}
