//! Removing what no result depends on.

use cranelift_entity::SecondaryMap;

use crate::frontend::cfg::{ArrayId, BlockId, Cfg, Home, Kind, Value};

/// Removes instructions and parameters, and the stores to an array inside that is never read.
pub(super) fn remove(cfg: &mut Cfg) {
    let order = cfg.order();
    let predecessors = cfg.predecessors(&order);
    let mut params = SecondaryMap::<Value, Option<(BlockId, usize)>>::new();
    let mut stores = SecondaryMap::<ArrayId, Vec<Value>>::new();
    let mut waiting = cfg[Cfg::ENTRY].params.clone();
    for &block in &order {
        cfg[block]
            .params
            .iter()
            .enumerate()
            .for_each(|(position, &param)| params[param] = Some((block, position)));
        waiting.extend(cfg[block].exit.own_operands());
        for &value in &cfg[block].body {
            match cfg[value].kind {
                Kind::Store(array, _) if cfg[array].home == Home::Outside => waiting.push(value),
                Kind::Store(array, _) => stores[array].push(value),
                _ => {}
            }
        }
    }
    let mut live = SecondaryMap::<Value, bool>::with_capacity(cfg.nodes.len());
    while let Some(value) = waiting.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        waiting.extend(cfg[value].kind.operands());
        if let Kind::Load(array, _) = cfg[value].kind {
            waiting.append(&mut stores[array]);
        } else if let Some((block, position)) = params[value] {
            let edges = predecessors[block].iter().map(|&(from, edge)| &cfg[from].exit.edges()[edge]);
            waiting.extend(edges.map(|edge| edge.arguments[position]));
        }
    }
    order.iter().for_each(|&block| cfg[block].body.retain(|&value| live[value]));
    retain_params(cfg, &order, |param| live[param]);
}

/// Removes the parameters that `keeps` does not, with their arguments.
pub(super) fn retain_params(cfg: &mut Cfg, order: &[BlockId], keeps: impl Fn(Value) -> bool) {
    for &block in order {
        let mut exit = cfg[block].exit.clone();
        for edge in exit.edges_mut() {
            let mut params = cfg[edge.to].params.iter();
            edge.arguments.retain(|_| params.next().is_some_and(|&param| keeps(param)));
        }
        cfg[block].exit = exit;
    }
    order.iter().for_each(|&block| cfg[block].params.retain(|&param| keeps(param)));
}
