//! The read-only view of one op.

use std::any::TypeId;
use std::fmt::Display;

use super::contract::{Model, PortName, Ports, Shape, Unit};
use super::module::OpData;
use super::{
    Attr, Attrs, FuncId, Location, Module, OpHandle, OpId, OpKind, Type, ValueId, assert_holds_no_data,
};
use crate::diagnostic::{Diagnostic, quoted};

/// An op together with its module.
#[derive(Clone, Copy)]
pub struct Op<'a> {
    module: &'a Module,
    data: &'a OpData,
    id: OpId,
}

impl<'a> Op<'a> {
    /// The attribute that gives an op's pipeline depth.
    pub const LATENCY: &'static str = "latency";

    #[inline]
    pub(super) fn new(module: &'a Module, id: OpId) -> Self {
        Self { module, data: &module.ops[id], id }
    }

    /// Its id.
    pub fn id(self) -> OpId {
        self.id
    }

    /// Its module.
    pub fn module(self) -> &'a Module {
        self.module
    }

    /// Its function.
    pub fn func(self) -> FuncId {
        self.data.func
    }

    /// Its definition.
    #[inline]
    pub fn kind(self) -> &'a OpKind {
        self.module.registry.kind(self.data.kind)
    }

    /// Whether it has been erased.
    pub fn is_erased(self) -> bool {
        self.data.erased
    }

    /// Whether it is a `T`.
    pub fn is<T: OpHandle>(self) -> bool {
        self.kind().handle == TypeId::of::<T>()
    }

    /// Its typed handle, if it is a `T`.
    pub fn cast<T: OpHandle>(self) -> Option<T> {
        assert_holds_no_data::<T>();
        self.is::<T>().then(|| T::from_id(self.id))
    }

    /// Its lasting name, once it has one.
    pub fn name(self) -> Option<&'a str> {
        self.data.name.map(|name| self.module.names.text(name))
    }

    /// Its name or, while it has none, its mnemonic.
    pub fn label(self) -> &'a str {
        self.name().unwrap_or_else(|| self.kind().mnemonic())
    }

    /// Where it came from.
    pub fn location(self) -> &'a Location {
        &self.data.location
    }

    /// The basic block that it came from, which text gives as `handshake.bb`.
    pub fn block(self) -> Option<u32> {
        self.data.block
    }

    /// Its operands.
    #[inline]
    pub fn operands(self) -> &'a [ValueId] {
        &self.module.operands[self.data.operands.start as usize..self.data.operands.end as usize]
    }

    /// Its results.
    #[inline]
    pub fn results(self) -> impl ExactSizeIterator<Item = ValueId> + DoubleEndedIterator + Clone + use<> {
        self.data.results.clone().map(ValueId::from_u32)
    }

    /// One operand.
    pub fn operand(self, index: usize) -> ValueId {
        self.operands()[index]
    }

    /// One result.
    pub fn result(self, index: usize) -> ValueId {
        assert!(index < self.data.results.len(), "{} has no result {index}", self.label());
        ValueId::from_u32(self.data.results.start + index as u32)
    }

    /// The type of one operand.
    pub fn operand_type(self, index: usize) -> Type {
        self.module.ty(self.operand(index))
    }

    /// The type of one result.
    pub fn result_type(self, index: usize) -> Type {
        self.module.ty(self.result(index))
    }

    /// The types of its operands.
    pub fn operand_types(self) -> impl ExactSizeIterator<Item = Type> + Clone + 'a {
        self.operands().iter().map(|&value| self.module.ty(value))
    }

    /// The types of its results.
    pub fn result_types(self) -> impl ExactSizeIterator<Item = Type> + Clone + 'a {
        self.results().map(|value| self.module.ty(value))
    }

    /// Its attributes, its name and block apart.
    pub fn attrs(self) -> &'a Attrs {
        &self.data.attrs
    }

    /// One attribute.
    #[inline]
    pub fn attr(self, key: &str) -> Option<&'a Attr> {
        self.data.attrs.get(key)
    }

    /// An attribute that is a small integer, not negative.
    #[inline]
    pub fn count(self, key: &str) -> Option<u32> {
        self.attr(key)?.as_count()
    }

    /// The names of its ports.
    pub fn ports(self) -> Ports<'a> {
        (self.kind().ports)(self)
    }

    /// The name of one operand's port.
    pub fn operand_port(self, index: usize) -> PortName<'a> {
        self.ports().operands.get(index)
    }

    /// The name of one result's port.
    pub fn result_port(self, index: usize) -> PortName<'a> {
        self.ports().results.get(index)
    }

    /// Its latency, capacity and combinational paths.
    pub fn shape(self) -> Shape {
        (self.kind().shape)(self)
    }

    /// Its meaning, in the state after reset.
    pub fn model(self) -> Result<Box<dyn Model>, Diagnostic> {
        (self.kind().model)(self).map_err(|cause| self.error(cause))
    }

    /// The Verilog module that builds it.
    pub fn unit(self) -> Result<Unit, Diagnostic> {
        (self.kind().unit)(self).map_err(|cause| self.error(cause))
    }

    /// The function that it instantiates.
    pub fn callee(self) -> Option<FuncId> {
        (self.kind().callee)(self)
    }

    /// Whether a buffer may be put on the channel into this operand.
    pub fn takes_buffer(self, operand: usize) -> bool {
        self.operand_type(operand).is_handshake() && (self.kind().takes_buffer)(self, operand)
    }

    /// How messages call it: its mnemonic and its name.
    pub fn describe(self) -> String {
        let mnemonic = self.kind().mnemonic();
        self.name()
            .map_or_else(|| format!("unnamed {mnemonic}"), |name| format!("{mnemonic} {}", quoted(name)))
    }

    /// A diagnostic about it.
    pub fn error(self, cause: impl Display) -> Diagnostic {
        self.module.error_at(self.location(), format!("{}: {cause}", self.describe()))
    }
}
