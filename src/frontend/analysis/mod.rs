//! What can be known about integers, loops and accesses without running the program.

mod affine;
mod dependence;
mod equation;
#[cfg(test)]
mod tests;
mod trips;

pub use affine::{Affine, Interval, Term, wrap};
use cranelift_entity::SecondaryMap;
pub use equation::Equation;
pub use trips::Trips;

use super::cfg::{BlockId, Cfg, Dominators, LoopId, Loops, Value};

/// The facts about one graph, as it stands.
pub struct Analysis<'a> {
    /// The graph.
    pub cfg: &'a Cfg,
    /// Its dominators.
    pub dominators: Dominators,
    /// Its loops.
    pub loops: Loops,
    /// The block that lists each node; none for a constant.
    pub owners: SecondaryMap<Value, Option<BlockId>>,
    /// Each instruction's position in its block.
    positions: SecondaryMap<Value, u32>,
    forms: SecondaryMap<Value, Option<Affine>>,
    trips: SecondaryMap<LoopId, Option<Trips>>,
}

impl<'a> Analysis<'a> {
    /// Analyses a valid graph, in time proportional to its size times the depth of its loops.
    pub fn new(cfg: &'a Cfg) -> Self {
        let dominators = Dominators::new(cfg);
        let (loops, owners) = (Loops::new(&dominators), cfg.owners(&dominators.order));
        let (positions, forms, trips) = Default::default();
        let mut analysis = Self { cfg, dominators, loops, owners, positions, forms, trips };
        for &block in &analysis.dominators.order {
            cfg[block].body.iter().zip(0..).for_each(|(&value, at)| analysis.positions[value] = at);
        }
        // Trip counts show which narrow counters never wrap, and that sharpens the forms.
        for _ in 0..2 {
            analysis.find_forms();
            for id in analysis.loops.all.keys().rev() {
                analysis.trips[id] = analysis.find_trips(id);
            }
        }
        analysis
    }

    /// How long a loop can run, if that is known.
    pub fn trips(&self, id: LoopId) -> Option<Trips> {
        self.trips[id]
    }

    fn block_of(&self, value: Value) -> BlockId {
        self.owners[value].unwrap_or(Cfg::ENTRY)
    }

    /// The block in which a term gets its value.
    fn home(&self, term: Term) -> BlockId {
        match term {
            Term::Iteration(id) => self.loops[id].header,
            Term::Value(value) => self.block_of(value),
        }
    }
}
