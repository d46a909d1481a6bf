use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::{Input, Report};
use crate::diagnostic::Result;
use crate::ir::Registry;
use crate::optimise::Step;
use crate::passes::{self, Pass};

/// Run passes and print the IR; with no pass, a round trip
#[derive(clap::Args)]
pub(super) struct Opt {
    /// The passes to run, in order. The optimiser's steps come first, in their own order
    #[arg(long = "pass", value_name = "A,B", value_delimiter = ',', value_parser = pass_parser())]
    passes: Vec<Named>,
    /// The file to write, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

/// A step of the optimiser, which works on a control-flow graph, or a pass on the IR that comes of that.
#[derive(Clone, Copy)]
enum Named {
    Step(Step),
    Pass(Pass),
}

fn pass_parser() -> impl TypedValueParser<Value = Named> {
    let steps = Step::all().iter().filter_map(Step::to_possible_value);
    let passes = passes::ALL.iter().map(|pass| PossibleValue::new(pass.name).help(pass.description));
    PossibleValuesParser::new(steps.chain(passes)).try_map(|name| {
        let pass = passes::ALL.iter().copied().find(|pass| pass.name == name);
        pass.map_or_else(|| Step::from_str(&name, false).map(Named::Step), |pass| Ok(Named::Pass(pass)))
    })
}

impl Opt {
    pub fn run(mut self, registry: &Arc<Registry>) -> Result<Report> {
        let mut passes = Vec::new();
        for named in self.passes {
            match named {
                Named::Step(step) => self.input.options.steps.push(step),
                Named::Pass(pass) => passes.push(pass),
            }
        }
        let mut module = self.input.module(registry, self.output.as_deref())?;
        if passes.first().is_some_and(|first| first.name != passes::VERIFY_NAMES.name) {
            module.name_all();
        }
        let mut module = self.input.apply(module)?;
        passes::run(&mut module, &passes, &self.input.options.context()?)?;
        Report::of_ir(&module, self.output.as_deref())
    }
}
