//! Rendering long texts on all cores.

use std::io::{self, Write};

use rayon::prelude::*;

/// Items rendered by one task.
const CHUNK: usize = 512;

/// Renders `items` in parallel and writes the text in order, holding only a few chunks of it at a time.
pub fn write_all<T: Sync>(
    out: &mut dyn Write,
    items: &[T],
    render: impl Fn(&T, &mut String) + Sync,
) -> io::Result<()> {
    let mut texts = vec![String::new(); 4 * rayon::current_num_threads()];
    for batch in items.chunks(CHUNK * texts.len()) {
        batch.par_chunks(CHUNK).zip(&mut texts).for_each(|(chunk, text)| {
            chunk.iter().for_each(|item| render(item, text));
        });
        for text in &mut texts {
            out.write_all(text.as_bytes())?;
            text.clear();
        }
    }
    Ok(())
}
