//! C, through the user's clang.
//!
//! Clang only translates: its optimiser would change with its version, and would lose the source's names.

mod declarations;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::Options;
use super::llvm::{Declared, Original, Program};
use crate::diagnostic::{Error, OnPath, Result, Source, quoted};
use crate::tools::{self, CLANG};

const INTEGRATION: &str = include_str!("../../../include/dynamatic/Integration.h");

/// What every version is asked for. The last three were warnings until clang 16 or 22, and old test benches have them.
const LANGUAGE: &[&str] = &[
    "-xc",
    "-O0",
    "-w",
    "-fno-color-diagnostics",
    "-ffp-contract=off",
    "-fno-math-errno",
    // Without it, a plain `inline` function has no body.
    "-fgnu89-inline",
    "-U_FORTIFY_SOURCE",
    "-Wno-implicit-function-declaration",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
];
const TO_IR: &[&str] =
    &["-S", "-emit-llvm", "-g", "-fdebug-compilation-dir=.", "-fno-discard-value-names", "-o-"];
/// Only this form keeps the bounds of array parameters.
const TO_DECLARATIONS: &[&str] = &["-fsyntax-only", "-Xclang", "-ast-print"];

/// One C file, as clang sees it.
#[derive(Clone)]
pub struct Unit {
    source: Arc<Source>,
    ir: Arc<Source>,
    /// The file again, with macros expanded and bounds worked out.
    printed: String,
    lengths: Vec<(String, u32)>,
    headers: Vec<PathBuf>,
}

impl Unit {
    /// Runs clang.
    pub fn compile(path: &Path, options: &Options) -> Result<Self> {
        let text = std::fs::read(path).on("read", path)?;
        let source = Source::new(path.display().to_string(), String::from_utf8_lossy(&text));
        let ours = tools::scratch()?;
        let header = ours.path().join("dynamatic/Integration.h");
        std::fs::create_dir(ours.path().join("dynamatic"))
            .and_then(|()| std::fs::write(&header, INTEGRATION))
            .on("write", &header)?;
        let flag =
            |flag: &str, value: &dyn AsRef<OsStr>| [flag.as_ref(), value.as_ref()].into_iter().collect();
        let folders = options.include.iter().map(|folder| folder.as_path()).chain([ours.path()]);
        let mut arguments: Vec<OsString> = folders.map(|folder| flag("-I", &folder)).collect();
        arguments.extend(options.define.iter().map(|definition| flag("-D", definition)));
        // Clang would take any other first character for an option or a file of options.
        arguments.push(flag(if source.name().starts_with(['-', '@']) { "./" } else { "" }, &path));
        let run = |goal: &[&str], more: &[&OsStr]| {
            CLANG.run(CLANG.command().args(LANGUAGE).args(goal).args(more).args(&arguments))
        };
        let list = ours.path().join("headers");
        let listing = ["-Xclang", "-header-include-file", "-Xclang"].map(OsStr::new);
        let (ir, printed) = std::thread::scope(|scope| {
            let printed = scope.spawn(|| run(TO_DECLARATIONS, &[&listing[..], &[list.as_ref()]].concat()));
            (run(TO_IR, &[]), printed.join().expect("running a program does not panic"))
        });
        let (ir, printed) = (Source::new(format!("the LLVM IR of {}", source.name()), ir?), printed?);
        let list = std::fs::read(&list).on("read", &list)?;
        let headers = String::from_utf8_lossy(&list).lines().map(PathBuf::from).collect::<IndexSet<_>>();
        let headers = headers.into_iter().filter(|header| !header.starts_with(&ours)).collect();
        Ok(Self { ir, source, printed, lengths: options.lengths.clone(), headers })
    }

    /// The files that it includes, but for the system's.
    pub(crate) fn headers(&self) -> &[PathBuf] {
        &self.headers
    }

    /// Its functions and globals.
    pub fn program(&self) -> Result<Program<'_>> {
        Program::new(&self.ir, &self.lengths, Some(self))
    }
}

impl Original for Unit {
    fn source(&self) -> &Arc<Source> {
        &self.source
    }

    fn declared(&self, function: &str) -> Result<Vec<Declared>> {
        declarations::of(&self.printed, function).ok_or_else(|| {
            Error::new(format!(
                "cannot read the declaration of {} in {}",
                quoted(function),
                self.source.name()
            ))
            .note("declare it as `type name(type parameter, type array[LENGTH], ...)`")
        })
    }
}
