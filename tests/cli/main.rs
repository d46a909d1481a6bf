//! The command line, as users call it.

mod compile;
mod docs;
mod files;
mod optimise;
mod placement;
mod simulate;
mod surroundings;
mod timing;
mod usage;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder to run commands in. It starts with a copy of `examples/`' files, and its path has a space.
struct Desk(TempDir);

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::Builder::new().prefix("my desk").tempdir().unwrap());
        for example in ["euclid", "prefix_sum"] {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(example);
            desk.write(&format!("{example}.mlir"), fs::read(folder.join(format!("{example}.mlir"))).unwrap());
            for data in ["inputs", "expect"] {
                desk.write(
                    &format!("{example}.{data}"),
                    fs::read(folder.join(format!("{data}.json"))).unwrap(),
                );
            }
        }
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a line of shell, with `handloom` on the path.
    fn run(&self, line: &str) -> Ran {
        let binary = Path::new(env!("CARGO_BIN_EXE_handloom"));
        let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let output =
            Command::new("sh").args(["-c", line]).current_dir(&self.0).env("PATH", path).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, 0, "{line}\n{}{}", ran.out, ran.err);
        ran.out
    }

    /// What a command says when it exits with 1.
    #[track_caller]
    fn fails(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, 1, "{line}\n{}{}", ran.out, ran.err);
        ran.out + &ran.err
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        let ran = self.run(&format!("{line} --json"));
        let value: Value =
            serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{line}\n{}{}", ran.out, ran.err));
        assert_eq!(ran.code, i32::from(value["status"] != "pass"), "{line}\n{value}\n{}", ran.err);
        value
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
