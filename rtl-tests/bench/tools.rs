//! The other tools that must accept the RTL.

use std::fs;
use std::process::Command;

use handloom::tools::{self, VERILATOR};
use tempfile::TempDir;

use super::simulator::Bench;
use super::{Checked, Group};

/// A folder with a group's files, in which tools run.
pub struct Workspace {
    pub folder: TempDir,
    pub files: Vec<String>,
}

impl Workspace {
    pub fn new(sources: impl IntoIterator<Item = (String, Vec<u8>)>) -> Checked<Self> {
        let (folder, mut files) = (tempfile::tempdir()?, Vec::new());
        for (name, text) in sources {
            fs::write(folder.path().join(&name), text)?;
            files.push(name);
        }
        Ok(Self { folder, files })
    }

    pub fn run(&self, command: &mut Command) -> Checked<String> {
        Ok(tools::run(command.current_dir(&self.folder), "scripts/setup installs it")?)
    }

    /// Runs a script on all the files, and returns the log.
    pub fn yosys(&self, script: &str) -> Checked<String> {
        let script = format!("read_verilog -sv -formal -defer {}; {script}", self.files.join(" "));
        self.run(Command::new("yosys").args(["-p", &script]))
    }
}

/// `HANDLOOM_VERILATOR` chooses the version.
pub fn lint(group: &Group) -> Checked {
    let work = Workspace::new(Bench::new(group).sources()?)?;
    let flags = ["--lint-only", "-Wall", "--top-module", "bench"];
    work.run(VERILATOR.command().args(flags).args(&work.files)).map(drop)
}

pub fn elaborate_in_icarus(group: &Group) -> Checked {
    let work = Workspace::new(Bench::new(group).sources()?)?;
    work.run(Command::new("iverilog").args(["-g2012", "-s", "bench", "-o", "bench.vvp"]).args(&work.files))
        .map(drop)
}
