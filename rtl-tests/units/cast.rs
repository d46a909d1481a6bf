use crate::bench::*;

cases!(|cases| for (narrow, wide, latency) in
    [(1, 1, 0), (1, 7, 0), (7, 32, 2), (32, 32, 0), (33, 65, 0), (65, 100, 1)]
{
    let cast = |op, from, to| Case::new(op, &[int(from)], &[int(to)]).attr("latency", latency);
    cases.push(cast("extui", narrow, wide).computes(|a, _| a));
    cases.push(cast("extsi", narrow, wide).computes(move |a, _| signed(a, narrow) as u128));
    cases.push(cast("trunci", wide, narrow).computes(|a, _| a));
});
