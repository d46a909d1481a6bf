//! The two files that pass between us and the harness. Both are 32-bit words; `harness.cpp` lists their order.

use super::bench::Layout;
use crate::ir::{Bits, IBig, Type};
use crate::sim::{Call, Deadlock, Ending, Outcome, Settings, Traffic, Values};

fn words_of(ty: Type) -> u32 {
    ty.width().div_ceil(32)
}

pub(super) fn write(
    layout: &Layout,
    calls: &[Call],
    settings: Settings,
    patience: u64,
    first_row: u64,
) -> Vec<u8> {
    let mut job = vec![settings.stall.is_some().into(), settings.stall.unwrap_or(0)];
    job.extend(
        [settings.max_cycles, patience, first_row]
            .into_iter()
            .flat_map(|long| [long as u32, (long >> 32) as u32]),
    );
    job.extend([layout.channels as u32, layout.ports.len() as u32]);
    for port in &layout.ports {
        job.extend([
            port.is_argument.into(),
            port.ty.words().unwrap_or(0),
            port.ty.width(),
            port.drive,
            port.sense,
        ]);
    }
    job.push(calls.len() as u32);
    for (words, port) in calls.iter().flat_map(|call| call.arguments.iter().zip(&layout.ports)) {
        for word in words.iter().map(Bits::unsigned) {
            job.extend(
                (0..words_of(port.ty) as usize).map(|limb| Bits::wrap(&word >> (32 * limb), 32).low() as u32),
            );
        }
    }
    job.into_iter().flat_map(u32::to_ne_bytes).collect()
}

pub(super) fn read(
    layout: &Layout,
    report: &[u8],
    settings: Settings,
    lately: Vec<Traffic>,
) -> Option<Outcome> {
    let mut report = report.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes));
    let mut outputs = Vec::new();
    let mut tag = report.next()?;
    while tag == 0 {
        let mut values = Values::default();
        for port in &layout.ports {
            let count = port.ty.words().or((!port.is_argument && port.ty.width() > 0).then_some(1));
            let mut word = |_| {
                let limbs = (0..words_of(port.ty) as usize)
                    .map(|limb| Some(IBig::from(report.next()?) << (32 * limb)));
                limbs.sum::<Option<IBig>>().map(|value| Bits::wrap(value, port.ty.width()))
            };
            let words = count
                .map_or(Some(None), |count| (0..count).map(&mut word).collect::<Option<_>>().map(Some))?;
            if port.is_argument { &mut values.arguments } else { &mut values.results }.push(words);
        }
        outputs.push(values);
        tag = report.next()?;
    }
    let cycles = u64::from(report.next()?) | u64::from(report.next()?) << 32;
    let ending = match tag {
        1 => Ending::Finished,
        2 => Ending::Timeout,
        _ => {
            let channels = report
                .by_ref()
                .take(layout.channels)
                .map(|state| (state & 2 != 0, state & 1 != 0))
                .collect::<Vec<_>>();
            let missing =
                report.enumerate().filter(|&(_, taken)| taken == 0).map(|(result, _)| result).collect();
            (channels.len() == layout.channels).then_some(Ending::Deadlock(Deadlock { channels, missing }))?
        }
    };
    Some(Outcome { ending, cycles, outputs, settings, lately })
}
