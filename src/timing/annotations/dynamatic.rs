//! Dynamatic's back-annotation JSON, which constrains the buffers on channels.

use std::sync::Arc;

use serde::Deserialize;

use super::Applied;
use crate::diagnostic::{Diagnostic, Error, MOST_SHOWN, Result, Source, nearest, quoted};
use crate::dialect::buffer::Properties;
use crate::ir::{Attr, Module, Op, OpId};
use crate::timing::delays::checked;
use crate::timing::json;

/// How many names are offered for one that is not there.
const SUGGESTIONS: usize = 3;

/// The entries of one file.
#[derive(Clone, Debug)]
pub struct BufferRules {
    source: Arc<Source>,
    file: File,
}

#[derive(Clone, Debug, Deserialize)]
struct File {
    operations: Vec<Rule<OnOp>>,
    operands: Vec<Rule<OnOperand>>,
}

#[derive(Clone, Debug, Deserialize)]
struct Rule<T> {
    #[serde(rename = "operation-name")]
    op: String,
    #[serde(rename = "attribute-type")]
    _kind: Kind,
    #[serde(rename = "attribute-data")]
    properties: Properties,
    #[serde(flatten)]
    target: T,
}

#[derive(Clone, Debug, Deserialize)]
struct OnOp {
    #[serde(rename = "attribute-name")]
    key: String,
}

#[derive(Clone, Debug, Deserialize)]
struct OnOperand {
    #[serde(rename = "operand-idx")]
    position: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    BufferingProperties,
}

impl BufferRules {
    pub(super) fn parse(source: &Arc<Source>) -> Result<Self> {
        Ok(Self { source: source.clone(), file: json::parse(source)? })
    }

    /// Sets the attributes. Fails, and sets none, if an entry names no op or no operand.
    pub fn apply(&self, module: &mut Module) -> Result<Applied> {
        let File { operations, operands } = &self.file;
        let on_ops = operations.iter().map(|rule| {
            let is_taken =
                rule.target.key.starts_with("handshake.") || rule.target.key.starts_with("handloom.");
            let op = self.find(module, rule)?;
            let is_other = |old: &Attr| !matches!(old, Attr::Opaque(_));
            if is_taken || module.op(op).attr(&rule.target.key).is_some_and(is_other) {
                return Err(
                    self.error(rule, &format!("the attribute {} has another use", quoted(&rule.target.key)))
                );
            }
            Ok(op)
        });
        let on_operands = operands.iter().map(|rule| {
            let op = self.find(module, rule)?;
            let (position, count) = (rule.target.position, module.op(op).operands().len());
            let cause =
                || self.error(rule, &format!("it has {count} operands, and none numbered {position}"));
            (position < count).then_some(op).ok_or_else(cause)
        });
        // Each error searches the file and the module, so only one more is made than are shown.
        let mut ops = Vec::new();
        let errors = on_ops.chain(on_operands).filter_map(|found| found.map(|op| ops.push(op)).err());
        Error::check(errors.take(MOST_SHOWN + 1))?;
        let mut ops = ops.into_iter();
        for (rule, op) in operations.iter().zip(&mut ops) {
            let text = format!("#handshake<channelBufProps{{{}}}>", rule.properties);
            module.attrs_mut(op).set(&rule.target.key, Attr::Opaque(text.into()));
        }
        for (rule, op) in operands.iter().zip(ops) {
            let mut all = Properties::of(module.op(op)).map_err(|cause| module.op(op).error(cause))?;
            all.insert(rule.target.position as u32, rule.properties);
            module.attrs_mut(op).set(Properties::ATTR, Properties::attr(&all));
        }
        Ok(Applied { entries: operations.len() + operands.len(), stale: Vec::new() })
    }

    fn find<T>(&self, module: &Module, rule: &Rule<T>) -> Result<OpId, Diagnostic> {
        let (properties, name) = (rule.properties, &rule.op);
        properties.check().map_err(|cause| self.error(rule, &format!("its entry {cause}")))?;
        properties
            .delays()
            .into_iter()
            .try_for_each(|delay| checked(delay).map(drop))
            .map_err(|cause| self.error(rule, &cause))?;
        module.op_named(name).map(Op::id).ok_or_else(|| {
            let nearest = nearest(name, module.ops().map(Op::label));
            let nearest: Vec<_> = nearest.iter().take(SUGGESTIONS).map(|near| quoted(near.1)).collect();
            self.error(rule, "there is no such op")
                .note(format!("the nearest names are {}", nearest.join(", ")))
        })
    }

    fn error<T>(&self, rule: &Rule<T>, cause: &str) -> Diagnostic {
        let (error, written) =
            (Diagnostic::new(format!("{}: {cause}", quoted(&rule.op))), format!("{:?}", rule.op));
        match self.source.text().find(&written) {
            Some(at) => error.at(&self.source, at..at + written.len()),
            None => error,
        }
    }
}
