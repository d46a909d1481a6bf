//! Fewer blocks for the same paths.

use cranelift_entity::SecondaryMap;

use super::ssa::Aliases;
use crate::diagnostic::{Result, quoted};
use crate::frontend::cfg::{BlockId, Cfg, Edge, Exit, Value};

/// How many empty blocks an edge passes in one round, which also ends the walk in an empty loop.
const MAX_HOPS: usize = 16;

/// Leaves one block that returns; fails if there is none.
pub fn single_return(cfg: &mut Cfg) -> Result<()> {
    let mut returning = cfg.order();
    returning.retain(|&block| matches!(cfg[block].exit, Exit::Return(_)));
    if returning.is_empty() {
        let cause = format!("{} never returns, so its circuit could never finish", quoted(&cfg.label.name));
        return Err(cfg.error_at(&cfg.label.location, cause).into());
    } else if returning.len() > 1 {
        let (to, label) = (cfg.add_block(cfg.label.with("exit")), cfg.label.with("result"));
        let results =
            cfg.results.clone().into_iter().map(|ty| cfg.add_param(to, ty, label.clone())).collect();
        cfg[to].exit = Exit::Return(results);
        for block in returning {
            cfg[block].exit = Exit::Jump(Edge { to, arguments: cfg[block].exit.own_operands().to_vec() });
        }
    }
    Ok(())
}

/// Joins each block to the one that it jumps to, if that has no other way in. Returns whether it did.
pub(super) fn merge(cfg: &mut Cfg) -> bool {
    let order = cfg.order();
    let (predecessors, mut aliases, mut changed) = (cfg.predecessors(&order), Aliases::default(), false);
    for &block in &order {
        while let Exit::Jump(edge) = cfg[block].exit.clone()
            && predecessors[edge.to].len() == 1
        {
            let next = &mut cfg[edge.to];
            next.params
                .drain(..)
                .zip(edge.arguments)
                .for_each(|(param, argument)| aliases.set(param, argument));
            let (body, location) = (std::mem::take(&mut next.body), next.label.location.clone());
            cfg[block].exit = std::mem::replace(&mut next.exit, Exit::Return(Vec::new()));
            cfg[block].body.extend(body);
            if location.origin.is_some() || location.span.is_some() {
                cfg[block].label.location = location;
            }
            changed = true;
        }
    }
    order.iter().for_each(|&block| cfg.map_uses(block, |value| aliases.resolve(value)));
    changed
}

/// Leads edges past empty blocks whose way on is known, as after `&&`. Returns whether it did.
pub(super) fn bypass(cfg: &mut Cfg) -> bool {
    let order = cfg.order();
    let owners = cfg.owners(&order);
    let mut is_needed = SecondaryMap::<BlockId, bool>::new();
    for &block in &order {
        is_needed[block] |= !cfg[block].body.is_empty() || cfg[block].unroll.is_some();
        cfg.map_uses(block, |value| {
            owners[value]
                .filter(|&owner| owner != block)
                .into_iter()
                .for_each(|owner| is_needed[owner] = true);
            value
        });
    }
    let mut changed = false;
    for &block in order.iter().rev() {
        let mut exit = cfg[block].exit.clone();
        for edge in exit.edges_mut() {
            let hop = |edge: &Edge| if is_needed[edge.to] { None } else { past(cfg, edge) };
            *edge =
                std::iter::successors(hop(edge), hop).take(MAX_HOPS).last().unwrap_or_else(|| edge.clone());
        }
        if let Exit::Branch(_, [a, b]) = &exit
            && a == b
        {
            exit = Exit::Jump(a.clone());
        }
        changed |= exit != cfg[block].exit;
        cfg[block].exit = exit;
    }
    changed
}

/// Where an edge into an empty block goes next.
fn past(cfg: &Cfg, edge: &Edge) -> Option<Edge> {
    let params = &cfg[edge.to].params;
    let given =
        |value: Value| params.iter().position(|&param| param == value).map_or(value, |at| edge.arguments[at]);
    let next = match &cfg[edge.to].exit {
        Exit::Jump(next) => next,
        Exit::Branch(condition, edges) => &edges[usize::from(cfg.bits(given(*condition))?.low() == 0)],
        Exit::Return(_) => return None,
    };
    Some(Edge { to: next.to, arguments: next.arguments.iter().map(|&value| given(value)).collect() })
}
