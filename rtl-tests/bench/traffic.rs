//! The world around one unit: producers, consumers and a memory, each as awkward as the protocol allows.

use fastrand::Rng;

use super::group::{Unit, Wire};
use super::record::{Record, Sample};
use super::{Stream, mask};

/// Tokens for each operand in a run.
const TOKENS: usize = 128;
/// After this many cycles every run turns calm, and the unit must drain.
const ROUGH_CYCLES: usize = 320;
/// Each port draws a new pace this often.
const SPELL: usize = 32;
/// In how many cycles of 16 a port may act.
const PACES: [u8; 5] = [1, 5, 8, 14, 16];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weather {
    /// Nothing ever waits.
    Calm,
    /// No result is taken, so the unit fills.
    Blocked,
    /// Each port stalls at random.
    Stalls,
    /// The same, and operands withdraw their tokens, as behind a lazy fork.
    Fickle,
}

pub struct Traffic<'a> {
    pub record: Record<'a>,
    rng: Rng,
    cycle: usize,
    now: Vec<Sample>,
    paces: Vec<u8>,
    /// How many tokens each operand has taken.
    taken: Vec<usize>,
    /// The present words of each memory operand, and the word that it has just read.
    memories: Vec<(Stream, Option<u128>)>,
    /// The run is over in this cycle, unless an operand takes another token.
    end: usize,
    patience: usize,
}

impl<'a> Traffic<'a> {
    pub fn new(unit: &'a Unit, weather: Weather, seed: u64) -> Self {
        let (mut rng, ports, shape) = (Rng::with_seed(seed), unit.ports.len(), unit.op().shape());
        let fed = unit.case.streams(&mut rng, TOKENS);
        let patience = 16 + 2 * (shape.latency + shape.capacity * shape.interval) as usize;
        Self {
            rng,
            cycle: 0,
            now: vec![Sample::default(); ports],
            paces: vec![0; ports],
            taken: vec![0; fed.len()],
            memories: fed.iter().map(|words| (words.clone(), None)).collect(),
            end: patience + if weather == Weather::Calm { 0 } else { ROUGH_CYCLES },
            patience,
            record: Record { unit, weather, fed, ports: vec![Vec::new(); ports] },
        }
    }

    pub fn is_over(&self) -> bool {
        self.cycle >= self.end
    }

    pub fn pin(&mut self, wire: &Wire) -> &mut u128 {
        self.now[wire.port].pin(wire.suffix)
    }

    /// Chooses the unit's inputs for this cycle. Whatever means nothing is noise.
    pub fn drive(&mut self) {
        let (unit, before) = (self.record.unit, self.now.clone());
        let weather = if self.cycle < ROUGH_CYCLES { self.record.weather } else { Weather::Calm };
        for wire in unit.wires.iter().filter(|wire| wire.is_driven) {
            *self.pin(wire) = self.rng.u128(..) & mask(wire.width);
        }
        for (port, ty) in unit.case.ports().enumerate() {
            if self.cycle.is_multiple_of(SPELL) {
                self.paces[port] = PACES[self.rng.usize(..PACES.len())];
            }
            let is_operand = port < self.taken.len();
            let acts = match weather {
                Weather::Calm => true,
                Weather::Blocked => is_operand,
                Weather::Stalls | Weather::Fickle => self.rng.u8(..16) < self.paces[port],
            };
            match (is_operand, ty.is_handshake()) {
                (true, true) => {
                    let waits = before[port].is("_valid") && !before[port].is("_ready");
                    let token = self.next_token(port).filter(|_| acts || waits && weather != Weather::Fickle);
                    *self.now[port].pin("_valid") = token.is_some().into();
                    token.into_iter().for_each(|data| *self.now[port].pin("") = data);
                }
                (true, false) => {
                    self.memories[port].1.into_iter().for_each(|word| *self.now[port].pin("_loadData") = word)
                }
                (false, true) => *self.now[port].pin("_ready") = acts.into(),
                (false, false) => {}
            }
        }
    }

    fn next_token(&self, operand: usize) -> Option<u128> {
        let next = |operand: usize| self.record.fed[operand].get(self.taken[operand]).copied();
        match &self.record.unit.case.last {
            Some((last, others)) if *last == operand && others.iter().any(|&other| next(other).is_some()) => {
                None
            }
            _ => next(operand),
        }
    }

    /// Takes the edge, once the unit's outputs have been sensed.
    pub fn clock(&mut self) {
        self.cycle += 1;
        for (operand, (ty, sample)) in self.record.unit.case.operands.iter().zip(&self.now).enumerate() {
            if !ty.is_handshake() {
                let (words, read) = &mut self.memories[operand];
                *read = sample.read().and_then(|address| words.get(address).copied());
                sample.write().into_iter().for_each(|(address, word)| words[address] = word);
            } else if sample.moved().is_some() {
                self.taken[operand] += 1;
                self.end = self.end.max(self.cycle + self.patience);
            }
        }
        self.record.ports.iter_mut().zip(&self.now).for_each(|(port, &sample)| port.push(sample));
    }
}
