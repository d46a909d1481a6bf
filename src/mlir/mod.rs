//! MLIR text in and out. It follows each op's declared syntax, and knows no op but `module` and `func`.

mod attrs;
mod body;
pub(crate) mod cursor;
mod file;
mod op;
mod print;
mod print_attr;
mod statement;
mod types;

pub use file::parse;
pub use print::{print, print_op, write};

/// The attributes that hold an op's block and name in text. In memory they are not attributes.
const BLOCK_KEY: &str = "handshake.bb";
const NAME_KEY: &str = "handshake.name";
/// The function attributes that hold the names of its ports.
const ARGUMENT_NAMES_KEY: &str = "argNames";
const RESULT_NAMES_KEY: &str = "resNames";
/// The function attribute that the word `private` stands for.
const VISIBILITY_KEY: &str = "sym_visibility";
