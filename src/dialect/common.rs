//! What ops of several families have in common.

use crate::ir::contract::{Class, Io, Model, Port, Rule};

pub(super) const INS: Port<'static> = Port::new("ins", Class::Token);
pub(super) const OUTS: Port<'static> = Port::new("outs", Class::Token);
pub(super) const MEMORY: Port<'static> = Port::new("memref", Class::Memory);

/// The model of an op with no state.
struct Stateless<O, A> {
    offer: O,
    accept: A,
}

pub(super) fn stateless(
    offer: impl Fn(&mut Io<'_>) + 'static,
    accept: impl Fn(&mut Io<'_>) + 'static,
) -> Rule<Box<dyn Model>> {
    Ok(Box::new(Stateless { offer, accept }))
}

impl<O: Fn(&mut Io<'_>), A: Fn(&mut Io<'_>)> Model for Stateless<O, A> {
    fn offer(&self, io: &mut Io<'_>) {
        (self.offer)(io);
    }

    fn accept(&self, io: &mut Io<'_>) {
        (self.accept)(io);
    }

    fn is_clocked(&self) -> bool {
        false
    }
}
