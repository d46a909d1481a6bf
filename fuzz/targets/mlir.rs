//! MLIR at both levels. Handshake that is read must print as a fixed point.

#![no_main]

use handloom::diagnostic::Source;
use handloom::frontend::Program;
use handloom::mlir;
use handloom_fuzz::{REGISTRY, build, build_program, settle};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("fuzz.mlir", text);
    settle(build_program(&Program::Cf(source.clone())));
    settle(mlir::parse(&source, &REGISTRY).and_then(|module| {
        let printed = mlir::print(&module);
        let again =
            mlir::parse(&Source::new("printed.mlir", &*printed), &REGISTRY).expect("it reads its own");
        assert_eq!(mlir::print(&again), printed);
        build(module)
    }));
});
