//! From C, LLVM IR or `cf` MLIR to a control-flow graph, and from that to Handshake.

pub(crate) mod analysis;
pub mod c;
mod cf;
pub mod cfg;
pub(crate) mod circuit;
pub mod llvm;
pub(crate) mod lower;
pub(crate) mod raise;
mod tidy;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfg::Cfg;

use crate::diagnostic::{Error, Result, Source, quoted};

/// How to read C and LLVM IR.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[group(id = "frontend")]
pub struct Options {
    /// Look for C headers in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// Define a C macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub define: Vec<String>,
    /// The number of words behind a pointer parameter
    #[arg(long = "array", value_name = "NAME=LENGTH", value_parser = length)]
    pub lengths: Vec<(String, u32)>,
}

fn length(text: &str) -> Result<(String, u32), &'static str> {
    let parsed =
        text.split_once('=').and_then(|(name, length)| Some((name.to_owned(), length.parse().ok()?)));
    parsed.ok_or("write a parameter's name, `=` and a number of words")
}

/// An input file, by its kind.
pub enum File {
    /// One that has control flow.
    Program(Program),
    /// MLIR that does not.
    Handshake(Arc<Source>),
}

/// The text of a program.
pub enum Program {
    /// `.c`.
    C(c::Unit),
    /// `.ll`.
    Llvm(Arc<Source>),
    /// MLIR with `func.func`.
    Cf(Arc<Source>),
}

impl File {
    /// Reads a file and, if it is C, runs clang on it.
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        Ok(Self::Program(match extension.as_deref() {
            Some("c") => Program::C(c::Unit::compile(path, options)?),
            Some("cpp" | "cc" | "cxx" | "h" | "hpp") => {
                let error = Error::new(format!(
                    "{} is named like C++ or a header, and only C is read",
                    path.display()
                ));
                return Err(error.note("if it holds C, give it the extension .c"));
            }
            Some("ll") => Program::Llvm(Source::read(path)?),
            _ => match Source::read(path)? {
                text if cf::is_cf(text.text()) => Program::Cf(text),
                text => return Ok(Self::Handshake(text)),
            },
        }))
    }

    /// The files that it includes, but for the system's.
    pub(crate) fn headers(&self) -> &[PathBuf] {
        if let Self::Program(Program::C(unit)) = self { unit.headers() } else { &[] }
    }
}

impl Program {
    /// Its kernel as a valid, tidy graph.
    pub fn kernel(&self, top: Option<&str>, options: &Options) -> Result<Cfg> {
        match self {
            Self::C(unit) => unit.program()?.kernel(top),
            Self::Llvm(ir) => llvm::Program::new(ir, &options.lengths, None)?.kernel(top),
            Self::Cf(text) => {
                let mut cfg = cf::parse(text, top)?;
                tidy::simplify(&mut cfg);
                Ok(cfg)
            }
        }
    }
}

/// The most instructions that inlining and unrolling may make.
const MAX_NODES: usize = 2_000_000;

/// Picks the kernel from the functions with a body, each with whether another calls it: the one asked for, the
/// one named like the file, or the only one that nothing but `main` calls.
fn choose_top<'a>(defined: &[(&'a str, bool)], asked: Option<&str>, file: &str) -> Result<&'a str> {
    let named = |wanted: &str| defined.iter().map(|function| function.0).find(|name| *name == wanted);
    let offered = defined.iter().filter(|function| function.0 != "main" || defined.len() == 1);
    let list = offered.take(20).map(|function| quoted(function.0)).collect::<Vec<_>>().join(", ");
    let stem = Path::new(file).file_stem().and_then(|stem| stem.to_str()).filter(|stem| *stem != "main");
    let roots: Vec<_> = defined.iter().filter(|(name, is_called)| !is_called && *name != "main").collect();
    match (asked, stem.and_then(named), &roots[..]) {
        _ if defined.is_empty() => Err(Error::new("the input has no function with a body")),
        (Some(name), ..) => named(name)
            .ok_or_else(|| Error::new(format!("no function {} with a body; there is {list}", quoted(name)))),
        (None, Some(name), _) | (None, None, &[&(name, _)]) => Ok(name),
        _ => Err(Error::new(format!("choose the top function with --top: {list}"))),
    }
}
