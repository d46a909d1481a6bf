//! Turning RTL and a C++ driver into a program. The run-time library, the driver and the program are each cached.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::diagnostic::{OnPath, Result};
use crate::tools::{self, CXX, Key, VERILATOR};

pub(super) const HARNESS: &str = include_str!("../../../verilator/harness.cpp");
/// The interface between a driver and a model, and the only file that is compiled with the model.
const MODEL_HEADER: &str = include_str!("../../../verilator/model.h");
const MODEL_SOURCE: &str = include_str!("../../../verilator/model.cpp");

const VERILATOR_FLAGS: &str = "--cc --prefix Vbench --Mdir . --no-timing --timescale 1ns/1ps --x-initial unique \
    -Wno-fatal -Wno-lint -Wno-style --unroll-count 8192";
const CXX_FLAGS: &str = "-O1 -w -std=c++17 -pthread";

/// A simulation program that is yet to be built.
pub struct Verilated<'a> {
    /// The name and the text of each RTL file.
    pub sources: Vec<(String, Vec<u8>)>,
    /// The top module. Its ports are those that `verilator/model.h` describes.
    pub top: &'a str,
    /// The C++ that holds `main`, and drives the model through `model.h`.
    pub main: &'a str,
    /// Whether it can write a waveform.
    pub trace: bool,
}

impl Verilated<'_> {
    /// The path of the program, in the cache.
    pub fn build(&self) -> Result<PathBuf> {
        let tools =
            Key::default().with(VERILATOR.version()?).with(CXX.version()?).with(CXX_FLAGS).with(MODEL_HEADER);
        let start = tools
            .clone()
            .with(VERILATOR_FLAGS)
            .with(MODEL_SOURCE)
            .with(self.main)
            .with(self.top)
            .with([self.trace.into()]);
        let key = self.sources.iter().fold(start, |key, (name, text)| key.with(name).with(text));
        Ok(tools::cached("models", &key, |entry| self.make(&tools, &entry.join("model")))?.join("model"))
    }

    fn make(&self, tools: &Key, program: &Path) -> Result<()> {
        let work = tools::scratch()?;
        let write = |name: &str, text: &[u8]| {
            fs::write(work.path().join(name), text).on("write", &work.path().join(name))
        };
        self.sources.iter().try_for_each(|(name, text)| write(name, text))?;
        let mut verilator = VERILATOR.command();
        verilator.current_dir(&work).args(VERILATOR_FLAGS.split(' ')).args(["--top-module", self.top]);
        verilator
            .args(self.trace.then_some("--trace"))
            .args(self.sources.iter().map(|(name, _)| format!("./{name}")));
        let (verilated, library) =
            rayon::join(|| VERILATOR.run(&mut verilator), || Library::new(tools, self.main, self.trace));
        let (_, library) = (verilated?, library?);

        // One translation unit reads Verilator's headers once.
        let files = fs::read_dir(&work)
            .on("read", work.path())?
            .flatten()
            .map(|file| file.file_name().to_string_lossy().into_owned());
        let includes: String = files
            .filter(|name| name.ends_with(".cpp"))
            .map(|name| format!("#include \"{name}\"\n"))
            .collect();
        write("model.h", MODEL_HEADER.as_bytes())?;
        write("all.cpp", (includes + MODEL_SOURCE).as_bytes())?;
        let mut compiler = compiler(&library.headers);
        compiler
            .current_dir(&work)
            .arg("-include")
            .arg(&library.precompiled)
            .args(self.trace.then_some("-DHANDLOOM_TRACE"));
        CXX.run(compiler.arg("all.cpp").args(&library.objects).arg("-o").arg(program)).map(drop)
    }
}

fn compiler(headers: &Path) -> std::process::Command {
    let mut compiler = CXX.command();
    compiler.args(CXX_FLAGS.split(' ')).arg("-I").arg(headers).arg("-I").arg(headers.join("vltstd"));
    compiler
}

/// All that is the same for every model.
struct Library {
    headers: PathBuf,
    precompiled: PathBuf,
    objects: Vec<PathBuf>,
}

impl Library {
    fn new(tools: &Key, main: &str, trace: bool) -> Result<Self> {
        let headers = Path::new(VERILATOR.output(["--getenv", "VERILATOR_ROOT"])?.trim()).join("include");
        let include = |file: &str| format!("#include \"{file}\"\n");
        let mut units = vec![
            ("common.h", "common.h.gch", include("verilated.h")),
            ("part.cpp", "part.o", main.to_owned()),
        ];
        let parts = ["verilated.cpp", "verilated_threads.cpp"]
            .into_iter()
            .chain(trace.then_some("verilated_vcd_c.cpp"));
        units.extend(parts.map(|part| ("part.cpp", "part.o", include(part))));
        let build = |(source, output, text): &(&str, &str, String)| {
            let key = tools.clone().with(headers.as_os_str().as_encoded_bytes()).with(text);
            tools::cached("runtime", &key, |entry| {
                fs::write(entry.join(source), text)
                    .and_then(|()| fs::write(entry.join("model.h"), MODEL_HEADER))
                    .on("write", entry)?;
                CXX.run(compiler(&headers).current_dir(entry).args(["-c", source, "-o", output])).map(drop)
            })
        };
        let entries: Vec<_> = units.par_iter().with_max_len(1).map(build).collect::<Result<_>>()?;
        let objects = entries[1..].iter().map(|entry| entry.join("part.o")).collect();
        Ok(Self { precompiled: entries[0].join("common.h"), headers, objects })
    }
}
