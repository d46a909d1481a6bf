use crate::bench::*;

const MERGE: Proof = Proof::by_induction(include_str!("../proofs/merge.sv"));
const CONTROL_MERGE: Proof = Proof::by_induction(include_str!("../proofs/control_merge.sv"));

/// Tokens leave in the order in which they were taken, and a second result says where each came from.
fn in_order_of_arrival(record: &Record<'_>) -> Checked {
    let (indices, data): (Stream, Stream) =
        record.arrivals().into_iter().map(|(at, data)| (at as u128, data)).unzip();
    let mut results = [data, indices].into_iter().take(record.unit.case.results.len()).enumerate();
    results.try_for_each(|(result, stream)| record.expect(result, &stream))
}

cases!(|cases| for ty in token_types() {
    for (inputs, index) in [(1, 1), (2, 1), (3, 2), (3, 65), (9, 4)] {
        let is_small = ty.width() <= 1 && inputs <= 3 && index <= 2;
        for (op, results, proof) in
            [("merge", &[ty][..], MERGE), ("control_merge", &[ty, int(index)], CONTROL_MERGE)]
        {
            let case = Case::new(op, &vec![ty; inputs], results).lanes([(0..inputs, 0..1)]);
            cases.push(case.checked_by(in_order_of_arrival).proved(is_small.then_some(proof)));
        }
    }
});
