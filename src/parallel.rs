//! Work on all cores whose results are needed in order.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

/// Items handled by one task.
const CHUNK: usize = 512;

/// Has `fill` put the results for `0..count` into buffers in parallel, and hands those to `drain` in order, to be
/// emptied. One batch of buffers is filled while the one before is drained, and no more are held.
pub fn in_order<B: Default + Send, E>(
    count: usize,
    fill: impl Fn(Range<usize>, &mut B) + Sync,
    mut drain: impl FnMut(&mut B) -> Result<(), E>,
) -> Result<(), E> {
    if count <= CHUNK {
        let mut buffer = B::default();
        fill(0..count, &mut buffer);
        return drain(&mut buffer);
    }
    let width = 4 * rayon::current_num_threads();
    let [mut filling, mut full] = [(); 2].map(|()| (0..width).map(|_| B::default()).collect::<Vec<_>>());
    for start in (0..count).step_by(CHUNK * width) {
        let chunk =
            |number: usize| count.min(start + CHUNK * number)..count.min(start + CHUNK * (number + 1));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                filling.par_iter_mut().enumerate().for_each(|(at, buffer)| fill(chunk(at), buffer))
            });
            full.iter_mut().try_for_each(&mut drain)
        })?;
        std::mem::swap(&mut filling, &mut full);
    }
    full.iter_mut().try_for_each(drain)
}

/// Renders `items` in parallel, and writes the text in order.
pub fn write_all<T: Sync>(
    out: &mut dyn Write,
    items: &[T],
    render: impl Fn(&T, &mut String) + Sync,
) -> io::Result<()> {
    in_order(
        items.len(),
        |chunk, text: &mut String| items[chunk].iter().for_each(|item| render(item, text)),
        |text| out.write_all(text.as_bytes()).map(|()| text.clear()),
    )
}
