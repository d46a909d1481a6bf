use super::{Context, Pass};
use crate::diagnostic::Result;
use crate::ir::{Module, verify_each};
use crate::timing::Delays;

/// Attaches the context's annotations to the ops that exist so far, so that later passes see them.
pub(super) const ANNOTATE: Pass = Pass {
    name: "annotate",
    description: "Check the delays on ops, and attach those of --annotations",
    needs_names: true,
    run: annotate,
};

fn annotate(module: &mut Module, context: &Context) -> Result<()> {
    verify_each(module, Delays::verify)?;
    context.annotations.iter().try_for_each(|figures| figures.apply(module).map(drop))
}
