use crate::bench::*;

const EAGER: Proof = Proof::by_induction(include_str!("../proofs/fork.sv"));
const LAZY: Proof = Proof::by_induction(include_str!("../proofs/lazy_fork.sv"));

cases!(|cases| for (op, proof) in [("fork", EAGER), ("lazy_fork", LAZY)] {
    for (ty, outputs) in token_types().into_iter().flat_map(|ty| [1, 2, 3, 9].map(|outputs| (ty, outputs))) {
        let case = Case::new(op, &[ty], &vec![ty; outputs]).gives(move |ins| vec![ins[0].clone(); outputs]);
        cases.push(case.proved((ty.width() <= 1 && outputs <= 3).then_some(proof)));
    }
});
