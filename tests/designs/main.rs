//! Whole designs, through the command line: hierarchy, users' own RTL, and the ops that no C kernel produces.

mod external;
mod hierarchy;
mod optional;
mod rare_ops;

use std::collections::BTreeMap;
use std::fs;
use std::process::Output;

use serde_json::Value;
use tempfile::TempDir;

/// A folder with `design.mlir` in it, in which commands run.
struct Project(TempDir);

impl Project {
    fn new(design: &str) -> Self {
        Self(tempfile::tempdir().unwrap()).with("design.mlir", design)
    }

    fn with(self, name: &str, text: &str) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn data(self, inputs: Value, expected: Value) -> Self {
        self.with("in.json", &inputs.to_string()).with("out.json", &expected.to_string())
    }

    fn output(&self, line: &str) -> Output {
        assert_cmd::cargo::cargo_bin_cmd!("handloom")
            .current_dir(&self.0)
            .args(line.split_whitespace())
            .output()
            .unwrap()
    }

    /// What a command that succeeds prints.
    fn says(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.output(line);
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "{line}: {stdout}{stderr}");
        stdout
    }

    /// Checks that a command is refused with a message, the quoted source apart, that has all these words.
    fn refuses(&self, line: &str, words: &[&str]) {
        let output = self.output(line);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        let said: String = message.lines().filter(|line| !line.contains(" |")).collect();
        assert!(words.iter().all(|word| said.contains(word)), "{line}: no {words:?} in {message}");
    }

    /// The cycles of a run that gives the expected outputs.
    fn cycles(&self, command: &str) -> u64 {
        let line = format!("{command} design.mlir --inputs in.json --expect out.json --json");
        let verdict: Value = serde_json::from_str(&self.says(&line)).unwrap();
        assert!(verdict["compared"].as_u64() > Some(0));
        verdict["cycles"].as_u64().unwrap()
    }

    /// The interpreter and the RTL give the expected outputs in the same time, with and without stalls.
    fn passes(&self) {
        for stalls in ["", "--stall 7"] {
            assert_eq!(
                self.cycles(&format!("run {stalls}")),
                self.cycles(&format!("sim --check-protocol {stalls}"))
            );
        }
    }

    /// Compiles, and checks that the IR that comes out gives the same RTL again. Returns that RTL by file name.
    fn rtl(&self, options: &str) -> BTreeMap<String, String> {
        self.says(&format!("compile design.mlir -o first {options}"));
        self.says("compile first/top.mlir -o second");
        let [first, second] = ["first/rtl", "second/rtl"].map(|folder| {
            let files = fs::read_dir(self.0.path().join(folder)).unwrap().map(Result::unwrap);
            files
                .map(|file| {
                    (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())
                })
                .collect()
        });
        assert_eq!(first, second);
        first
    }
}
