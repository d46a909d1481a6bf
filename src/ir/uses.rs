//! Who consumes each value: a side table, made when a pass needs it.

use cranelift_entity::EntityRef;

use super::{Module, OpId, ValueId};

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Use {
    /// The consumer.
    pub op: OpId,
    /// The operand's position.
    pub operand: u32,
}

/// The uses of every value as they were when the table was made, in op order.
pub struct Uses {
    /// Value `v` has `uses[starts[v]..starts[v + 1]]`.
    starts: Vec<u32>,
    uses: Vec<Use>,
}

impl Uses {
    /// Finds all uses, in linear time.
    pub fn new(module: &Module) -> Self {
        // A counting sort: the counts sit two places on, so that filling leaves the starts behind.
        let mut starts = vec![0; module.value_count() + 2];
        module.ops().flat_map(|op| op.operands()).for_each(|value| starts[value.index() + 2] += 1);
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut uses = vec![Use { op: OpId::new(0), operand: 0 }; starts[starts.len() - 1] as usize];
        for op in module.ops() {
            for (operand, value) in (0..).zip(op.operands()) {
                let next = &mut starts[value.index() + 1];
                uses[*next as usize] = Use { op: op.id(), operand };
                *next += 1;
            }
        }
        Self { starts, uses }
    }

    /// The uses of one value.
    pub fn of(&self, value: ValueId) -> &[Use] {
        &self.uses[self.starts[value.index()] as usize..self.starts[value.index() + 1] as usize]
    }
}
