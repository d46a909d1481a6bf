use crate::bench::*;

const PROOF: Proof = Proof::by_induction(include_str!("../proofs/mux.sv"));

fn mux(ty: Type, inputs: usize, index_width: u32) -> Case {
    Case::new("mux", &[vec![int(index_width)], vec![ty; inputs]].concat(), &[ty])
        .fed(move |rng, ins| {
            ins[0].fill_with(|| rng.u128(..inputs as u128));
            for input in 0..inputs {
                let wanted = ins[0].iter().filter(|&&index| index == input as u128).count();
                ins[1 + input].truncate(wanted);
            }
        })
        .gives(|ins| {
            let mut data: Vec<_> = ins[1..].iter().map(|stream| stream.iter().copied()).collect();
            vec![ins[0].iter().filter_map(|&index| data[index as usize].next()).collect()]
        })
}

cases!(|cases| for ty in token_types() {
    for (inputs, index_width) in [(1, 1), (2, 1), (3, 2), (2, 65), (9, 4)] {
        cases.push(
            mux(ty, inputs, index_width)
                .proved((matches!(ty.width(), 0 | 7) && index_width < 65).then_some(PROOF)),
        );
    }
});
