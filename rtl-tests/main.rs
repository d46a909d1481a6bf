//! Every unit alone: simulated, linted, and for some proved. `docs/testing.md` says how to add one.

mod bench;
mod faults;
mod units {
    automod::dir!(pub "rtl-tests/units");
}

use std::collections::BTreeSet;

use bench::{Checked, Family, Group};
use libtest_mimic::{Arguments, Trial};

type Check = fn(&Group) -> Checked;

/// What is asked of every family.
const CHECKS: [(&str, Check); 4] = [
    ("simulation", bench::simulate),
    ("lint", bench::lint),
    ("icarus", bench::elaborate_in_icarus),
    ("yosys_paths", bench::trace_paths),
];

/// Ops that are only wiring, the queue, which has a bench of its own, and the ops that are never built.
const WITHOUT_BENCH: &str = "end instance lsq bundle unbundle sharing_wrapper ndwire dead_buffer ready_remover \
    valid_merger speculator spec_save_commit spec_commit spec_save speculating_branch non_spec";

fn every_op_has_a_bench() -> Checked {
    let cases = inventory::iter::<Family>().flat_map(|family| (family.cases)());
    let known: BTreeSet<_> = cases.map(|case| case.op).chain(WITHOUT_BENCH.split(' ')).collect();
    let registry = handloom::dialect::registry();
    let ops = registry.kinds().iter().filter(|kind| kind.name.starts_with("handshake."));
    let missing = ops.map(|kind| kind.mnemonic()).filter(|op| !known.contains(op));
    bench::none_of(missing.map(|op| format!("no file in rtl-tests/units tests `{op}`")))
}

fn main() {
    let mut trials = vec![Trial::test("every_op_has_a_bench", || Ok(every_op_has_a_bench()?))];
    for family in inventory::iter::<Family>() {
        let has_proofs = (family.cases)().iter().any(|case| case.proof.is_some());
        for (name, check) in CHECKS.into_iter().chain(has_proofs.then_some(("proofs", bench::prove as _))) {
            let run = move || Ok(check(&Group::new((family.cases)())?)?);
            trials.push(Trial::test(format!("{}::{name}", family.name()), run));
        }
    }
    trials.extend(faults::trials());
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
