//! Outside programs, and the cache of what they make.

mod cache;
mod guardian;
mod known;

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

pub(crate) use cache::{Key, cached, root as cache_folder};
pub(crate) use guardian::{dismiss, scratch};
pub use known::*;

use crate::diagnostic::{Error, Result};

/// The most lines of a failed program's output that are shown.
const LINES_SHOWN: usize = 25;

/// A program that some commands need.
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    /// Its names on the `PATH`, the preferred one first.
    pub programs: &'static [&'static str],
    /// The environment variable that names another program to use.
    pub variable: &'static str,
    /// The oldest version that works, as its first two numbers.
    pub oldest: (u32, u32),
    /// What it is needed for.
    pub enables: &'static str,
    /// How to get it.
    pub install: &'static str,
}

impl Tool {
    /// A command that runs it.
    pub fn command(self) -> Command {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let is_installed =
            |name: &&&str| std::env::split_paths(&folders).any(|folder| folder.join(name).is_file());
        let usual = || PathBuf::from(self.programs.iter().find(is_installed).unwrap_or(&self.programs[0]));
        let program = path_in(self.variable).unwrap_or_else(usual);
        // Some commands are run in another folder.
        let is_path = program.components().count() > 1;
        Command::new(std::path::absolute(&program).ok().filter(|_| is_path).unwrap_or(program))
    }

    /// Runs it with these arguments, and returns its standard output.
    pub fn output(self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        self.run(self.command().args(arguments))
    }

    /// Runs a command of its own, and returns the standard output. If it fails for being too old, the error says so.
    pub fn run(self, command: &mut Command) -> Result<String> {
        let output = finish(command, self.install)?;
        succeeded(command, output).map_err(|error| {
            self.version_line().ok().and_then(|line| self.check_age(line).err()).unwrap_or(error)
        })
    }

    /// The line that gives its version. Fails if it is missing or too old.
    pub fn version(self) -> Result<String> {
        self.check_age(self.version_line()?)
    }

    fn version_line(self) -> Result<String> {
        let mut command = self.command();
        let mut output = finish(command.arg("--version"), self.install)?;
        // nextpnr answers on standard error.
        output.stdout.extend(&output.stderr);
        let text = succeeded(&command, output)?;
        Ok(text.lines().find(|line| version_in(line).is_some()).unwrap_or(text.trim()).into())
    }

    fn check_age(self, line: String) -> Result<String> {
        match version_in(&line).is_some_and(|found| found < self.oldest) {
            true => Err(Error::new(format!("{line} is too old")).note(self.install)),
            false => Ok(line),
        }
    }
}

/// The path in an environment variable. An empty one counts as unset.
fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The first two numbers of the first `1.2` in a line.
fn version_in(line: &str) -> Option<(u32, u32)> {
    line.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
        let mut numbers = word.split('.').map(|number| number.parse().ok());
        numbers.next()?.zip(numbers.next()?)
    })
}

/// Runs a command to its end, and returns its standard output. `if_missing` is the advice if there is no such program.
pub fn run(command: &mut Command, if_missing: &str) -> Result<String> {
    finish(command, if_missing).and_then(|output| succeeded(command, output))
}

/// Runs a command to its end, however that goes.
pub(crate) fn finish(command: &mut Command, if_missing: &str) -> Result<Output> {
    let output = guardian::adopt(command)?.stdin(Stdio::null()).output();
    let program = command.get_program().display();
    output.map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::new(format!("`{program}` was not found")).note(if_missing),
        _ => Error::new(format!("cannot run `{program}`: {error}")),
    })
}

fn succeeded(command: &Command, output: Output) -> Result<String> {
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    if output.status.success() {
        return Ok(stdout.into_owned());
    }
    let lines: Vec<_> = stderr.lines().chain(stdout.lines()).collect();
    let first_error = lines
        .iter()
        .position(|line| line.to_lowercase().contains("error") || line.contains("undefined reference"));
    let first = first_error.unwrap_or(lines.len().saturating_sub(LINES_SHOWN));
    let shown: Vec<_> = lines.iter().skip(first).take(LINES_SHOWN).copied().collect();
    let error = Error::new(format!("`{}` failed with {}", command.get_program().display(), output.status));
    Err(if shown.is_empty() { error } else { error.note(&shown.join("\n")) })
}
