//! Brings a report or an annotation file to a design.

use std::fmt;
use std::sync::Arc;

use super::{Design, Options};
use crate::diagnostic::{Error, Result, quoted};
use crate::ir::Module;
use crate::passes::Context;
use crate::timing::report::Report;
use crate::timing::{AnnotationFile, Annotations, Applied, Fit, Identifiers};
use crate::verilog::Rtl;

/// Stale entries and unknown instances past this many are counted and not listed.
const MOST_LISTED: usize = 50;

/// How much of a file matched.
#[derive(Clone, Debug, Default)]
pub struct Matched {
    /// For a tool's report, how its cells fell.
    pub fit: Option<Fit>,
    /// What became of the entries.
    pub applied: Applied,
}

impl Matched {
    /// Fails if there were entries and none fitted.
    fn checked(self) -> Result<Self> {
        match &self.applied {
            Applied { entries: 0, stale } if !stale.is_empty() => {
                Err(Error::new("none of the annotations fits this design").note(&self.to_string()))
            }
            _ => Ok(self),
        }
    }
}

impl fmt::Display for Matched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Fit { cells, matched_cells, shared_cells, prefix, unknown, .. }) = &self.fit {
            write!(f, "matched {matched_cells} of {cells} cells to ops")?;
            if !prefix.is_empty() {
                write!(f, " under {}", quoted(prefix))?;
            }
            if *shared_cells > 0 {
                write!(f, "; {shared_cells} more are merged logic or port registers")?;
            }
            for name in unknown.iter().take(MOST_LISTED) {
                write!(f, "\n  unknown instance {}", quoted(name))?;
            }
            writeln!(f)?;
        }
        let Applied { entries, stale } = &self.applied;
        write!(f, "applied {entries} of {} entries", entries + stale.len())?;
        for (name, cause) in stale.iter().take(MOST_LISTED) {
            write!(f, "\n  stale: {}: {cause}", quoted(name))?;
        }
        match stale.len().saturating_sub(MOST_LISTED) {
            0 => Ok(()),
            more => write!(f, "\n  ... and {more} more, which --json lists"),
        }
    }
}

/// IR with a file's figures on it, and no other change than the file needs.
pub struct Annotated {
    /// The input. It is as built for a report, and for entries that fit only the ops which building adds.
    pub module: Module,
    /// How much matched.
    pub matched: Matched,
    /// The figures by op name, unless the file held buffering properties.
    pub figures: Option<Annotations>,
}

impl Annotated {
    /// `options` say how the design that was measured was built.
    pub fn new(mut module: Module, file: AnnotationFile, options: &Options) -> Result<Self> {
        module.name_all();
        let (applied, fit, figures) = match file {
            AnnotationFile::Rules(rules) => (rules.apply(&mut module)?, None, None),
            AnnotationFile::Figures(figures) => {
                let applied = figures.apply(&mut module.clone())?;
                if !applied.stale.is_empty()
                    && let Ok(mut design) = Design::new(module.clone(), options)
                    && figures.apply(&mut design.module)?.entries > applied.entries
                {
                    module = design.module;
                }
                (figures.apply(&mut module)?, None, Some(figures))
            }
            AnnotationFile::Report(report) => {
                let design = Design::new(module, options)?;
                let fit = design.fit(&report)?;
                module = design.module;
                let figures = fit.annotations.clone();
                (figures.apply(&mut module)?, Some(fit), Some(figures))
            }
        };
        Ok(Self { module, matched: Matched { fit, applied }.checked()?, figures })
    }
}

impl Design {
    /// A report of this design's RTL, in terms of its ops. Fails if it is of another design, or flattened.
    pub fn fit(&self, report: &Report) -> Result<Fit> {
        let netlist = self.netlist()?;
        let rtl = Rtl::new(&netlist)?;
        let names = Identifiers { top: rtl.top(), instance: &|op| rtl.names().instance(op) };
        Fit::new(report, &netlist, names, &self.context.device)
    }

    /// Builds with the file's figures in view. A report is first fitted to the design as it is built without them.
    pub(super) fn annotated(mut self, file: AnnotationFile) -> Result<Self> {
        let (annotations, fit) = match file {
            AnnotationFile::Rules(rules) => {
                let matched = Matched { fit: None, applied: rules.apply(&mut self.module)? };
                return Ok(Self { matched: Some(matched), ..self.build()? });
            }
            AnnotationFile::Figures(annotations) => (annotations, None),
            AnnotationFile::Report(report) => {
                let fit = |rebuffer| {
                    let context = Context { rebuffer, ..self.context.clone() };
                    Self { context, ..self.clone() }.build()?.fit(&report)
                };
                // With --rebuffer, the tool may have seen the input's own buffers, or those placed for it.
                let fit =
                    fit(false).or_else(|error| if self.context.rebuffer { fit(true) } else { Err(error) })?;
                (fit.annotations.clone(), Some(fit))
            }
        };
        let annotations = Arc::new(annotations);
        let context = Context { annotations: Some(annotations.clone()), ..self.context.clone() };
        let mut design =
            if context.rebuffer { self.rebuilt(context) } else { Self { context, ..self }.build() }?;
        // Buffers exist only now.
        let applied = annotations.apply(&mut design.module)?;
        Ok(Self { matched: Some(Matched { fit, applied }.checked()?), ..design })
    }
}
