use serde_json::{Map, json};

use super::Report;
use crate::diagnostic::Result;
use crate::tools;

/// Say which outside tools were found, and what each enables
#[derive(clap::Args)]
pub(super) struct Doctor;

impl Doctor {
    pub fn run(self) -> Result<Report> {
        let (mut text, mut found) = (String::new(), Map::new());
        for tool in tools::ALL {
            let (name, version) = (tool.programs[tool.programs.len() - 1], tool.version());
            let problem = version.as_ref().err().map(|error| error.diagnostics()[0].message());
            let (mark, finding) = match &version {
                Ok(version) => ("ok", version.clone()),
                Err(_) => ("MISSING", format!("{}; {}", problem.unwrap_or_default(), tool.install)),
            };
            text += &format!("{mark:8}{name:15}enables {}\n{:8}{finding}\n", tool.enables, "");
            let entry = json!({
                "found": version.is_ok(),
                "version": version.as_ref().ok(),
                "problem": problem,
                "enables": tool.enables,
                "variable": tool.variable,
            });
            found.insert(name.into(), entry);
        }
        let cache = tools::cache_folder();
        text += &format!(
            "\nThe other commands need no tool for MLIR or LLVM IR.\nThe cache is {}",
            cache.display()
        );
        Ok(Report::success(text, json!({ "tools": found, "cache": cache.to_string_lossy() })))
    }
}
