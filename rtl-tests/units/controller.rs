//! Operands: the memory, `memStart`, the counts, the loads, each store's address and data, and `ctrlEnd`.

use std::ops::Range;

use crate::bench::*;

/// Loads keep to the lower half and stores to the upper, since the controller does not order them.
const WORDS: u32 = 16;
const HALF: u128 = WORDS as u128 / 2;

#[derive(Clone)]
struct Operands {
    counts: Range<usize>,
    loads: Range<usize>,
    stores: Range<usize>,
}

pub fn controller(counts: usize, loads: usize, stores: usize, address_width: u32, width: u32) -> Case {
    let (address, word) = (int(address_width), int(width));
    let mut ports = vec![(memory(WORDS, width), Source::Argument), (Type::CONTROL, Source::Argument)];
    // A constant count makes the balance narrow, so that it reaches its limits.
    ports.extend(vec![
        (
            int(32),
            if counts == 1 { Source::Constant(stores as u128) } else { Source::Argument }
        );
        counts
    ]);
    ports.extend(vec![(address, Source::Access("load", 0)); loads]);
    ports.extend([(address, Source::Access("store", 0)), (word, Source::Access("store", 1))].repeat(stores));
    ports.push((Type::CONTROL, Source::Argument));
    let (types, sources): (Vec<_>, _) = ports.into_iter().unzip();
    let (first_load, end) = (2 + counts, types.len() - 1);
    let at = Operands {
        counts: 2..first_load,
        loads: first_load..first_load + loads,
        stores: first_load + loads..end,
    };
    let mut case = Case::new("mem_controller", &types, &[vec![word; loads], vec![Type::CONTROL]].concat());
    (case.sources, case.last) = (sources, Some((end, at.counts.clone().collect())));
    let fed = at.clone();
    case.attr("connectedBlocks", format!("{:?}", Vec::from_iter(0..counts.max(1))))
        .lanes((loads > 0).then_some((first_load..first_load + 1, 0..1)))
        .fed(move |rng, ins| feed(&fed, rng, ins))
        .checked_by(move |record| check(&at, record))
}

fn feed(at: &Operands, rng: &mut fastrand::Rng, ins: &mut [Stream]) {
    [1, at.stores.end].into_iter().for_each(|control| ins[control].truncate(1));
    ins[at.loads.clone()].iter_mut().for_each(|load| load.fill_with(|| rng.u128(..HALF)));
    ins[at.stores.clone()]
        .iter_mut()
        .step_by(2)
        .for_each(|store| store.fill_with(|| HALF + rng.u128(..HALF)));
    let (counts, stores) = (at.counts.len(), at.stores.len() / 2);
    for (block, count) in ins[at.counts.clone()].iter_mut().enumerate() {
        count.fill((0..stores).filter(|store| store % counts == block).count() as u128);
    }
}

fn check(at: &Operands, record: &Record<'_>) -> Checked {
    for (result, addresses) in record.fed[at.loads.clone()].iter().enumerate() {
        record.expect(
            result,
            &Vec::from_iter(addresses.iter().map(|&address| record.fed[0][address as usize])),
        )?;
    }
    let mut stored = Vec::new();
    for store in at.stores.clone().step_by(2) {
        let pairs = record.moves(store).zip(record.moves(store + 1));
        stored.extend(pairs.map(|((cycle, address), (_, word))| (cycle, (address as usize, word))));
    }
    stored.sort_unstable();
    let written = record.ports[0].iter().enumerate().filter_map(|(cycle, pins)| Some((cycle, pins.write()?)));
    ensure!(written.eq(stored.iter().copied()), "the writes are not the stores that were taken");
    record.expect(at.loads.len(), &[0])?;
    let ended = record.ports[record.ports.len() - 1].iter().position(|sample| sample.is("_valid"));
    let awaited = record.moves(1).chain(record.moves(at.stores.end)).map(|(cycle, _)| cycle);
    ensure!(ended > awaited.chain(stored.last().map(|store| store.0)).max(), "memEnd came early");
    Ok(())
}

cases!(|cases| for (counts, loads, stores) in
    [(0, 1, 0), (0, 3, 0), (1, 0, 1), (1, 1, 1), (1, 2, 2), (3, 5, 4)]
{
    cases.extend(
        [(4, 1), (4, 65), (32, 7)].map(|(address, width)| controller(counts, loads, stores, address, width)),
    );
});
