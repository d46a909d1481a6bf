use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::{Arguments, Report};
use crate::diagnostic::Result;

/// Print a script that completes commands and options in a shell
///
/// For bash, add `source <(handloom completions bash)` to ~/.bashrc.
#[derive(clap::Args)]
pub(super) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Report> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "handloom", &mut script);
        let script = String::from_utf8_lossy(&script);
        Ok(Report::success(script.to_string(), json!({ "script": script })))
    }
}
