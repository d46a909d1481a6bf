//! A group in Verilator. The model runs in a process of its own, one cycle for each message.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use askama::Template;
use handloom::sim::verilator::Verilated;

use super::traffic::{Traffic, Weather};
use super::{Checked, Group, Record, ensure, judge};

/// Each run has its own seed, and so its own initial state and data.
const RUNS: [Weather; 8] = {
    use Weather::*;
    [Calm, Blocked, Stalls, Stalls, Stalls, Stalls, Fickle, Fickle]
};
/// Verilator gives a vector of fewer words another C++ type.
const FEWEST_WORDS: usize = 3;

#[derive(Template)]
#[template(path = "../rtl-tests/bench/bench.sv")]
pub struct Bench<'a> {
    group: &'a Group,
    /// For each wire of each unit, its first word in `drive` or `sense`.
    places: Vec<Vec<usize>>,
    driven_words: usize,
    sensed_words: usize,
}

impl<'a> Bench<'a> {
    pub fn new(group: &'a Group) -> Self {
        let (mut words, mut places) = ([FEWEST_WORDS; 2], Vec::new());
        for unit in &group.units {
            let mut place = |is_driven: bool, width: u32| {
                let next = &mut words[usize::from(is_driven)];
                std::mem::replace(next, *next + width.div_ceil(32) as usize)
            };
            places.push(unit.wires.iter().map(|wire| place(wire.is_driven, wire.width)).collect());
        }
        Self { group, places, sensed_words: words[0], driven_words: words[1] }
    }

    /// Its own file and the group's.
    pub fn sources(&self) -> Checked<Vec<(String, Vec<u8>)>> {
        Ok(self.group.files.clone().into_iter().chain([("bench.sv".into(), self.render()?.into())]).collect())
    }

    fn run(&self, model: &Path, weather: Weather, seed: usize) -> Checked<Vec<Record<'a>>> {
        let arguments = [seed, self.driven_words, self.sensed_words].map(|number| number.to_string());
        let mut child =
            Command::new(model).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, mut output) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
        let (mut drive, mut sense) = (vec![0; 4 * self.driven_words], vec![0; 4 * self.sensed_words]);
        let units = self.group.units.iter().enumerate();
        let mut all: Vec<_> =
            units.map(|(at, unit)| Traffic::new(unit, weather, (seed << 16 | at) as u64)).collect();
        while !all.iter().all(Traffic::is_over) {
            for (traffic, places) in
                all.iter_mut().zip(&self.places).filter(|(traffic, _)| !traffic.is_over())
            {
                traffic.drive();
                for (wire, place) in
                    traffic.record.unit.wires.iter().zip(places).filter(|(wire, _)| wire.is_driven)
                {
                    let length = wire.width.div_ceil(8) as usize;
                    drive[4 * place..][..length].copy_from_slice(&traffic.pin(wire).to_le_bytes()[..length]);
                }
            }
            input.write_all(&drive)?;
            output.read_exact(&mut sense)?;
            for (traffic, places) in
                all.iter_mut().zip(&self.places).filter(|(traffic, _)| !traffic.is_over())
            {
                for (wire, place) in
                    traffic.record.unit.wires.iter().zip(places).filter(|(wire, _)| !wire.is_driven)
                {
                    let bytes = sense[4 * place..][..wire.width.div_ceil(8) as usize].iter();
                    *traffic.pin(wire) = bytes.rfold(0, |word, &byte| word << 8 | u128::from(byte));
                }
                traffic.clock();
            }
        }
        drop(input);
        ensure!(child.wait()?.success(), "the model failed");
        Ok(all.into_iter().map(|traffic| traffic.record).collect())
    }
}

/// Runs every unit in every weather, and judges what it did.
pub fn simulate(group: &Group) -> Checked {
    let bench = Bench::new(group);
    let main = include_str!("driver.cpp");
    let model = Verilated { sources: bench.sources()?, top: "bench", main, trace: false }.build()?;
    let mut records: Vec<_> = group.units.iter().map(|_| Vec::new()).collect();
    for (seed, weather) in RUNS.into_iter().enumerate() {
        records.iter_mut().zip(bench.run(&model, weather, seed)?).for_each(|(runs, run)| runs.push(run));
    }
    group.each(|number, unit| judge::unit(unit, &records[number]))
}
