//! C, LLVM IR and `cf` input, from the command line and against native code.

mod cf;
mod fuzz;
mod kernels;
mod names;
mod refusals;

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use handloom::diagnostic::Source;
use handloom::frontend::cfg::Cfg;
use handloom::frontend::{Options, c};
use handloom::tools::CLANG;

/// Runs `handloom` in a folder with these files, and returns whether it succeeded and all that it printed.
fn handloom(files: &[(&str, &str)], arguments: &str) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_handloom"));
    let output = command.args(arguments.split(' ')).current_dir(&folder).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{printed}");
    (output.status.success(), printed)
}

/// The graph of the only kernel in some C.
fn graph(text: &str) -> Cfg {
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let unit = c::Unit::compile(file.path(), &Options::default()).unwrap();
    unit.program().unwrap().kernel(None).unwrap()
}

/// What clang's optimiser makes of a C file. It keeps the calls of the kernel.
fn optimised(path: &Path) -> Arc<Source> {
    let flags = "-S -emit-llvm -o- -w -g -O2 -fgnu89-inline -fno-inline-functions -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-math-errno";
    let include = concat!("-I", env!("CARGO_MANIFEST_DIR"), "/include");
    let flags = flags.split(' ').chain([include, "-ffp-contract=off", "-fno-discard-value-names"]);
    Source::new("optimised.ll", CLANG.run(CLANG.command().args(flags).arg(path)).unwrap())
}
