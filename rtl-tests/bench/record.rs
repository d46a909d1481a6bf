//! All that was on a unit's wires in one run.

use handloom::ir::Scalar;

use super::group::Unit;
use super::traffic::Weather;
use super::{Checked, Stream, ensure};

/// One port in one cycle: a channel's wires, or a memory's.
#[derive(Clone, Copy, Default)]
pub struct Sample([u128; 6]);

impl Sample {
    /// The wire with this suffix.
    pub fn pin(&mut self, suffix: &str) -> &mut u128 {
        &mut self.0[match suffix {
            "" | "_loadData" => 0,
            "_valid" | "_loadEn" => 1,
            "_ready" | "_loadAddr" => 2,
            "_withdrawn" | "_storeEn" => 3,
            "_changed" | "_storeAddr" => 4,
            _ => 5,
        }]
    }

    pub fn get(mut self, suffix: &str) -> u128 {
        *self.pin(suffix)
    }

    pub fn is(self, suffix: &str) -> bool {
        self.get(suffix) != 0
    }

    pub fn token(self) -> Option<u128> {
        self.is("_valid").then(|| self.get(""))
    }

    pub fn moved(self) -> Option<u128> {
        self.token().filter(|_| self.is("_ready"))
    }

    pub fn read(self) -> Option<usize> {
        self.is("_loadEn").then(|| self.get("_loadAddr") as usize)
    }

    pub fn write(self) -> Option<(usize, u128)> {
        self.is("_storeEn").then(|| (self.get("_storeAddr") as usize, self.get("_storeData")))
    }
}

pub struct Record<'a> {
    pub unit: &'a Unit,
    pub weather: Weather,
    /// What each operand was to take; for a memory, its words at the start.
    pub fed: Vec<Stream>,
    /// For each port, operands first, every cycle.
    pub ports: Vec<Vec<Sample>>,
}

impl Record<'_> {
    /// The cycle and the data of each token that moved on a port.
    pub fn moves(&self, port: usize) -> impl Iterator<Item = (usize, u128)> {
        self.ports[port].iter().enumerate().filter_map(|(cycle, sample)| Some((cycle, sample.moved()?)))
    }

    /// The tokens that these operands took, each with its operand, in order of time.
    pub fn arrivals(&self) -> Vec<(usize, u128)> {
        let timed = |operand| self.moves(operand).map(move |(cycle, data)| (cycle, operand, data));
        let mut arrivals: Vec<_> = (0..self.fed.len()).flat_map(timed).collect();
        arrivals.sort_unstable();
        arrivals.into_iter().map(|(_, operand, data)| (operand, data)).collect()
    }

    /// Checks that a result gave just these tokens, in this order. One NaN is as good as another.
    pub fn expect(&self, result: usize, expected: &[u128]) -> Checked {
        let is_nan = |word: u128| match self.unit.case.results[result].scalar() {
            Some(Scalar::Float(32)) => f32::from_bits(word as u32).is_nan(),
            Some(Scalar::Float(64)) => f64::from_bits(word as u64).is_nan(),
            _ => false,
        };
        let sent: Vec<_> = self.moves(self.fed.len() + result).collect();
        let (count, wanted) = (sent.len(), expected.len());
        ensure!(count == wanted, "out{result} gave {count} tokens, not {wanted}");
        for (at, (&(cycle, got), &expected)) in sent.iter().zip(expected).enumerate() {
            ensure!(
                got == expected || is_nan(got) && is_nan(expected),
                "token {at} of out{result}, in cycle {cycle}, is {got:#x}, not {expected:#x}; the operands' were {:x?}",
                self.fed.iter().filter_map(|stream| stream.get(at)).collect::<Vec<_>>()
            );
        }
        Ok(())
    }
}
