//! The rewrites that turn a graph as it was read into one worth lowering. None changes a result.

mod blocks;
mod dead;
mod fold;
mod loops;
mod ssa;

pub use blocks::single_return;
pub use loops::{rotate, unroll};
pub use ssa::{Aliases, Copies, Variables};

use super::cfg::{Cfg, Evaluator};

/// Each round is linear, and the first few find nearly everything.
const MAX_ROUNDS: usize = 12;

/// Folds constants, shares equal instructions within a block, and removes what is dead, empty or unreachable.
pub fn simplify(cfg: &mut Cfg) {
    let mut evaluator = Evaluator::default();
    for _ in 0..MAX_ROUNDS {
        ssa::forward_params(cfg);
        let folded = fold::fold(cfg, &mut evaluator);
        dead::remove(cfg);
        if !(blocks::bypass(cfg) | blocks::merge(cfg) | folded) {
            break;
        }
    }
}
