use crate::bench::*;

/// The unit's only port has this wire high in every cycle.
fn always(wire: &'static str) -> impl Fn(&Record<'_>) -> Checked {
    move |record| {
        ensure!(record.ports[0].iter().all(|sample| sample.is(wire)), "{wire} was low");
        Ok(())
    }
}

cases!(|cases| {
    cases.push(Case::new("source", &[], &[Type::CONTROL]).lanes([]).checked_by(always("_valid")));
    cases
        .extend(token_types().map(|ty| Case::new("sink", &[ty], &[]).lanes([]).checked_by(always("_ready"))));
    for (width, value) in
        WIDTHS.into_iter().flat_map(|width| corners(width).into_iter().map(move |value| (width, value)))
    {
        let constant = Case::new("constant", &[Type::CONTROL], &[int(width)]);
        cases.push(constant.attr("value", format!("{value} : i{width}")).computes(move |_, _| value));
    }
});
