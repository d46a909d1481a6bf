//! JSON files, with errors that point into them.

use std::sync::Arc;

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Error, Result, Source};

pub(super) fn parse<'s, T: Deserialize<'s>>(source: &'s Arc<Source>) -> Result<T> {
    serde_json::from_str(source.text()).map_err(|error| {
        let lines = source.text().split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let at = at.min(source.text().len());
        Diagnostic::new(error.to_string()).at(source, at..at + 1).into()
    })
}

/// Whether a file has a `version`. Fails if that is not `known`.
pub(super) fn has_version(source: &Arc<Source>, known: u64) -> Result<bool> {
    #[derive(Deserialize)]
    struct Head {
        version: Option<u64>,
    }
    match parse::<Head>(source)?.version {
        Some(version) if version != known => Err(Error::new(format!(
            "{} has format version {version}, and only {known} is read",
            source.name()
        ))),
        version => Ok(version.is_some()),
    }
}
