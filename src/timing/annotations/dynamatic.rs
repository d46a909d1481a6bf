//! Dynamatic's back-annotation JSON, which constrains the buffers on channels.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;

use super::Applied;
use crate::diagnostic::{Diagnostic, Error, Result, Source, quoted};
use crate::ir::{Attr, Module, OpId};
use crate::timing::delays::checked;
use crate::timing::json;

const BUF_PROPS: &str = "handshake.bufProps";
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

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Properties {
    minimum_trans: u32,
    maximum_trans: Option<u32>,
    minimum_opaque: u32,
    maximum_opaque: Option<u32>,
    minimum_slots: u32,
    input_delay: f64,
    output_delay: f64,
    unbuf_delay: f64,
}

impl Properties {
    fn ranges(&self) -> [(u32, Option<u32>); 2] {
        [(self.minimum_trans, self.maximum_trans), (self.minimum_opaque, self.maximum_opaque)]
    }

    fn delays(&self) -> [f64; 3] {
        [self.input_delay, self.output_delay, self.unbuf_delay]
    }

    fn check(&self) -> Result<(), String> {
        if self.ranges().iter().any(|&(least, most)| most.is_some_and(|most| most < least)) {
            return Err("a minimum is above its maximum".into());
        }
        self.delays().into_iter().try_for_each(|delay| checked(delay).map(drop))
    }
}

impl fmt::Display for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (least, most) in self.ranges() {
            write!(f, "[{least},{}], ", most.map_or("inf".into(), |most| most.to_string()))?;
        }
        write!(f, "{}", self.minimum_slots)?;
        self.delays().iter().try_for_each(|delay| write!(f, ", {delay:.6}"))
    }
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
        let found: Vec<_> = on_ops.chain(on_operands).collect();
        Error::check(found.iter().filter_map(|op| op.clone().err()))?;
        let mut ops = found.into_iter().flatten();
        for (rule, op) in operations.iter().zip(&mut ops) {
            let text = format!("#handshake<channelBufProps{{{}}}>", rule.properties);
            module.attrs_mut(op).set(&rule.target.key, Attr::Opaque(text.into()));
        }
        for (rule, op) in operands.iter().zip(ops) {
            let text = with_entry(module.op(op).attr(BUF_PROPS), rule.target.position, &rule.properties);
            module.attrs_mut(op).set(BUF_PROPS, Attr::Opaque(text.into()));
        }
        Ok(Applied { entries: operations.len() + operands.len(), stale: Vec::new() })
    }

    fn find<T>(&self, module: &Module, rule: &Rule<T>) -> Result<OpId, Diagnostic> {
        rule.properties.check().map_err(|cause| self.error(rule, &cause))?;
        module.op_named(&rule.op).map(|op| op.id()).ok_or_else(|| {
            let wanted: String = rule.op.chars().take(100).collect();
            let mut names: Vec<_> =
                module.ops().map(|op| (strsim::osa_distance(op.label(), &wanted), op.label())).collect();
            names.sort_unstable();
            let nearest: Vec<_> = names.iter().take(SUGGESTIONS).map(|name| quoted(name.1)).collect();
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

/// The text of `bufProps` with one operand's entry replaced. Each entry runs from its quoted key to the next.
fn with_entry(old: Option<&Attr>, position: usize, properties: &Properties) -> String {
    let parts: Vec<_> =
        if let Some(Attr::Opaque(text)) = old { text.split('"').skip(1).collect() } else { Vec::new() };
    let entry = |pair: &[&str]| {
        Some((pair[0].parse().ok()?, pair[1].trim_matches([':', ',', ' ', '\n', '}', '>']).to_owned()))
    };
    let mut entries: BTreeMap<usize, String> = parts.chunks_exact(2).filter_map(entry).collect();
    entries.insert(position, properties.to_string());
    let entries: Vec<_> = entries.iter().map(|(position, text)| format!("\"{position}\": {text}")).collect();
    format!("#handshake<bufProps{{{}}}>", entries.join(", "))
}
