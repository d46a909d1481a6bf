//! Running a C file's own `main`, and recording each call that it makes of a kernel.

use std::fs;
use std::ops::Range;
use std::process::{Command, Output, Stdio};

use super::{Call, Values};
use crate::diagnostic::{Error, OnPath, Result, printable, quoted};
use crate::frontend::c::Unit;
use crate::frontend::llvm::{Interface, Port, Program, word_of};
use crate::ir::{Bits, Func};
use crate::tools::{self, CLANG};

const RECORDER: &str = include_str!("../../include/recorder.c");

/// The words of a kernel's ports around one call.
#[derive(Clone)]
pub struct Recording {
    /// Each input, before the call.
    before: Vec<Vec<Bits>>,
    /// Each input that is an array, after it.
    after: Vec<Option<Vec<Bits>>>,
    result: Option<Vec<Bits>>,
}

impl Recording {
    /// The same call of the kernel's circuit, whose first ports are the kernel's.
    pub fn call(&self, func: &Func) -> Call {
        let (mut arguments, mut expected) = (self.before.clone(), Values::none(func));
        arguments.resize(func.arguments().len(), Vec::new());
        expected.arguments[..self.after.len()].clone_from_slice(&self.after);
        expected.results[0].clone_from(&self.result);
        Call { arguments, expected }
    }
}

/// The calls that a C file's `main` makes of the kernel that `func` was made from.
pub fn calls(unit: &Unit, func: &Func) -> Result<Vec<Call>> {
    let program = unit.program()?;
    let kernel = [program.interface(Some(func.name()))?];
    let ran = program.has_main().then(|| run(&program, &kernel)).transpose()?;
    let recordings = ran.as_ref().map(|(recordings, _)| recordings.concat()).unwrap_or_default();
    if recordings.is_empty() {
        let name = quoted(func.name());
        return Err(match ran.filter(|(_, ended)| !ended.status.success()) {
            Some((_, ended)) => {
                Error::new(format!("`main` ended with {} before it called {name}", ended.status))
                    .note(&last_words(&ended).unwrap_or("it is run in the current folder".into()))
            }
            None => Error::new(format!("the C file has no `main` that calls {name}"))
                .note("write one, or give the data with --inputs FILE.json or --vectors DIR"),
        });
    }
    Ok(recordings.iter().map(|recording| recording.call(func)).collect())
}

/// Builds and runs the program, and returns the calls of each kernel in order.
pub fn record<'a>(program: &'a Program<'a>, kernels: &'a [Interface<'a>]) -> Result<Vec<Vec<Recording>>> {
    run(program, kernels).map(|(recordings, _)| recordings)
}

fn run<'a>(program: &'a Program<'a>, kernels: &'a [Interface<'a>]) -> Result<(Vec<Vec<Recording>>, Output)> {
    let folder = tools::scratch()?;
    let [ir, recorder, binary, calls] =
        ["program.ll", "recorder.c", "program", "calls"].map(|name| folder.path().join(name));
    for (path, text) in [(&ir, &*program.recording(kernels)), (&recorder, RECORDER), (&calls, "")] {
        fs::write(path, text).on("write", path)?;
    }
    CLANG.run(CLANG.command().args(["-w", "-O0", "-o"]).args([&binary, &ir, &recorder]).arg("-lm"))?;
    let mut command = Command::new(&binary);
    let ran = tools::finish(command.env("HANDLOOM_CALLS", &calls).stdout(Stdio::null()), CLANG.install)?;
    // What `main` returns is its own affair; many return the kernel's result.
    if ran.status.code().is_none() {
        let error = Error::new(format!("the C program's `main` was stopped by {}", ran.status));
        let advice =
            "if it ran out of bounds, check that it gives the kernel arrays as long as those declared";
        return Err(error.note(&last_words(&ran).unwrap_or(advice.into())));
    }
    let bytes = fs::read(&calls).on("read", &calls)?;
    let (mut reader, mut recordings) = (Reader(&bytes), vec![Vec::new(); kernels.len()]);
    while !reader.0.is_empty() {
        let number = reader.next(0)?.0.start as usize;
        recordings.get_mut(number).ok_or_else(cut_short)?.push(reader.call(&kernels[number])?);
    }
    Ok((recordings, ran))
}

fn last_words(ran: &Output) -> Option<String> {
    String::from_utf8_lossy(&ran.stderr).lines().last().map(|line| printable(&line.replace("program: ", "")))
}

fn cut_short() -> Error {
    Error::new("the C program ended in the middle of a call of the kernel")
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Where some bytes were, and the bytes.
    fn next(&mut self, length: u64) -> Result<(Range<u64>, &'a [u8])> {
        let (address, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        let (address, (bytes, rest)) =
            (u64::from_le_bytes(*address), rest.split_at_checked(length as usize).ok_or_else(cut_short)?);
        self.0 = rest;
        Ok((address..address + length, bytes))
    }

    fn port(&mut self, port: &Port<'_>) -> Result<(Range<u64>, Vec<Bits>)> {
        let (place, bytes) = self.next(port.bytes())?;
        let words = port
            .word
            .iter()
            .flat_map(|&(ty, size)| bytes.chunks(size as usize).map(move |word| word_of(word, ty)));
        Ok((place, words.collect()))
    }

    fn call(&mut self, Interface { inputs, result, .. }: &Interface<'_>) -> Result<Recording> {
        let (places, before): (Vec<_>, Vec<_>) =
            inputs.iter().map(|port| self.port(port)).collect::<Result<_>>()?;
        let mut again =
            |port: Option<&Port<'_>>| port.map(|port| self.port(port).map(|read| read.1)).transpose();
        let after: Vec<_> =
            inputs.iter().map(|port| again(port.words.map(|_| port))).collect::<Result<_>>()?;
        let changed =
            (0..inputs.len()).filter(|&at| after[at].as_ref().is_some_and(|after| *after != before[at]));
        for (a, b) in changed.flat_map(|a| (0..inputs.len()).map(move |b| (a, b))) {
            if a != b
                && after[b].is_some()
                && places[a].start < places[b].end
                && places[b].start < places[a].end
            {
                let (a, b) = (quoted(&inputs[a].name), quoted(&inputs[b].name));
                return Err(Error::new(format!("`main` passes overlapping arrays as {a} and {b}, and the kernel writes to them"))
                    .note("each array is a memory of its own in the circuit; pass separate arrays of the declared lengths"));
            }
        }
        Ok(Recording { before, after, result: again(result.as_ref())? })
    }
}
