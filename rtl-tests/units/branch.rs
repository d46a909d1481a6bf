use crate::bench::*;

const PROOF: Proof = Proof::by_induction(include_str!("../proofs/branch.sv"));

fn steered(ins: &[Stream]) -> Vec<Stream> {
    let side =
        |wanted| ins[0].iter().zip(&ins[1]).filter(|pair| *pair.0 == wanted).map(|pair| *pair.1).collect();
    vec![side(1), side(0)]
}

cases!(|cases| for ty in token_types() {
    let branch = Case::new("cond_br", &[int(1), ty], &[ty, ty]).lanes([(0..1, 0..2), (1..2, 0..2)]);
    cases.push(branch.gives(steered).proved(Some(PROOF)));
    cases.push(Case::new("br", &[ty], &[ty]).gives(<[_]>::to_vec));
});
