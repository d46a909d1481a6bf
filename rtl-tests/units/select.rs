use crate::bench::*;

cases!(|cases| for ty in WIDTHS.map(int) {
    let chosen =
        |ins: &[Stream]| vec![(0..ins[0].len()).map(|at| ins[2 - ins[0][at] as usize][at]).collect()];
    cases.push(Case::new("select", &[int(1), ty, ty], &[ty]).gives(chosen));
});
