//! The rules of a graph: each use is dominated by its definition, types agree, and no edge leads to the entry.
//!
//! What each arithmetic op asks of its types is checked by the dialect, once the graph is lowered.

use cranelift_entity::SecondaryMap;

use super::{Arith, BlockId, Cfg, Dominators, Exit, Kind, Label, Value};
use crate::diagnostic::{Result, quoted};
use crate::ir::Scalar;
use crate::ir::contract::{Rule, ensure};

const BIT: Scalar = Scalar::Int(1);

impl Cfg {
    /// Fails with the first rule that is broken.
    pub fn verify(&self) -> Result<()> {
        self.verify_but(|_| false)
    }

    /// The same, but the types of some instructions are taken on trust.
    pub(crate) fn verify_but(&self, is_trusted: impl Fn(Value) -> bool) -> Result<()> {
        let dominators = Dominators::new(self);
        let mut defined = SecondaryMap::<Value, Option<BlockId>>::with_capacity(self.nodes.len());
        let refuse = |label: &Label, cause| {
            let subject = if label.name.is_empty() { "this instruction".into() } else { quoted(&label.name) };
            self.error_at(&label.location, format!("{subject}: {cause}"))
        };
        for &block in &dominators.order {
            let reaches = |defined: &SecondaryMap<_, _>, value: Value| {
                let is_seen = Option::is_some_and(defined[value], |at| dominators.dominates(at, block));
                let name = &self[value].label.name;
                ensure!(
                    is_seen || self.bits(value).is_some(),
                    "{} is not defined on every path here",
                    if name.is_empty() { "an operand".into() } else { quoted(name) }
                );
                Ok(())
            };
            for &value in self[block].params.iter().chain(&self[block].body) {
                let uses = self[value].kind.operands().iter().try_for_each(|&used| reaches(&defined, used));
                uses.and_then(|()| if is_trusted(value) { Ok(()) } else { self.verify_node(value) })
                    .map_err(|cause| refuse(&self[value].label, cause))?;
                defined[value] = Some(block).filter(|_| !self[value].kind.is_store());
            }
            let exit = &self[block].exit;
            let uses = exit.operands().try_for_each(|used| reaches(&defined, used));
            uses.and_then(|()| self.verify_exit(exit)).map_err(|cause| refuse(&self[block].label, cause))?;
        }
        Ok(())
    }

    fn verify_node(&self, value: Value) -> Rule {
        let (ty, of) = (self[value].ty, |operand: Value| self[operand].ty);
        let agrees = match self[value].kind {
            Kind::Param | Kind::Const(_) => true,
            Kind::Unary(op, a) => {
                use Arith::*;
                let (from, to) = (of(a).width(), ty.width());
                let floats = (of(a).is_float(), ty.is_float());
                match op {
                    ExtSi | ExtUi => floats == (false, false) && from <= to,
                    TruncI => floats == (false, false) && from >= to,
                    Bitcast => from == to,
                    NotI | AbsI => of(a) == ty && !ty.is_float(),
                    SiToFp | UiToFp => floats == (false, true),
                    FpToSi | FpToUi => floats == (true, false),
                    _ => floats == (true, true) && !op.is_binary(),
                }
            }
            Kind::Binary(op, [a, b]) => {
                let result = if matches!(op, Arith::CmpI(_) | Arith::CmpF(_)) { BIT } else { of(a) };
                let suits = op.mnemonic().ends_with('f') == of(a).is_float();
                op.is_binary() && suits && of(a) == of(b) && ty == result
            }
            Kind::Select([condition, a, b]) => of(condition) == BIT && of(a) == ty && of(b) == ty,
            Kind::Load(array, index) => !of(index).is_float() && ty == self[array].word,
            Kind::Store(array, [index, word]) => !of(index).is_float() && of(word) == self[array].word,
        };
        let operands = self[value].kind.operands().iter().map(|&operand| of(operand).to_string());
        ensure!(agrees, "it cannot take {} and give {ty}", operands.collect::<Vec<_>>().join(", "));
        Ok(())
    }

    fn verify_exit(&self, exit: &Exit) -> Rule {
        let types = |values: &[Value]| values.iter().map(|&value| self[value].ty).collect::<Vec<_>>();
        match exit {
            Exit::Branch(condition, _) => ensure!(self[*condition].ty == BIT, "a condition must be an i1"),
            Exit::Return(results) => {
                ensure!(types(results) == self.results, "these are not the function's results")
            }
            Exit::Jump(_) => {}
        }
        for edge in exit.edges() {
            ensure!(edge.to != Self::ENTRY, "no branch may lead to the entry block");
            let (agrees, name) =
                (types(&edge.arguments) == types(&self[edge.to].params), &self[edge.to].label.name);
            ensure!(agrees, "these are not the parameters of {}", quoted(name));
        }
        Ok(())
    }
}
