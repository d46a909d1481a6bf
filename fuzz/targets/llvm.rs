//! Textual LLVM IR.

#![no_main]

use handloom::diagnostic::Source;
use handloom::frontend::Program;
use handloom_fuzz::{build_program, settle};

libfuzzer_sys::fuzz_target!(|text: &str| settle(build_program(&Program::Llvm(Source::new("fuzz.ll", text)))));
