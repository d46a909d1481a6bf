//! The differential fuzzer: each random program must do in its circuit what it does natively.
//!
//! `scripts/fuzz-c` makes a longer run of it, through the variable `HANDLOOM_FUZZ`.

mod generate;
mod program;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use clap::Parser;
use handloom::diagnostic::Result;
use handloom::flow::{self, Design};
use handloom::frontend::{c, llvm};
use handloom::sim::native::{self, Recording};
use handloom::sim::{Settings, Status, Verdict, interpreter, verilator};
use handloom::verilog::Rtl;
use program::Piece;

/// Programs share one run of clang and one native build.
const BATCH: usize = 100;
const MAX_CYCLES: u64 = 1_000_000;

/// Compares random C programs, run natively, with their circuits
#[derive(Parser)]
#[command(name = "scripts/fuzz-c", no_binary_name = true)]
struct Run {
    /// How many programs
    #[arg(long, default_value_t = 1000)]
    programs: u64,
    /// The seed of the first
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Run the RTL in Verilator too
    #[arg(long)]
    verilator: bool,
    /// Read what clang's optimiser makes of the C
    #[arg(long)]
    optimised_ir: bool,
    #[command(flatten)]
    options: flow::Options,
}

/// A file with these kernels, and a `main` that tests each.
fn file(programs: &[Piece]) -> String {
    let kernels: String =
        programs.iter().zip(0..).map(|(program, n)| program.render(&format!("kernel{n}"))).collect();
    let calls: String = (0..programs.len()).map(|n| format!("  kernel{n}_test();\n")).collect();
    format!("{}{kernels}int main(void) {{\n{calls}}}\n", generate::PRELUDE)
}

impl Run {
    /// What goes wrong with each program. They are tried only as the answers are asked for.
    fn judge<T>(
        &self,
        cases: &[(u64, Piece)],
        ask: impl FnOnce(&mut dyn Iterator<Item = Option<String>>) -> T,
    ) -> T {
        let source = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
        std::fs::write(&source, file(&cases.iter().map(|case| case.1.clone()).collect::<Vec<_>>())).unwrap();
        let unit = c::Unit::compile(source.path(), &self.options.frontend).unwrap();
        let program = unit.program().unwrap();
        let names: Vec<_> = (0..cases.len()).map(|n| format!("kernel{n}")).collect();
        let kernels: Vec<_> = names.iter().map(|name| program.interface(Some(name)).unwrap()).collect();
        let recordings = native::record(&program, &kernels).unwrap();
        let ir = self.optimised_ir.then(|| super::optimised(source.path()));
        let optimised = ir.as_ref().map(|ir| llvm::Program::new(ir, &[], Some(&unit)).unwrap());
        let program = optimised.as_ref().unwrap_or(&program);
        ask(&mut cases.iter().zip(&names).zip(&recordings).map(
            |((case, name), recordings)| match catch_unwind(AssertUnwindSafe(|| {
                self.verdict(program, name, recordings, case.0)
            })) {
                Ok(Ok(verdict)) => {
                    (verdict.status != Status::Pass || verdict.compared == 0).then(|| verdict.to_string())
                }
                Ok(Err(refusal)) => Some(refusal.to_string()),
                Err(_) => Some("panic".into()),
            },
        ))
    }

    /// Programs with an odd seed run with stalls.
    fn verdict<'a>(
        &self,
        program: &'a llvm::Program<'a>,
        name: &str,
        recordings: &[Recording],
        seed: u64,
    ) -> Result<Verdict> {
        let registry = Arc::new(handloom::dialect::registry());
        let design =
            Design::new(flow::lower(program.kernel(Some(name))?, &registry, &self.options)?, &self.options)?;
        let calls: Vec<_> =
            recordings.iter().map(|recording| recording.call(design.module.func(design.top))).collect();
        let (netlist, stall) = (design.netlist()?, (seed % 2 == 1).then_some(seed as u32));
        let settings = Settings { stall, max_cycles: MAX_CYCLES };
        let verdict = Verdict::new(&netlist, &calls, &interpreter::run(&netlist, &calls, settings)?);
        if !self.verilator || verdict.status != Status::Pass {
            return Ok(verdict);
        }
        let simulated =
            verilator::check(&Rtl::new(&netlist)?, calls, settings, &verilator::Probes::default())?;
        assert!(
            simulated.status != Status::Pass || simulated.cycles == verdict.cycles,
            "the simulators count apart"
        );
        Ok(simulated)
    }

    /// A smaller program that still goes wrong, and how.
    fn shrink(&self, seed: u64, program: Piece, fault: String) -> (Piece, String) {
        shrink(program, fault, |candidates| {
            let cases: Vec<_> = candidates.iter().map(|candidate| (seed, candidate.clone())).collect();
            self.judge(&cases, |faults| {
                faults.enumerate().find_map(|(position, fault)| Some((position, fault?)))
            })
        })
    }

    fn run(&self) {
        let seeds: Vec<_> = (self.seed..self.seed + self.programs).collect();
        for batch in seeds.chunks(BATCH) {
            let cases: Vec<_> = batch.iter().map(|&seed| (seed, generate::program(seed))).collect();
            let failed = self
                .judge(&cases, |faults| faults.zip(&cases).find_map(|(fault, case)| Some((case, fault?))));
            if let Some(((seed, program), fault)) = failed {
                println!("seed {seed} fails, and is being shrunk: {fault}");
                let (program, fault) = self.shrink(*seed, program.clone(), fault);
                let stall = if seed % 2 == 1 { format!(" --stall {seed}") } else { String::new() };
                panic!("seed {seed} (--top kernel0{stall}): {fault}\n\n{}", file(&[program]));
            }
            println!("{} programs pass", batch[batch.len() - 1] + 1 - self.seed);
        }
    }
}

/// Takes simplifications for as long as `first_failing` finds one among those it is given.
fn shrink<F>(
    mut program: Piece,
    mut fault: F,
    first_failing: impl Fn(&[Piece]) -> Option<(usize, F)>,
) -> (Piece, F) {
    loop {
        let candidates = program.simplifications();
        let failing =
            |batch: &[Piece]| first_failing(batch).map(|(position, fault)| (batch[position].clone(), fault));
        match candidates.chunks(BATCH).find_map(failing) {
            Some(smaller) => (program, fault) = smaller,
            None => return (program, fault),
        }
    }
}

#[test]
fn random_programs_do_what_they_do_natively() {
    let runs = std::env::var("HANDLOOM_FUZZ").map(|arguments| vec![arguments]);
    for arguments in
        runs.unwrap_or(["--programs\n100", "--seed\n100\n--programs\n2\n--verilator"].map(Into::into).into())
    {
        Run::parse_from(arguments.lines().filter(|argument| !argument.is_empty())).run();
    }
}

#[test]
fn shrinking_keeps_only_what_the_fault_needs() {
    let has_fault = |program: &Piece| program.render("k").contains("memmove");
    let program = (0..).map(generate::program).find(has_fault).unwrap();
    let (smallest, ()) =
        shrink(program.clone(), (), |batch| batch.iter().position(has_fault).map(|at| (at, ())));
    assert!(has_fault(&smallest) && smallest.render("k").len() < program.render("k").len());
    assert!(!smallest.simplifications().iter().any(has_fault));
}
