//! Comparing every output with what it should be.

use std::fmt;

use serde::Serialize;

use super::data::json_word;
use super::{Call, Ending, Explanation, Outcome, show};
use crate::ir::{Bits, Scalar, Type};
use crate::netlist::Netlist;

/// The most differences that are listed.
const MOST_DIFFERENCES: usize = 10;

/// How a run went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It finished, and every output that is known is right.
    Pass,
    /// It finished with a wrong output.
    Mismatch,
    /// Nothing moves any more.
    Deadlock,
    /// The limit of cycles was reached.
    Timeout,
}

/// One wrong word.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The call, counted from 0.
    pub call: usize,
    /// The argument or result.
    pub name: String,
    /// The word's position, in a memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    /// What came out, as a number and in hexadecimal.
    pub got: String,
    /// What should have.
    pub expected: String,
}

/// The judgement of a run. It serialises to what `--json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// How it went.
    pub status: Status,
    /// The number of the last edge; after a deadlock, of the last at which a token moved.
    pub cycles: u64,
    /// How many calls were made in them, one after the other.
    pub calls: usize,
    /// How many words were compared.
    pub compared: usize,
    /// How many of them are wrong.
    pub wrong: usize,
    /// The first of those.
    pub differences: Vec<Difference>,
    /// The results of the last call, by name.
    pub results: serde_json::Map<String, serde_json::Value>,
    /// Why a run that did not finish did not.
    #[serde(flatten)]
    pub hang: Explanation,
}

/// Bit for bit, except that one NaN is as good as another: neither C nor IEEE-754 fixes their bits.
fn same(got: &Bits, expected: &Bits, ty: Type) -> bool {
    let is_nan = |word: &Bits| match ty.scalar() {
        Some(Scalar::Float(32)) => f32::from_bits(word.low() as u32).is_nan(),
        Some(Scalar::Float(64)) => f64::from_bits(word.low()).is_nan(),
        _ => false,
    };
    got == expected || is_nan(got) && is_nan(expected)
}

impl Verdict {
    /// Judges what a simulator made of these calls.
    pub fn new(netlist: &Netlist<'_>, calls: &[Call], outcome: &Outcome) -> Self {
        let (module, func) = (netlist.module(), netlist.module().func(netlist.top()));
        let (differences, results, hang) = Default::default();
        let mut verdict = Self {
            status: Status::Pass,
            cycles: outcome.cycles,
            calls: calls.len(),
            compared: 0,
            wrong: 0,
            differences,
            results,
            hang,
        };
        for (number, (call, outputs)) in calls.iter().zip(&outcome.outputs).enumerate() {
            for ((name, ty, got), (_, _, expected)) in
                outputs.outputs(module, func).zip(call.expected.outputs(module, func))
            {
                verdict.compare(number, name, ty, got.unwrap_or_default(), expected.unwrap_or_default());
            }
        }
        match &outcome.ending {
            Ending::Finished if verdict.wrong > 0 => verdict.status = Status::Mismatch,
            Ending::Finished => {}
            Ending::Timeout => {
                verdict.status = Status::Timeout;
                verdict.hang = Explanation::of_timeout(netlist, outcome);
            }
            Ending::Deadlock(deadlock) => {
                verdict.status = Status::Deadlock;
                verdict.hang = Explanation::of_deadlock(netlist, calls, outcome, deadlock);
            }
        }
        verdict
    }

    fn compare(&mut self, call: usize, name: &str, ty: Type, got: &[Bits], expected: &[Bits]) {
        if let ([word], true) = (got, ty.is_handshake()) {
            self.results.insert(name.into(), json_word(word, ty));
        }
        self.compared += expected.len();
        let both = |word: &Bits| format!("{} ({word:#x})", show(word, ty));
        for (index, (got, expected)) in
            got.iter().zip(expected).enumerate().filter(|(_, (got, expected))| !same(got, expected, ty))
        {
            self.wrong += 1;
            if self.differences.len() < MOST_DIFFERENCES {
                let index = ty.words().map(|_| index);
                self.differences.push(Difference {
                    call,
                    name: name.into(),
                    index,
                    got: both(got),
                    expected: both(expected),
                });
            }
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cycles, calls, compared, wrong, .. } = self;
        let took =
            if *calls > 1 { format!("{cycles} cycles in {calls} calls") } else { format!("{cycles} cycles") };
        match self.status {
            Status::Pass if *compared == 0 => write!(f, "pass: {took}, with no expected values to compare")?,
            Status::Pass => write!(f, "pass: {took}, {compared} of {compared} words right")?,
            Status::Mismatch => write!(f, "mismatch: {took}, {wrong} of {compared} words wrong")?,
            Status::Deadlock => write!(f, "deadlock: nothing has moved since cycle {cycles}")?,
            Status::Timeout => {
                write!(f, "timeout: still running after {cycles} cycles; --max-cycles allows more")?
            }
        }
        for Difference { call, name, index, got, expected } in &self.differences {
            let (index, call) = (
                index.map(|index| format!("[{index}]")),
                (*call > 0).then(|| format!(" in call {}", call + 1)),
            );
            write!(
                f,
                "\n  {name}{} is {got}{}, not {expected}",
                index.unwrap_or_default(),
                call.unwrap_or_default()
            )?;
        }
        if self.status == Status::Pass {
            self.results.iter().try_for_each(|(name, value)| {
                write!(f, "\n  {name} = {}", value.to_string().trim_matches('"'))
            })?;
        }
        self.hang.explanation.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}
