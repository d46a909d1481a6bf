//! SDF, timing reports, annotation files and device files.

#![no_main]

use std::sync::LazyLock;

use handloom::diagnostic::Source;
use handloom::flow::{Annotated, Design, Options};
use handloom::mlir;
use handloom::timing::{AnnotationFile, Device, Timing};
use handloom_fuzz::{REGISTRY, settle};

static DESIGN: LazyLock<Design> = LazyLock::new(|| {
    let source = Source::new("euclid.mlir", include_str!("../../examples/euclid/euclid.mlir"));
    Design::new(mlir::parse(&source, &REGISTRY).unwrap(), &Options::default()).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("fuzz", text);
    let annotate = |file| Annotated::new(DESIGN.module.clone(), file, &Options::default());
    settle(AnnotationFile::parse(&source).and_then(annotate));
    settle(Device::parse(&source).and_then(|device| Ok(Timing::new(&DESIGN.netlist()?, &device)?.period())));
});
