//! Data for a call, as JSON and as `.dat` files.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use handloom::diagnostic::Source;
use handloom::ir::Module;
use handloom::mlir;
use handloom::sim::vectors;
use handloom_fuzz::{REGISTRY, settle};
use tempfile::TempDir;

const PORTS: &str = r#"handshake.func @f(%a: memref<3xi8>, %x: !handshake.channel<f32>, %y: !handshake.channel<i70>)
    -> !handshake.channel<i70> attributes {argNames = ["a", "x", "y"], resNames = ["out0"]} {
  end %y : <i70>
}"#;

static MODULE: LazyLock<Module> = LazyLock::new(|| mlir::parse(&Source::new("f", PORTS), &REGISTRY).unwrap());
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("INPUT_VECTORS")).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (top, json) = (MODULE.top(None).unwrap(), FOLDER.path().join("data.json"));
    fs::write(&json, bytes).unwrap();
    settle(vectors::from_json(&MODULE, top, Some(&json), Some(&json)));
    for (name, part) in ["a", "x", "y"].into_iter().zip(bytes.split(|&byte| byte == b'|')) {
        fs::write(FOLDER.path().join(format!("INPUT_VECTORS/input_{name}.dat")), part).unwrap();
    }
    settle(vectors::from_folder(&MODULE, top, FOLDER.path()));
});
