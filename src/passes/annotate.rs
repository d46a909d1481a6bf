use super::Pass;

/// Attaches the context's annotations to the ops that exist so far, so that later passes see them.
pub(super) const ANNOTATE: Pass = Pass {
    name: "annotate",
    description: "Attach the figures of --annotations to the ops that exist so far",
    needs_names: true,
    run: |module, context| context.annotations.iter().try_for_each(|figures| figures.apply(module).map(drop)),
};
