use super::integer::{Exact, binary};
use crate::bench::*;

const SHIFTS: [(&str, Exact); 3] = [
    ("shli", |a, by, _| a << by.min(127)),
    ("shrui", |a, by, _| a >> by.min(127)),
    ("shrsi", |a, by, width| (signed(a, width) >> by.min(127)) as u128),
];

cases!(|cases| for (op, exact) in SHIFTS {
    for width in WIDTHS {
        let shift = || binary(op, width, exact);
        cases.extend([shift(), shift().constant(0, mask(width) ^ mask(width) >> 1 | 1)]);
        // Some amounts are small in their low 32 or 64 bits.
        let amounts =
            [0, u128::from(width) - 1, width.into(), 1 << 31, (1 << 32) + 1, (1 << 64) + 1, mask(width)];
        cases.extend(amounts.into_iter().filter(|&by| by <= mask(width)).map(|by| shift().constant(1, by)));
    }
    cases.push(binary(op, 7, exact).attr("latency", 1));
});
