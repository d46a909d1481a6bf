//! One function as a control-flow graph in SSA form, with block parameters and no pointers.
//!
//! Every field is public, and nothing is cached: rewrite it freely, then call [`Cfg::verify`]. A node that no
//! block lists, and a block that the entry does not reach, are garbage that every reader ignores.

mod arith;
mod dominators;
mod loops;
mod print;
mod verify;
mod walk;

use std::sync::Arc;

pub use arith::{Arith, Evaluator};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
pub use dominators::Dominators;
pub use loops::{Loop, LoopId, Loops};
use smol_str::{SmolStr, format_smolstr};
pub use walk::Predecessors;
pub(crate) use walk::{predecessors, reverse_postorder};

use crate::diagnostic::{Diagnostic, Source};
use crate::ir::{Bits, IBig, Location, Scalar, index_width};

/// A node of a [`Cfg`], and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "%");

/// A block of a [`Cfg`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "^");

/// An array of a [`Cfg`]. No two of them overlap.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ArrayId(u32);
entity_impl!(ArrayId, "@");

/// What a node does.
///
/// An index is an unsigned integer of any width that counts words. One past the array's end is the program's
/// fault: it wraps to the array's address bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A parameter of the block that lists it.
    Param,
    /// A constant. No block lists it, and every block may use it.
    Const(Bits),
    /// An arithmetic op of one operand.
    Unary(Arith, Value),
    /// An arithmetic op of two operands.
    Binary(Arith, [Value; 2]),
    /// A condition, the value if it holds, and the value if not.
    Select([Value; 3]),
    /// Reads the word at an index.
    Load(ArrayId, Value),
    /// An index, and the word to write there. It has the word's type, but gives no value.
    Store(ArrayId, [Value; 2]),
}

impl Kind {
    /// The values that it reads.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Param | Self::Const(_) => &[],
            Self::Unary(_, operand) | Self::Load(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) | Self::Store(_, operands) => operands,
            Self::Select(operands) => operands,
        }
    }

    /// The same, to change them.
    pub fn operands_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Param | Self::Const(_) => &mut [],
            Self::Unary(_, operand) | Self::Load(_, operand) => std::slice::from_mut(operand),
            Self::Binary(_, operands) | Self::Store(_, operands) => operands,
            Self::Select(operands) => operands,
        }
    }

    /// The array and index of a load or a store.
    pub fn access(&self) -> Option<(ArrayId, Value)> {
        match *self {
            Self::Load(array, index) | Self::Store(array, [index, _]) => Some((array, index)),
            _ => None,
        }
    }

    /// Whether it writes to an array.
    pub fn is_store(&self) -> bool {
        matches!(self, Self::Store(..))
    }
}

/// What a node or a block is called, and where it came from.
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// The stem of the names of the ops that are made from it. It need not be unique.
    pub name: SmolStr,
    /// Its place.
    pub location: Location,
}

impl Label {
    /// The label of something that belongs to this: the same place, and the name with `_` and a suffix.
    pub fn with(&self, suffix: &str) -> Self {
        Self { name: format_smolstr!("{}_{suffix}", self.name), location: self.location.clone() }
    }
}

/// A parameter, a constant or an instruction.
#[derive(Clone, Debug)]
pub struct Node {
    /// What it does.
    pub kind: Kind,
    /// `Int` or `Float`.
    pub ty: Scalar,
    /// Its name and place.
    pub label: Label,
}

/// A way into a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The block.
    pub to: BlockId,
    /// The values of its parameters.
    pub arguments: Vec<Value>,
}

impl Edge {
    /// An edge into a block that has no parameters.
    pub fn plain(to: BlockId) -> Self {
        Self { to, arguments: Vec::new() }
    }
}

/// How a block ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Goes on to one block.
    Jump(Edge),
    /// Takes the first edge if the bit is set, and else the second. Both may lead to one block.
    Branch(Value, [Edge; 2]),
    /// Ends the call with these results.
    Return(Vec<Value>),
}

impl Exit {
    /// The ways on.
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &[],
        }
    }

    /// The same, to change them.
    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &mut [],
        }
    }

    /// Its condition or its results: what it reads besides its edges' arguments.
    pub fn own_operands(&self) -> &[Value] {
        match self {
            Self::Jump(_) => &[],
            Self::Branch(condition, _) => std::slice::from_ref(condition),
            Self::Return(results) => results,
        }
    }

    /// Every value that it reads.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.own_operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.arguments)).copied()
    }

    /// The same, to change them.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (own, edges): (&mut [Value], &mut [Edge]) = match self {
            Self::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Self::Branch(condition, edges) => (std::slice::from_mut(condition), edges),
            Self::Return(results) => (results, &mut []),
        };
        own.iter_mut().chain(edges.iter_mut().flat_map(|edge| &mut edge.arguments))
    }
}

/// Instructions that run in order.
#[derive(Clone, Debug)]
pub struct Block {
    /// Its name, and the place of its exit.
    pub label: Label,
    /// The values that each edge into it gives.
    pub params: Vec<Value>,
    /// Its instructions.
    pub body: Vec<Value>,
    /// How it ends.
    pub exit: Exit,
    /// What a pragma asks of the loop that it heads, until that is done.
    pub unroll: Option<Unroll>,
}

/// How far to unroll a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    /// Until no loop is left, if its trips have a known bound.
    Wholly,
    /// To this many copies of its body; at least one.
    By(u32),
}

/// Where an array lives.
#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    /// Outside the circuit: it is an argument.
    Outside,
    /// Inside. A call writes each word before it relies on it.
    Local,
    /// Inside, with these first contents, or one word that fills it. Each call finds what the last one left.
    Static(Arc<[Bits]>),
}

/// A memory.
#[derive(Clone, Debug)]
pub struct Array {
    /// Its name and place. For an argument, the name of its port.
    pub label: Label,
    /// The type of each word.
    pub word: Scalar,
    /// How many there are; at least one.
    pub words: u32,
    /// Where it lives.
    pub home: Home,
}

impl Array {
    /// The width of its addresses.
    pub fn address_width(&self) -> u32 {
        index_width(self.words as usize)
    }
}

/// An input of the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A parameter of the entry block, whose name is the port's.
    Scalar(Value),
    /// An array that lives outside.
    Array(ArrayId),
}

/// A function. Index it with a [`Value`], a [`BlockId`] or an [`ArrayId`].
#[derive(Clone, Debug)]
pub struct Cfg {
    /// Its name and place.
    pub label: Label,
    /// The text that spans point into.
    pub source: Option<Arc<Source>>,
    /// Its inputs, in order.
    pub inputs: Vec<Input>,
    /// The types of its results.
    pub results: Vec<Scalar>,
    /// The names of the ports that the source declares unsigned.
    pub unsigned: Vec<SmolStr>,
    /// Its arrays.
    pub arrays: PrimaryMap<ArrayId, Array>,
    /// Its blocks, [`Cfg::ENTRY`] first.
    pub blocks: PrimaryMap<BlockId, Block>,
    /// Its nodes.
    pub nodes: PrimaryMap<Value, Node>,
    /// The source variable that each value belongs to, where that is known.
    pub variables: SecondaryMap<Value, SmolStr>,
}

impl Cfg {
    /// Where a call starts. No edge leads here.
    pub const ENTRY: BlockId = BlockId(0);

    /// A function with only an entry block, which returns.
    pub fn new(label: Label) -> Self {
        let (inputs, results, unsigned, arrays, blocks, nodes, variables) = Default::default();
        let entry = Label { name: "entry".into(), location: label.location.clone() };
        let mut cfg =
            Self { label, source: None, inputs, results, unsigned, arrays, blocks, nodes, variables };
        cfg.add_block(entry);
        cfg
    }

    /// Adds an empty block that returns nothing.
    pub fn add_block(&mut self, label: Label) -> BlockId {
        self.blocks.push(Block {
            label,
            params: Vec::new(),
            body: Vec::new(),
            exit: Exit::Return(Vec::new()),
            unroll: None,
        })
    }

    /// Adds a parameter to a block. The caller adds an argument to each edge into it.
    pub fn add_param(&mut self, block: BlockId, ty: Scalar, label: Label) -> Value {
        let value = self.nodes.push(Node { kind: Kind::Param, ty, label });
        self[block].params.push(value);
        value
    }

    /// Adds an instruction at the end of a block.
    pub fn append(&mut self, block: BlockId, kind: Kind, ty: Scalar, label: Label) -> Value {
        let value = self.nodes.push(Node { kind, ty, label });
        self[block].body.push(value);
        value
    }

    /// Adds a constant.
    pub fn constant(&mut self, bits: Bits, ty: Scalar) -> Value {
        self.nodes.push(Node { kind: Kind::Const(bits), ty, label: Label::default() })
    }

    /// Adds a constant: the low bits of `number`.
    pub fn int(&mut self, number: impl Into<IBig>, ty: Scalar) -> Value {
        self.constant(Bits::wrap(number.into(), ty.width()), ty)
    }

    /// What to call a value where it only passes through: its variable, or else its name.
    pub fn variable(&self, value: Value) -> &str {
        if self.variables[value].is_empty() { &self[value].label.name } else { &self.variables[value] }
    }

    /// A value's bits, if it is a constant.
    pub fn bits(&self, value: Value) -> Option<&Bits> {
        if let Kind::Const(bits) = &self[value].kind { Some(bits) } else { None }
    }

    /// The blocks that the entry reaches, in reverse postorder: each comes after those that dominate it.
    pub fn order(&self) -> Vec<BlockId> {
        reverse_postorder(Self::ENTRY, |block| self.successors(block))
    }

    fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        self[block].exit.edges().iter().map(|edge| edge.to)
    }

    /// The edges into each block from the blocks of `order`, in that order.
    pub fn predecessors(&self, order: &[BlockId]) -> Predecessors {
        predecessors(order, |block| self.successors(block))
    }

    /// The block of `order` that lists each node; none for a constant.
    pub fn owners(&self, order: &[BlockId]) -> SecondaryMap<Value, Option<BlockId>> {
        let mut owners = SecondaryMap::with_capacity(self.nodes.len());
        for &block in order {
            self[block].params.iter().chain(&self[block].body).for_each(|&value| owners[value] = Some(block));
        }
        owners
    }

    /// Replaces each value that a block's instructions and exit read.
    pub fn map_uses(&mut self, block: BlockId, mut map: impl FnMut(Value) -> Value) {
        let block = &mut self.blocks[block];
        for &value in &block.body {
            self.nodes[value].kind.operands_mut().iter_mut().for_each(|operand| *operand = map(*operand));
        }
        block.exit.operands_mut().for_each(|operand| *operand = map(*operand));
    }

    /// A diagnostic that points at `location`.
    pub fn error_at(&self, location: &Location, message: impl Into<String>) -> Diagnostic {
        location.error(self.source.as_ref(), message)
    }
}

/// Lets a type be indexed with the id of each of its tables.
macro_rules! index_by {
    ($owner:ty: $($id:ty => $field:ident: $item:ty),*) => {$(
        impl std::ops::Index<$id> for $owner {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id]
            }
        }
    )*};
}

pub(crate) use index_by;

index_by!(Cfg: Value => nodes: Node, BlockId => blocks: Block, ArrayId => arrays: Array);
