use std::sync::Arc;

use serde_json::json;

use super::{Input, Report};
use crate::diagnostic::Result;
use crate::ir::Registry;

/// Parse and verify the input
#[derive(clap::Args)]
pub(super) struct Check {
    #[command(flatten)]
    input: Input,
}

impl Check {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let module = self.input.module(registry, None)?;
        let (functions, ops) = (module.funcs().count(), module.ops().count());
        self.input.options.context()?;
        self.input.apply(module)?;
        let text = format!(
            "{} is valid: {ops} ops in {functions} function{}",
            self.input.input.display(),
            if functions == 1 { "" } else { "s" }
        );
        Ok(Report::success(text, json!({ "functions": functions, "ops": ops })))
    }
}
