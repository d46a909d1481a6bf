use std::cmp::Ordering;

use crate::bench::*;

const ORDERS: [fn(Ordering) -> bool; 4] =
    [Ordering::is_lt, Ordering::is_le, Ordering::is_gt, Ordering::is_ge];

/// The codes are eq, ne, the four signed orders and the four unsigned.
fn compare(code: usize, width: u32) -> Case {
    let holds = move |a: u128, b: u128| match code {
        0 => a == b,
        1 => a != b,
        2..6 => ORDERS[code - 2](signed(a, width).cmp(&signed(b, width))),
        _ => ORDERS[code - 6](a.cmp(&b)),
    };
    Case::new("cmpi", &[int(width); 2], &[int(1)])
        .attr("predicate", code)
        .computes(move |a, b| holds(a, b).into())
}

cases!(|cases| for code in 0..10 {
    cases.extend(WIDTHS.map(|width| compare(code, width)));
    cases.extend(corners(7).into_iter().map(|value| compare(code, 7).constant(1, value)));
    cases.push(compare(code, 65).constant(0, mask(65)).attr("latency", 1));
});
