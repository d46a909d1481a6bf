//! Which values must be carried into which blocks.

use cranelift_entity::SecondaryMap;

use crate::diagnostic::Result;
use crate::frontend::analysis::Analysis;
use crate::frontend::cfg::{BlockId, Value};

/// Each costs a branch and a multiplexer, and there can be as many as blocks times values.
const MAX_CARRIED: usize = 1_000_000;

/// For each block, the values from before it that it or a later block reads, in order of definition.
pub(super) fn live_in(analysis: &Analysis<'_>) -> Result<SecondaryMap<BlockId, Vec<Value>>> {
    let (cfg, dominators) = (analysis.cfg, &analysis.dominators);
    let mut readers = SecondaryMap::<Value, Vec<BlockId>>::new();
    for &block in &dominators.order {
        let operands = cfg[block].body.iter().flat_map(|&value| cfg[value].kind.operands()).copied();
        for value in operands.chain(cfg[block].exit.operands()) {
            if analysis.owners[value].is_some_and(|owner| owner != block) {
                readers[value].push(block);
            }
        }
    }
    let mut carried = 0;
    let mut live = SecondaryMap::<BlockId, Vec<Value>>::new();
    for &owner in &dominators.order {
        for &value in cfg[owner].params.iter().chain(&cfg[owner].body) {
            let mut waiting = std::mem::take(&mut readers[value]);
            while let Some(block) = waiting.pop() {
                if block != owner && live[block].last() != Some(&value) {
                    live[block].push(value);
                    carried += 1;
                    waiting.extend(dominators.predecessors[block].iter().map(|edge| edge.0));
                }
            }
            if carried > MAX_CARRIED {
                let cause = format!("over {MAX_CARRIED} values would have to be carried from block to block");
                return Err(cfg.error_at(&cfg.label.location, cause).note("split the function").into());
            }
        }
    }
    Ok(live)
}
