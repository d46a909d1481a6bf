use super::integer::binary;
use crate::bench::*;

cases!(|cases| {
    let multiply = |width| binary("muli", width, |a, b, _| a.wrapping_mul(b));
    // The product is split from 19 bits, and differently from 35.
    for width in [1, 7, 18, 19, 32, 34, 35, 65] {
        cases.push(multiply(width));
        cases.extend([0, 1, 2].map(|latency| multiply(width).attr("latency", latency)));
    }
    cases.extend(corners(32).into_iter().chain([10]).map(|value| multiply(32).constant(1, value)));
    cases.push(multiply(65).constant(0, mask(65) / 3).attr("latency", 7));
});
