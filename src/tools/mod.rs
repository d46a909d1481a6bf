//! Outside programs, and the cache of what they make.

mod cache;

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::process::{Command, Stdio};

pub use cache::{Key, cached};

use crate::diagnostic::{Error, Result};

/// The most lines of a failed program's output that are shown.
const LINES_SHOWN: usize = 25;

/// A program that some commands need.
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    /// Its name on the `PATH`.
    pub program: &'static str,
    /// The environment variable that names another program to use.
    pub variable: &'static str,
    /// How to get it.
    pub install: &'static str,
}

/// Turns RTL into C++.
pub const VERILATOR: Tool = Tool {
    program: "verilator",
    variable: "HANDLOOM_VERILATOR",
    install: "install Verilator 5.006 or later with `sudo apt install verilator g++` or from conda-forge; `handloom run` needs no tool",
};

/// Compiles that C++.
pub const CXX: Tool = Tool {
    program: "c++",
    variable: "HANDLOOM_CXX",
    install: "install a C++ compiler with `sudo apt install g++`",
};

/// Turns C into LLVM IR, and builds it to run natively.
pub const CLANG: Tool = Tool {
    program: "clang",
    variable: "HANDLOOM_CLANG",
    install: "install clang 14 or later with `sudo apt install clang` or from conda-forge, or name it in HANDLOOM_CLANG",
};

impl Tool {
    /// A command that runs it.
    pub fn command(self) -> Command {
        Command::new(std::env::var_os(self.variable).unwrap_or_else(|| self.program.into()))
    }

    /// Runs it with these arguments, and returns its standard output.
    pub fn output(self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        self.run(self.command().args(arguments))
    }

    /// Runs a command of its own, and returns the standard output.
    pub fn run(self, command: &mut Command) -> Result<String> {
        run(command, self.install)
    }
}

/// Runs a command to its end, and returns its standard output. `if_missing` is the advice if there is no such program.
pub fn run(command: &mut Command, if_missing: &str) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::new(format!("`{program}` was not found")).note(if_missing),
        _ => Error::new(format!("cannot run `{program}`: {error}")),
    })?;
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    if output.status.success() {
        return Ok(stdout.into_owned());
    }
    let lines: Vec<_> = stderr.lines().chain(stdout.lines()).collect();
    let first_error = lines.iter().position(|line| line.to_lowercase().contains("error"));
    let shown: Vec<_> = lines
        .iter()
        .skip(first_error.unwrap_or(lines.len().saturating_sub(LINES_SHOWN)))
        .take(LINES_SHOWN)
        .copied()
        .collect();
    let error = Error::new(format!("`{program}` failed with {}", output.status));
    Err(if shown.is_empty() { error } else { error.note(&shown.join("\n")) })
}
