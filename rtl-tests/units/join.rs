use crate::bench::*;

const PROOF: Proof = Proof::by_induction(include_str!("../proofs/join.sv"));

cases!(|cases| for inputs in [1, 2, 3, 9] {
    for (op, ty) in token_types().map(|ty| ("blocker", ty)).into_iter().chain([("join", Type::CONTROL)]) {
        let case = Case::new(op, &vec![ty; inputs], &[ty]).computes(|first, _| first);
        cases.push(case.proved((op == "join" || ty.width() == 7).then_some(PROOF)));
    }
});
