use crate::bench::*;

cases!(|cases| for op in ["load", "store"] {
    for ports in [[int(1), int(1)], [int(7), int(65)], [int(32), float(32)]] {
        cases.push(Case::new(op, &ports, &ports).lanes([(0..1, 0..1), (1..2, 1..2)]).gives(<[_]>::to_vec));
    }
});
