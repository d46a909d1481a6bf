use crate::bench::*;

/// A read gives the word as it was before that edge's write, and the output holds until the next read.
fn ram(width: u32, contents: Stream, listed: String) -> Case {
    let ty = memory(contents.len() as u32, width);
    let value = format!("dense<{listed}> : tensor<{}xi{width}>", contents.len());
    Case::new("ram", &[], &[ty]).attr("initialValue", value).lanes([]).checked_by(move |record| {
        let (mut words, mut output) = (contents.clone(), None);
        for (cycle, pins) in record.ports[0].iter().enumerate() {
            ensure!(output.is_none_or(|word| word == pins.get("_loadData")), "a wrong word in cycle {cycle}");
            output = pins.read().map_or(output, |address| words.get(address).copied());
            if let Some((address, word)) = pins.write().filter(|write| write.0 < words.len()) {
                words[address] = word;
            }
        }
        Ok(())
    })
}

cases!(|cases| for (width, length) in WIDTHS.into_iter().zip([1, 5, 64, 2]) {
    let words = stream(&mut fastrand::Rng::with_seed(1), width, length);
    cases.push(ram(width, words.clone(), format!("{words:?}")));
    cases.push(ram(width, vec![1; length], "1".into()));
});
