//! Holding a unit's records to its case, the protocol, its shape and its model.

use handloom::ir::{Bits, IBig};
use handloom::sim::interpreter::Solo;
use handloom::sim::protocol::Promise;

use super::case::Lane;
use super::group::Unit;
use super::traffic::Weather;
use super::{Checked, Record, ensure};

pub fn unit(unit: &Unit, records: &[Record<'_>]) -> Checked {
    for (seed, record) in records.iter().enumerate() {
        let checked = takes_everything(record)
            .and_then(|()| (unit.case.check)(record))
            .and_then(|()| keeps_the_protocol(record))
            .and_then(|()| agrees_with_its_model(record));
        checked.map_err(|fault| format!("{fault} (run {seed}, {:?})", record.weather))?;
    }
    unit.case.lanes.iter().try_for_each(|lane| has_its_shape(unit, lane, records))
}

fn takes_everything(record: &Record<'_>) -> Checked {
    for (operand, _) in record.unit.case.operands.iter().enumerate().filter(|(_, ty)| ty.is_handshake()) {
        let (taken, fed) = (record.moves(operand).count(), record.fed[operand].len());
        ensure!(taken == fed, "in{operand} took {taken} of its {fed} tokens");
    }
    Ok(())
}

fn keeps_the_protocol(record: &Record<'_>) -> Checked {
    let Unit { case, ports, .. } = record.unit;
    let mut promises =
        vec![Promise { valid: record.weather != Weather::Fickle, data: true }; case.operands.len()];
    promises.extend(Promise::of_results(&record.unit.op().shape(), &promises, case.results.len()));
    for (((name, ty), promise), samples) in ports.iter().zip(promises).zip(&record.ports) {
        for (cycle, sample) in samples.iter().enumerate().filter(|_| ty.is_handshake()) {
            ensure!(!promise.valid || !sample.is("_withdrawn"), "{name} withdrew its token in cycle {cycle}");
            ensure!(!promise.data || !sample.is("_changed"), "{name} changed its token in cycle {cycle}");
        }
    }
    Ok(())
}

fn agrees_with_its_model(record: &Record<'_>) -> Checked {
    let (unit, bits) = (record.unit, |word: u128| Bits::wrap(IBig::from(word), 128));
    let mut solo = Solo::new(unit.op())?;
    for (operand, _) in unit.case.operands.iter().enumerate().filter(|(_, ty)| !ty.is_handshake()) {
        solo.memory(operand).words = record.fed[operand].iter().copied().map(bits).collect();
    }
    for cycle in 0..record.ports[0].len() {
        let ports = || {
            unit.ports.iter().zip(&record.ports).map(|((name, ty), all)| (name, ty, all[cycle])).enumerate()
        };
        for (port, (.., sample)) in ports().filter(|(_, (_, ty, _))| ty.is_handshake()) {
            solo.drive(port, sample.token().map(bits), sample.is("_ready"));
        }
        solo.step();
        for (port, (name, ty, sample)) in ports() {
            let write = sample.write().map(|(address, word)| (address, bits(word)));
            let agrees = if ty.is_handshake() {
                solo.sense(port) == (sample.token().map(bits).as_ref(), sample.is("_ready"))
            } else if port < record.fed.len() {
                write.is_none_or(|(address, word)| solo.memory(port).words[address] == word)
            } else {
                let word = solo.memory(port).access(sample.read(), write);
                word.zip(record.ports[port].get(cycle + 1))
                    .is_none_or(|(word, next)| word == bits(next.get("_loadData")))
            };
            ensure!(
                agrees,
                "the model differs on {name} in cycle {cycle}, where it has {:x?}",
                solo.sense(port)
            );
        }
    }
    Ok(())
}

fn has_its_shape(unit: &Unit, (operands, results): &Lane, records: &[Record<'_>]) -> Checked {
    let (shape, first_result) = (unit.op().shape(), unit.case.operands.len());
    let results = first_result + results.start..first_result + results.end;
    let calm = records.iter().find(|record| record.weather == Weather::Calm).ok_or("no run was calm")?;
    let mut departures: Vec<_> =
        results.clone().flat_map(|port| calm.moves(port)).map(|(cycle, _)| cycle).collect();
    departures.sort_unstable();
    let latency = departures.first().copied();
    // A skid slot that starts full needs a cycle to drain.
    let interval = departures[unit.case.preloaded..].windows(2).map(|pair| pair[1] - pair[0]).max();
    let most_held = |record: &Record<'_>| {
        let moved = |ports: std::ops::Range<usize>, cycle: usize| {
            ports.filter(|&port| record.ports[port][cycle].moved().is_some()).count() as isize
        };
        let held = (0..record.ports[0].len()).scan(unit.case.preloaded as isize, |held, cycle| {
            *held += moved(operands.clone(), cycle) - moved(results.clone(), cycle);
            Some((*held).max(0) as usize)
        });
        held.max()
    };
    let capacity = records.iter().filter_map(most_held).max();
    for (name, measured, stated) in [
        ("latency", latency, shape.latency),
        ("interval", interval, shape.interval),
        ("capacity", capacity, shape.capacity),
    ] {
        let measured = measured.ok_or("too few tokens came out to measure")?;
        ensure!(measured == stated as usize, "its {name} is {measured}, but its shape says {stated}");
    }
    Ok(())
}
