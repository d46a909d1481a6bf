use std::sync::Arc;

use serde_json::json;

use super::{Input, Report};
use crate::diagnostic::Result;
use crate::flow;
use crate::ir::Registry;

/// Parse and verify the input
#[derive(clap::Args)]
pub(super) struct Check {
    #[command(flatten)]
    input: Input,
}

impl Check {
    pub fn run(self, registry: &Arc<Registry>) -> Result<Report> {
        let module = flow::read(&self.input.input, registry, &self.input.options)?;
        let (functions, ops) = (module.funcs().count(), module.ops().count());
        self.input.options.context()?;
        self.input.complete(module)?;
        let text = format!(
            "{} is valid: {ops} ops in {functions} function{}",
            self.input.input.display(),
            if functions == 1 { "" } else { "s" }
        );
        Ok(Report::success(text, json!({ "functions": functions, "ops": ops })))
    }
}
