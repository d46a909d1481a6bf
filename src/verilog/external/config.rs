//! Dynamatic's RTL configuration: a JSON list of components.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::diagnostic::{OnPath, Result, Source, quoted};
use crate::ir::contract::{Rule, ensure};
use crate::ir::{Attr, Scalar};

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Component {
    pub name: Option<String>,
    pub generic: Option<String>,
    pub generator: Option<String>,
    pub parameters: Vec<Parameter>,
    pub module_name: Option<String>,
    pub arch_name: Option<String>,
    pub hdl: Option<String>,
    pub dependencies: Vec<String>,
    io_map: Vec<BTreeMap<String, String>>,
    io_signals: Suffixes,
    pub io_kind: IoKind,
    /// The folder of its configuration file, from which its paths start.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
struct Suffixes {
    data: Option<String>,
    valid: Option<String>,
    ready: Option<String>,
}

#[derive(Deserialize, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum IoKind {
    /// Ports `x_0`, `x_1`, ... are packed into one vector `x`.
    #[default]
    Hierarchical,
    Flat,
}

#[derive(Deserialize)]
pub(super) struct Parameter {
    pub name: String,
    r#type: String,
    /// Whether the module has it as a Verilog parameter.
    pub generic: Option<bool>,
    #[serde(flatten)]
    constraints: BTreeMap<String, Value>,
}

pub(super) fn read(path: &Path) -> Result<Vec<Component>> {
    let mut components: Vec<Component> = serde_json::from_str(Source::read(path)?.text()).on("read", path)?;
    components.iter_mut().for_each(|component| component.folder = path.with_file_name(""));
    Ok(components)
}

impl Component {
    /// Whether a dependency of this name means it.
    pub fn answers_to(&self, name: &str) -> bool {
        let stem = self.generic.as_ref().and_then(|path| Path::new(path).file_stem()?.to_str());
        self.name.as_deref().or(self.module_name.as_deref()).or(stem) == Some(name)
    }

    /// A port's name after the first renaming that fits it.
    pub fn rename(&self, port: &str) -> String {
        let apply = |(from, to): (&String, &String)| match from.split_once('*') {
            Some((head, tail)) => Some(to.replacen('*', port.strip_prefix(head)?.strip_suffix(tail)?, 1)),
            None => (from == port).then(|| to.clone()),
        };
        self.io_map.iter().flatten().find_map(apply).unwrap_or_else(|| port.into())
    }

    /// Its suffix in place of one of ours.
    pub fn suffix<'a>(&'a self, ours: &'a str) -> &'a str {
        let Suffixes { data, valid, ready } = &self.io_signals;
        let theirs = match ours {
            "" => data,
            "_valid" => valid,
            _ => ready,
        };
        theirs.as_deref().unwrap_or(ours)
    }
}

impl Parameter {
    /// The value that it takes from `given`; none if that is of another type, or breaks a constraint.
    pub fn value(&self, given: &Attr) -> Rule<Option<Attr>> {
        let (value, facts) = match (self.r#type.as_str(), given) {
            ("unsigned", Attr::Number(bits, scalar)) => {
                let number = if let Scalar::Int(width @ 2..) | Scalar::Signed(width) = *scalar {
                    bits.signed(width)
                } else {
                    bits.unsigned()
                };
                let Some(number) = u64::try_from(number).ok().filter(|_| !scalar.is_float()) else {
                    return Ok(None);
                };
                (Attr::Number(number.into(), Scalar::Unsigned(64)), vec![("", number.into())])
            }
            ("boolean", Attr::Number(bits, Scalar::Int(1))) => {
                (given.clone(), vec![("", (bits.low() == 1).into())])
            }
            ("string", Attr::String(text)) => (given.clone(), vec![("", text.as_str().into())]),
            ("dataflow", Attr::Type(ty)) if ty.is_handshake() => {
                let (width, extras) = (ty.width() as usize, ty.extras().list());
                let up = extras.iter().filter(|extra| extra.upstream).count();
                let facts =
                    [("data-", width), ("extra-", extras.len()), ("down-", extras.len() - up), ("up-", up)];
                (Attr::int(width as u64), facts.map(|(prefix, count)| (prefix, Value::from(count))).into())
            }
            ("unsigned" | "boolean" | "string" | "dataflow", _) => return Ok(None),
            (other, _) => return Err(format!("the parameter type {} is not supported", quoted(other))),
        };
        for (key, bound) in &self.constraints {
            let verdict =
                facts.iter().find_map(|(prefix, fact)| holds(key.strip_prefix(prefix)?, fact, bound));
            ensure!(
                verdict.is_some(),
                "{} cannot have the constraint {}: {bound}",
                quoted(&self.name),
                quoted(key)
            );
            if verdict == Some(false) {
                return Ok(None);
            }
        }
        Ok(Some(value))
    }
}

fn holds(relation: &str, fact: &Value, bound: &Value) -> Option<bool> {
    Some(match relation {
        "eq" => fact == bound,
        "ne" => fact != bound,
        "lb" => fact.as_u64()? >= bound.as_u64()?,
        "ub" => fact.as_u64()? <= bound.as_u64()?,
        "range" => (bound.get(0)?.as_u64()?..=bound.get(1)?.as_u64()?).contains(&fact.as_u64()?),
        _ => return None,
    })
}
