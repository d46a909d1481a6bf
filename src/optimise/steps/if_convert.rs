//! Turns branches into conditions and selects, so that control need not wait for them.

use cranelift_entity::SecondaryMap;

use crate::frontend::cfg::BlockId;
use crate::optimise::analysis::{Flow, recurrences};
use crate::optimise::program::{Edge, GUARD, Kind, Program};

/// Each block takes in those that only it leads to, innermost branches first.
pub fn run(program: &mut Program) {
    let flow = Flow::new(program);
    let mut is_slow = slow_blocks(program, &flow);
    let mut entries = SecondaryMap::<BlockId, usize>::new();
    flow.blocks().iter().for_each(|&block| entries[block] = flow.incoming(block).len());
    for &block in flow.blocks().iter().rev() {
        loop {
            let is_sure = program[block].edges.len() == 1;
            let can_join = |edge: &Edge| {
                let next = &program[edge.to];
                let only_passes_on = next.accesses.is_empty() && next.edges.len() == 1;
                let is_near = flow.loop_of(edge.to) == flow.loop_of(block) || only_passes_on;
                entries[edge.to] == 1 && (is_sure || is_near && !is_slow[edge.to] && edge.to != program.exit)
            };
            let Some(position) = program[block].edges.iter().position(can_join) else { break };
            let edge = program[block].edges.remove(position);
            is_slow[block] |= is_slow[edge.to];
            for onward in &program[edge.to].edges {
                entries[onward.to] -= usize::from(program[block].edges.iter().any(|own| own.to == onward.to));
            }
            join(program, block, edge, is_sure);
        }
    }
    program.tidy();
    super::count_trips(program);
}

/// The blocks with a slow op on a recurrence. Rounds that branch past one should not wait for it.
fn slow_blocks(program: &Program, flow: &Flow) -> SecondaryMap<BlockId, bool> {
    let (homes, recurrences) = (flow.homes(program), recurrences(program, flow));
    let mut is_slow = SecondaryMap::new();
    let slow = flow.nodes.iter().filter(|&&id| program.kind(id).is_slow() && recurrences[id].is_some());
    slow.filter_map(|&id| homes[id]).for_each(|block| is_slow[block] = true);
    is_slow
}

fn join(program: &mut Program, block: BlockId, edge: Edge, is_sure: bool) {
    let condition = if is_sure { program.constant(1, 1) } else { edge.condition };
    let next = std::mem::take(&mut program[edge.to]);
    next.params.iter().zip(edge.arguments).for_each(|(&param, argument)| program.replace(param, argument));
    for &access in next.accesses.iter().filter(|_| !is_sure) {
        program.speak_of(access);
        program[access].operands[GUARD] =
            program.binary(Kind::And, condition, program.operand(access, GUARD));
    }
    program[block].accesses.extend(next.accesses);
    let is_only = next.edges.len() == 1;
    for onward in next.edges {
        program.speak_of(onward.condition);
        let condition =
            if is_only { condition } else { program.binary(Kind::And, condition, onward.condition) };
        program.add_edge(block, Edge { condition, ..onward });
    }
    if edge.to == program.exit {
        program.exit = block;
    }
}
