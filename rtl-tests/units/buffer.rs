use handloom::dialect::buffer::BufferKind::{self, *};

use crate::bench::*;

const QUEUE: &str = include_str!("../proofs/buffer.sv");

pub fn buffer(ty: Type, kind: BufferKind, slots: u32, latency: u32) -> Case {
    let case = Case::new("buffer", &[ty], &[ty]).attr("bufferType", kind as u32);
    case.attr("numSlots", slots).attr("dvLatency", latency).gives(<[_]>::to_vec)
}

fn init(ty: Type, is_set: bool) -> Case {
    let mut case =
        Case::new("init", &[ty], &[ty]).attr("hw.parameters", format!("{{INIT_TOKEN = {is_set}}}"));
    case.preloaded = 1;
    case.gives(move |ins| vec![[&[if is_set { mask(ty.width()) } else { 0 }], &ins[0][..]].concat()])
}

cases!(|cases| {
    let mut kinds = vec![(OneSlotBreakDv, 1, 1), (OneSlotBreakR, 1, 0), (OneSlotBreakDvr, 1, 1)];
    kinds.extend(
        [1, 2, 3, 4, 7, 16, 33]
            .into_iter()
            .flat_map(|slots| [(FifoBreakNone, slots, 0), (FifoBreakDv, slots, 1)]),
    );
    kinds.extend(
        [1, 2, 3, 8]
            .into_iter()
            .flat_map(|latency| [(ShiftRegister, latency, latency), (Counter, 1, latency)]),
    );
    for ty in token_types() {
        let proof = (ty.width() <= 1).then_some(Proof::by_induction(QUEUE));
        for &(kind, slots, latency) in &kinds {
            // The noise in the gaps of a long shift register keeps an induction from closing.
            let is_noisy = kind == ShiftRegister && slots > 2 && ty.width() == 1;
            let proof = if is_noisy { Some(Proof::bounded(QUEUE, 12)) } else { proof };
            cases.push(buffer(ty, kind, slots, latency).proved(proof.filter(|_| slots.max(latency) <= 3)));
        }
        cases.extend([init(ty, false).proved(proof), init(ty, true)]);
    }
    // FIFOs of this size are built on LUT RAM. The bound lets one fill, and its pointers wrap.
    let in_ram =
        [(FifoBreakNone, 0), (FifoBreakDv, 1)].map(|(kind, latency)| buffer(int(4), kind, 7, latency));
    cases.extend(in_ram.map(|case| case.proved(Some(Proof::bounded(QUEUE, 10)))));
});
