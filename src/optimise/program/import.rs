//! From the front end's control-flow graph.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::{Block, Edge, Id, Kind, Node, Program};
use crate::dialect::arith::IntPredicate;
use crate::frontend::cfg::{self, Arith, BlockId, Cfg, Exit, Input, Label, Value};
use crate::ir::Scalar;

/// The widest integer that the analyses can reason about.
const MAX_WIDTH: u32 = 64;

struct Import<'a> {
    cfg: &'a Cfg,
    program: Program,
    ids: SecondaryMap<Value, Option<Id>>,
}

impl Program {
    /// Gives nothing if an integer is too wide.
    pub fn import(cfg: &Cfg) -> Option<Self> {
        let order = cfg.order();
        let listed = order.iter().flat_map(|&block| cfg[block].params.iter().chain(&cfg[block].body));
        let operands = listed.flat_map(|value| cfg[*value].kind.operands().iter().chain([value]));
        let mut types = operands.map(|&value| cfg[value].ty).chain(cfg.results.iter().copied());
        types.all(|ty| ty.width() <= MAX_WIDTH).then_some(())?;

        let empty = |label: &Label| Block { label: label.clone(), ..Block::default() };
        let mut blocks: PrimaryMap<_, _> = cfg.blocks.values().map(|block| empty(&block.label)).collect();
        let exit = blocks.push(empty(&Label { name: "exit".into(), ..cfg.label.clone() }));
        let (nodes, results, windows, orders, bounds, twins, subject) = Default::default();
        let program = Self { nodes, blocks, exit, results, windows, orders, bounds, twins, subject };
        let mut import = Import { cfg, program, ids: SecondaryMap::new() };
        import.parameters(&order);
        order.iter().for_each(|&block| import.block(block));
        import.program.tidy();
        Some(import.program)
    }
}

impl Import<'_> {
    fn named(&mut self, kind: Kind, ty: Scalar, label: Label) -> Id {
        self.program.nodes.push(Node { kind, operands: Default::default(), ty, label, is_original: true })
    }

    fn parameters(&mut self, order: &[BlockId]) {
        let cfg = self.cfg;
        for (position, input) in cfg.inputs.iter().enumerate() {
            if let Input::Scalar(value) = *input {
                self.ids[value] =
                    Some(self.named(Kind::Input(position), cfg[value].ty, cfg[value].label.clone()));
            }
        }
        for &block in &order[1..] {
            for &value in &cfg[block].params {
                let param = self.named(Kind::Param, cfg[value].ty, cfg[value].label.clone());
                self.ids[value] = Some(param);
                self.program[block].params.push(param);
            }
        }
        let label = Label { name: "result".into(), ..cfg.label.clone() };
        let results: Vec<_> =
            cfg.results.iter().map(|&ty| self.named(Kind::Param, ty, label.clone())).collect();
        self.program.blocks[self.program.exit].params.clone_from(&results);
        self.program.results = results;
    }

    fn id(&mut self, value: Value) -> Id {
        self.ids[value].unwrap_or_else(|| {
            let bits = self.cfg.bits(value).expect("a value is defined before it is used");
            self.program.add(Kind::Const(bits.low().into()), &[], self.cfg[value].ty)
        })
    }

    fn ids(&mut self, values: &[Value]) -> Vec<Id> {
        values.iter().map(|&value| self.id(value)).collect()
    }

    fn block(&mut self, block: BlockId) {
        let always = self.program.constant(1, 1);
        for &value in &self.cfg[block].body {
            let cfg::Node { kind, ty, label } = &self.cfg[value];
            let mut operands = self.ids(kind.operands());
            let subject = self.named(Kind::Undefined, *ty, label.clone());
            self.program.speak_of(subject);
            let id = match *kind {
                cfg::Kind::Unary(op, _) | cfg::Kind::Binary(op, _) => self.arithmetic(op, &operands, *ty),
                cfg::Kind::Load(array, _) | cfg::Kind::Store(array, _) => {
                    operands[0] = self.program.resize(operands[0], self.cfg[array].address_width(), false);
                    operands.insert(super::GUARD, always);
                    let access = if kind.is_store() { Kind::Store(array) } else { Kind::Load(array) };
                    let id = self.program.push(access, &operands, *ty);
                    self.program[block].accesses.push(id);
                    id
                }
                _ => self.program.add(Kind::Select, &operands, *ty),
            };
            self.program[id].is_original |= id > subject;
            self.ids[value] = Some(id);
        }
        let exit = &self.cfg[block].exit;
        let conditions = match *exit {
            Exit::Branch(condition, _) => {
                let condition = self.id(condition);
                self.program.speak_of(condition);
                [condition, self.program.not(condition)]
            }
            _ => [always; 2],
        };
        for (edge, condition) in exit.edges().iter().zip(conditions) {
            let arguments = self.ids(&edge.arguments);
            self.program.add_edge(block, Edge { to: edge.to, condition, arguments });
        }
        if let Exit::Return(results) = exit {
            let arguments = self.ids(results);
            self.program.add_edge(block, Edge { to: self.program.exit, condition: always, arguments });
        }
    }

    fn arithmetic(&mut self, op: Arith, operands: &[Id], ty: Scalar) -> Id {
        use Arith::*;
        let (program, a, b) = (&mut self.program, operands[0], operands[operands.len() - 1]);
        let signed = matches!(op, DivSi | RemSi | ShrSi | MaxSi | MinSi | ExtSi);
        let kind = match op {
            AddI => Kind::Add,
            SubI => Kind::Sub,
            MulI => Kind::Mul,
            AndI => Kind::And,
            OrI => Kind::Or,
            XorI => Kind::Xor,
            ShlI => Kind::ShiftUp,
            ShrSi | ShrUi => Kind::ShiftDown { signed },
            DivSi | DivUi | RemSi | RemUi => Kind::Divide { signed, remainder: matches!(op, RemSi | RemUi) },
            NotI => return program.not(a),
            ExtSi | ExtUi | TruncI => return program.resize(a, ty.width(), signed),
            CmpI(predicate) => return compare(program, predicate, a, b),
            MaxSi | MaxUi | MinSi | MinUi => {
                let is_less = program.binary(Kind::Less { signed }, a, b);
                let [if_so, if_not] = if matches!(op, MinSi | MinUi) { [a, b] } else { [b, a] };
                return program.select(is_less, if_so, if_not);
            }
            AbsI => {
                let (is_negative, opposite) =
                    (program.with_constant(Kind::Less { signed: true }, a, 0), program.negate(a));
                return program.select(is_negative, opposite, a);
            }
            _ => Kind::Float(op),
        };
        program.add(kind, operands, ty)
    }
}

fn compare(program: &mut Program, predicate: IntPredicate, a: Id, b: Id) -> Id {
    use IntPredicate::*;
    let kind =
        if matches!(predicate, Eq | Ne) { Kind::Equal } else { Kind::Less { signed: predicate.is_signed() } };
    let [a, b] = if matches!(predicate, Sgt | Ugt | Sle | Ule) { [b, a] } else { [a, b] };
    let test = program.binary(kind, a, b);
    if matches!(predicate, Ne | Sle | Ule | Sge | Uge) { program.not(test) } else { test }
}
