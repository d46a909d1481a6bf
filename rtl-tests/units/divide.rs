use super::integer::{Exact, binary};
use crate::bench::*;

/// Dividing by zero gives a quotient whose magnitude is all ones, and leaves the dividend as remainder.
const DIVISIONS: [(&str, Exact); 4] = [
    ("divui", |a, b, _| a.checked_div(b).unwrap_or(u128::MAX)),
    ("remui", |a, b, _| a.checked_rem(b).unwrap_or(a)),
    ("divsi", |a, b, width| {
        let (a, b) = (signed(a, width), signed(b, width));
        a.checked_div(b).unwrap_or(if a < 0 { 1 } else { -1 }) as u128
    }),
    ("remsi", |a, b, width| signed(a, width).checked_rem(signed(b, width)).map_or(a, |rest| rest as u128)),
];

cases!(|cases| {
    for (op, exact) in DIVISIONS {
        let divide = |width| binary(op, width, exact);
        cases.extend([1, 7].map(divide));
        cases.extend([0, 1, 12].map(|latency| divide(5).attr("latency", latency)));
        cases.extend(corners(5).into_iter().chain([3, 4]).map(|by| divide(5).constant(1, by)));
        cases.extend([divide(1).constant(1, 1), divide(5).constant(0, 16)]);
    }
    let [_, (remui, unsigned), (divsi, signed), _] = DIVISIONS;
    cases.extend([binary(divsi, 65, signed).attr("latency", 3), binary(remui, 32, unsigned).constant(1, 10)]);
});
