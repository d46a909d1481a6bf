//! The optimiser's form of a function.
//!
//! A block lists only its parameters, its memory accesses and its edges. Every other node is pure, belongs to no
//! block, and exists once: [`Program::add`] simplifies it and finds its twin. Accesses and edges carry conditions,
//! so one block can hold a whole tree of branches.

mod import;
mod ops;
mod rewrite;
mod simplify;

use cranelift_entity::{PrimaryMap, entity_impl};
use foldhash::HashMap;
pub use rewrite::EdgeId;
use smallvec::SmallVec;

pub use crate::frontend::analysis::wrap as signed;
use crate::frontend::cfg::{Arith, ArrayId, BlockId, Label, index_by};
use crate::ir::Scalar;

/// A node, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);
entity_impl!(Id, "%");

pub type Operands = SmallVec<[Id; 3]>;

/// What a node does. Results wrap, and operands have the result's width unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Its bits, as a number that is not negative.
    Const(i128),
    /// A value that nothing relies on.
    Undefined,
    /// The function's input at this position.
    Input(usize),
    /// A parameter of the block that lists it.
    Param,
    /// Stands for its operand until the next rewrite.
    Copy,
    /// Reads if its condition holds; the address follows.
    Load(ArrayId),
    /// Writes if its condition holds; the address and the word follow.
    Store(ArrayId),
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftUp,
    ShiftDown {
        signed: bool,
    },
    Equal,
    Less {
        signed: bool,
    },
    Select,
    /// Wiring: the operand's bits from this one up. Below bit 0 are zeros, and above the top, zeros or the sign.
    Slice {
        from: i32,
        signed: bool,
    },
    /// The product of two signed numbers of any widths.
    Product,
    Divide {
        signed: bool,
        remainder: bool,
    },
    /// An op on floats, which is kept as it is.
    Float(Arith),
}

impl Kind {
    /// Whether it is only a function of its operands.
    pub fn is_pure(self) -> bool {
        !matches!(self, Self::Input(_) | Self::Param | Self::Load(_) | Self::Store(_))
    }

    /// Whether it needs no logic, and so no cycle of its own.
    pub fn is_wiring(self) -> bool {
        matches!(self, Self::Const(_) | Self::Undefined | Self::Slice { .. })
    }

    /// Whether its hardware is large and takes many cycles.
    pub fn is_slow(self) -> bool {
        matches!(self, Self::Divide { .. } | Self::Float(_))
    }

    pub fn array(self) -> Option<ArrayId> {
        if let Self::Load(array) | Self::Store(array) = self { Some(array) } else { None }
    }

    pub fn is_store(self) -> bool {
        matches!(self, Self::Store(_))
    }
}

/// The positions of an access's operands.
pub const GUARD: usize = 0;
pub const ADDRESS: usize = 1;
pub const WORD: usize = 2;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub operands: Operands,
    pub ty: Scalar,
    /// That of the instruction that it is, or was made for.
    pub label: Label,
    /// Whether it is that instruction, and so keeps its name.
    pub is_original: bool,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub to: BlockId,
    /// That of exactly one edge of a block holds.
    pub condition: Id,
    pub arguments: Vec<Id>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub label: Label,
    pub params: Vec<Id>,
    /// Its loads and stores, in program order.
    pub accesses: Vec<Id>,
    /// No two lead to one block. Only the exit has none.
    pub edges: Vec<Edge>,
    /// For the head of a loop, the most times that it runs for each entry, where that is known.
    pub trips: Option<i128>,
}

/// `after` must follow the `before` that ran `laps` rounds earlier in their block.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub before: Id,
    pub after: Id,
    pub laps: u32,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub nodes: PrimaryMap<Id, Node>,
    pub blocks: PrimaryMap<BlockId, Block>,
    pub exit: BlockId,
    pub results: Vec<Id>,
    /// For a load whose word is put right by forwarding, how many rounds of stores it need not wait for.
    pub windows: HashMap<Id, u32>,
    /// The order between the loads and the stores of each block, once it is fixed. From then on no access is removed.
    pub orders: Option<Vec<Order>>,
    /// The least and the greatest value of parameters whose loop tests no longer show them.
    pub bounds: HashMap<Id, [i128; 2]>,
    twins: HashMap<(Kind, Operands, Scalar), Id>,
    /// The node that new nodes are named after.
    subject: Option<Id>,
}

impl Program {
    pub fn kind(&self, id: Id) -> Kind {
        self[id].kind
    }

    pub fn width(&self, id: Id) -> u32 {
        self[id].ty.width()
    }

    pub fn operand(&self, id: Id, position: usize) -> Id {
        self[id].operands[position]
    }

    /// The two operands of a binary node.
    pub fn pair(&self, id: Id) -> [Id; 2] {
        [self.operand(id, 0), self.operand(id, 1)]
    }

    pub fn value(&self, id: Id) -> Option<i128> {
        if let Kind::Const(value) = self.kind(id) { Some(value) } else { None }
    }

    pub fn signed_value(&self, id: Id) -> Option<i128> {
        self.value(id).map(|value| signed(value, self.width(id)))
    }

    /// The operand of a node that only inverts it.
    pub fn inverted(&self, id: Id) -> Option<Id> {
        let is_not = self.kind(id) == Kind::Xor && self.signed_value(self.operand(id, 1)) == Some(-1);
        is_not.then(|| self.operand(id, 0))
    }

    /// A node as another plus a constant.
    pub fn offset(&self, id: Id) -> (Id, i128) {
        let constant = (self.kind(id) == Kind::Add).then(|| self.signed_value(self.operand(id, 1))).flatten();
        constant.map_or((id, 0), |constant| (self.operand(id, 0), constant))
    }

    /// The node behind any wiring.
    pub fn source(&self, mut id: Id) -> Id {
        while let Kind::Slice { .. } = self.kind(id) {
            id = self.operand(id, 0);
        }
        id
    }

    /// Some bits, each with the value that it must have for `condition` to hold.
    pub fn conjuncts(&self, condition: Id) -> Vec<(Id, bool)> {
        const MOST: usize = 32;
        let (mut found, mut waiting) = (Vec::new(), vec![(condition, true)]);
        while let Some((id, holds)) = waiting.pop().filter(|_| found.len() < MOST) {
            found.push((id, holds));
            match (self.kind(id), holds) {
                (Kind::And, true) | (Kind::Or, false) => {
                    waiting.extend(self.pair(id).map(|side| (side, holds)))
                }
                _ => waiting.extend(self.inverted(id).map(|inner| (inner, !holds))),
            }
        }
        found
    }

    /// The position of the edge from a block to itself.
    pub fn self_edge(&self, block: BlockId) -> Option<usize> {
        self[block].edges.iter().position(|edge| edge.to == block)
    }

    /// Names the nodes that are added from now on after this one.
    pub fn speak_of(&mut self, id: Id) {
        self.subject = Some(id);
    }

    /// Adds a node as it is.
    pub fn push(&mut self, kind: Kind, operands: &[Id], ty: Scalar) -> Id {
        let subject = self.subject.map(|subject| &self[subject]);
        let label = subject.map(|node| node.label.clone()).unwrap_or_default();
        let family = |kind| std::mem::discriminant(&if kind == Kind::Product { Kind::Mul } else { kind });
        let is_like = |node: &Node| family(node.kind) == family(kind);
        let is_original = subject.is_some_and(|node| node.is_original && is_like(node));
        self.nodes.push(Node { kind, operands: operands.into(), ty, label, is_original })
    }

    /// Makes a parameter or a load stand for `value`, which must not depend on it.
    pub fn replace(&mut self, id: Id, value: Id) {
        (self[id].kind, self[id].operands) = (Kind::Copy, [value][..].into());
    }
}

/// The low `width` bits of a number.
pub fn unsigned(value: i128, width: u32) -> i128 {
    value & ((1 << width) - 1)
}

index_by!(Program: Id => nodes: Node, BlockId => blocks: Block);
