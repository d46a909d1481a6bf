use std::fs;
use std::process::Command;

use handloom::dialect::steering::{ForkOp, MuxOp};
use handloom::ir::OpHandle;

use crate::{assert_has, function, parse};

#[test]
fn a_handle_is_a_view_of_an_op_of_its_kind() {
    let module = parse(&function("%y = fork [1] %x : <i8>\nend %y : <i8>"));
    let op = module.ops().next().unwrap();
    assert_eq!(op.cast::<ForkOp>().map(OpHandle::id), Some(op.id()));
    assert_eq!(op.cast::<MuxOp>(), None);
}

/// Compiles the check alone, with an id of this type and a handle with these further fields.
fn compile(id: &str, fields: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let program = format!(
        "#[derive(Clone, Copy)] pub struct OpId({id});
        #[path = {:?}] mod handle;
        #[derive(Clone, Copy)] struct MyOp(OpId, {fields});
        impl handle::OpHandle for MyOp {{
            fn from_id(_: OpId) -> Self {{ loop {{}} }}
            fn id(self) -> OpId {{ self.0 }}
        }}
        fn main() {{ handle::assert_holds_no_data::<MyOp>() }}",
        concat!(env!("CARGO_MANIFEST_DIR"), "/src/ir/handle.rs"),
    );
    fs::write(folder.path().join("main.rs"), program).unwrap();
    let output = Command::new("rustc")
        .args(["--edition=2024", "--emit=obj", "main.rs"])
        .current_dir(&folder)
        .output()
        .unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

#[test]
fn a_handle_with_a_field_does_not_compile_whatever_the_size_of_an_id() {
    for id in ["u32", "u64"] {
        assert_eq!(compile(id, ""), Ok(()));
        assert_has(&compile(id, "bool").unwrap_err(), &["keep the op's state in its attributes", "MyOp"]);
    }
}
