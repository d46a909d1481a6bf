//! Explaining a circuit by name: deadlocks, profiles and pictures.

mod browser;
mod deadlock;
mod page;
mod profile;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

/// An example, perhaps edited, in a folder of its own with its data.
struct Circuit(TempDir);

impl Circuit {
    /// `name` is a kernel of the tutorial, or a folder of `examples/`.
    fn new(name: &str) -> Self {
        let examples = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("examples");
        let files = match examples.join(name).is_dir() {
            true => {
                [format!("{name}/{name}.mlir"), format!("{name}/inputs.json"), format!("{name}/expect.json")]
            }
            false => ["mlir", "json", "expect.json"].map(|end| format!("tutorial/{name}.{end}")),
        };
        let [text, inputs, expect] = files.map(|file| fs::read_to_string(examples.join(file)).unwrap());
        let circuit = Self::of(&text, &inputs);
        circuit.write("expect.json", &expect);
        circuit
    }

    fn of(text: &str, inputs: &str) -> Self {
        let circuit = Self(TempDir::new().unwrap());
        circuit.write("circuit.mlir", text);
        circuit.write("inputs.json", inputs);
        circuit.write("expect.json", "{}");
        circuit
    }

    fn edit(self, before: &str, after: &str) -> Self {
        let text = self.read("circuit.mlir");
        assert!(text.contains(before), "there is no `{before}`");
        self.write("circuit.mlir", &text.replacen(before, after, 1));
        self
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.path(file), text).unwrap();
    }

    /// Runs a command on the circuit. Returns its exit status and all that it prints.
    fn handloom(&self, command: &str, options: &str) -> (i32, String) {
        let mut handloom = std::process::Command::new(env!("CARGO_BIN_EXE_handloom"));
        let output = handloom
            .current_dir(&self.0)
            .args([command, "circuit.mlir"])
            .args(options.split_whitespace())
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    /// The same with its data, as JSON.
    fn verdict(&self, command: &str, options: &str) -> Value {
        let (_, text) =
            self.handloom(command, &format!("--inputs inputs.json --expect expect.json --json {options}"));
        serde_json::from_str(text.lines().next().unwrap()).unwrap_or_else(|_| panic!("{text}"))
    }
}

/// The entry of a list that has this name.
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array()
        .unwrap()
        .iter()
        .find(|entry| entry["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {list}"))
}
