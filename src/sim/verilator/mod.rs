//! Running the RTL in Verilator, under the harness in `verilator/`.

mod bench;
mod build;
mod job;
mod monitor;

use std::fs;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use build::Verilated;

use super::{Call, Ending, Meter, Outcome, Settings, Verdict, interpreter};
use crate::diagnostic::{Error, OnPath, Result};
use crate::tools;
use crate::verilog::Rtl;

/// What to observe besides the outputs.
#[derive(Clone, Debug, Default)]
pub struct Probes {
    /// Where to write a VCD waveform of every signal.
    pub trace: Option<PathBuf>,
    /// Whether to fail if any op withdraws or changes a token before it is taken.
    pub check_protocol: bool,
}

/// Runs these calls and judges them. Outputs with no expected values are held to the interpreter's, if it can run the design.
pub fn check(rtl: &Rtl<'_>, calls: Vec<Call>, settings: Settings, probes: &Probes) -> Result<Verdict> {
    let outcome = run(rtl, &calls, settings, probes)?;
    judge(rtl, calls, &outcome)
}

/// The second half of [`check`].
pub fn judge(rtl: &Rtl<'_>, mut calls: Vec<Call>, outcome: &Outcome) -> Result<Verdict> {
    let (netlist, module, settings) = (rtl.netlist(), rtl.netlist().module(), outcome.settings);
    let is_partial = |call: &Call| {
        call.expected.outputs(module, module.func(netlist.top())).any(|(_, _, words)| words.is_none())
    };
    if outcome.ending == Ending::Finished
        && calls.iter().any(is_partial)
        && let Ok(reference) = interpreter::run(netlist, &calls, settings)
    {
        if reference.ending != Ending::Finished {
            return Err(Error::new("the RTL finished, but the interpreter did not")
                .note("`handloom run` says where it stopped"));
        }
        calls.iter_mut().zip(&reference.outputs).for_each(|(call, outputs)| call.expected.fill_from(outputs));
    }
    Ok(Verdict::new(netlist, &calls, outcome))
}

/// Runs these calls one after the other. The model is built only if the cache does not have it.
pub fn run(rtl: &Rtl<'_>, calls: &[Call], settings: Settings, probes: &Probes) -> Result<Outcome> {
    measure(rtl, calls, settings, probes, &mut Meter::at_limit(rtl.netlist(), settings))
}

/// The same, under a meter. The bench can always be metered, so this needs no build of its own.
pub fn measure(
    rtl: &Rtl<'_>,
    calls: &[Call],
    settings: Settings,
    probes: &Probes,
    meter: &mut Meter,
) -> Result<Outcome> {
    let layout = bench::Layout::new(rtl);
    let monitor = if probes.check_protocol { monitor::render(rtl)? } else { String::new() };
    let mut sources = vec![(bench::FILE.to_owned(), layout.render(rtl, &monitor)?.into_bytes())];
    sources.extend(
        probes.check_protocol.then(|| (monitor::CHECKER_FILE.into(), super::protocol::CHECKER.into())),
    );
    for (name, contents) in rtl.files() {
        let mut text = Vec::new();
        contents(&mut text).on("render", Path::new(&name))?;
        sources.push((name, text));
    }
    let model = Verilated { sources, top: bench::TOP, main: build::HARNESS, trace: probes.trace.is_some() }
        .build()?;

    let work = tools::scratch()?;
    let [job, report, waveform] = ["job", "report", "trace.vcd"].map(|name| work.path().join(name));
    fs::write(
        &job,
        job::write(&layout, calls, settings, super::bench::patience(rtl.netlist()), meter.first_cycle()),
    )
    .on("write", &job)?;
    let (rows, writer) = std::io::pipe().on("open a pipe to", &model)?;
    let said = std::thread::scope(|scope| {
        scope.spawn(|| feed(meter, rows));
        // The harness keeps this pipe for the rows, and sends all messages to standard output.
        let mut command = Command::new(&model);
        command.args([&job, &report, &waveform]).stderr(writer);
        tools::run(&mut command, "the cache was cleared meanwhile; run again")
    })?;
    if let Some(trace) = &probes.trace {
        crate::output::replace_file(trace, |out| {
            std::io::copy(&mut fs::File::open(&waveform)?, out).map(drop)
        })?;
    }
    monitor::judge(rtl.netlist(), &said)?;
    job::read(&layout, &fs::read(&report).on("read", &report)?, settings, meter.lately())
        .ok_or("it is cut short")
        .on("read", &report)
}

/// Hands the meter each row as the harness writes it, so that a long run needs no more room than a short one.
fn feed(meter: &mut Meter, rows: impl Read) {
    let (mut rows, mut row) = (BufReader::with_capacity(1 << 16, rows), vec![[0; 4]; meter.words()]);
    let mut cycle = meter.first_cycle();
    while !row.is_empty() && rows.read_exact(row.as_flattened_mut()).is_ok() {
        meter.record(cycle, &row);
        cycle += 1;
    }
}
