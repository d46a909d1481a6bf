//! Random control-flow graphs. Their integers are often only a few bits wide, so that they wrap and collide.

use fastrand::Rng;
use handloom::dialect::arith::IntPredicate;
use handloom::frontend::cfg::{
    Arith, Array, ArrayId, BlockId, Cfg, Edge, Exit, Home, Input, Kind, Label, Value,
};
use handloom::ir::{IBig, Scalar};

const BIT: Scalar = Scalar::Int(1);

pub struct Generator {
    rng: Rng,
    cfg: Cfg,
    widths: Vec<u32>,
    block: BlockId,
    /// The present value of each variable.
    variables: Vec<Value>,
    /// The counters of the loops around, and the blocks that follow those loops.
    loops: Vec<(Value, BlockId)>,
}

fn label(name: impl ToString) -> Label {
    Label { name: name.to_string().into(), ..Label::default() }
}

impl Generator {
    pub fn generate(seed: u64) -> Cfg {
        let mut rng = Rng::with_seed(seed);
        let choices: &[u32] = if rng.bool() { &[2, 3, 4, 5, 6] } else { &[4, 8, 16, 19, 32, 32, 64] };
        let widths = (0..rng.usize(1..4)).map(|_| choices[rng.usize(..choices.len())]).collect();
        let (cfg, block) = (Cfg::new(label("kernel")), Cfg::ENTRY);
        let mut this = Self { rng, cfg, widths, block, variables: Vec::new(), loops: Vec::new() };
        for number in 0..this.rng.usize(2..6) {
            let ty = this.ty();
            let is_input = number == 0 || this.rng.bool();
            let value = if is_input {
                this.cfg.add_param(block, ty, label(format!("x{number}")))
            } else {
                this.constant(ty)
            };
            this.cfg.inputs.extend(is_input.then_some(Input::Scalar(value)));
            this.variables.push(value);
        }
        for number in 0..this.rng.usize(1..3) {
            let (word, words) = (this.ty(), 1 << this.rng.u32(1..6));
            let array = Array { label: label(format!("m{number}")), word, words, home: Home::Outside };
            let array = this.cfg.arrays.push(array);
            this.cfg.inputs.push(Input::Array(array));
        }
        this.statements(3);
        let results = this.variables[..this.rng.usize(..3)].to_vec();
        this.cfg.results = results.iter().map(|&value| this.cfg[value].ty).collect();
        this.cfg[this.block].exit = Exit::Return(results);
        this.cfg
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn ty(&mut self) -> Scalar {
        Scalar::Int(self.pick(&self.widths.clone()))
    }

    fn add(&mut self, kind: Kind, ty: Scalar) -> Value {
        self.cfg.append(self.block, kind, ty, label(format!("v{}", self.cfg.nodes.len())))
    }

    fn binary(&mut self, op: Arith, a: Value, b: Value) -> Value {
        self.add(Kind::Binary(op, [a, b]), if matches!(op, Arith::CmpI(_)) { BIT } else { self.cfg[a].ty })
    }

    fn constant(&mut self, ty: Scalar) -> Value {
        let number = match self.rng.u32(..8) {
            0 => self.rng.i64(..).into(),
            1 => (IBig::ONE << self.rng.usize(..ty.width() as usize)) - self.rng.i32(0..2),
            _ => self.rng.i32(-3..12).into(),
        };
        self.cfg.int(number, ty)
    }

    fn cast(&mut self, value: Value, ty: Scalar) -> Value {
        let op = match self.cfg[value].ty.width().cmp(&ty.width()) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Greater => Arith::TruncI,
            std::cmp::Ordering::Less => self.pick(&[Arith::ExtSi, Arith::ExtUi]),
        };
        self.add(Kind::Unary(op, value), ty)
    }

    fn condition(&mut self, depth: u32) -> Value {
        if depth > 0 && self.rng.u32(..4) == 0 {
            let (op, a, b) =
                (self.pick(&[Arith::AndI, Arith::OrI]), self.condition(depth - 1), self.condition(depth - 1));
            return self.binary(op, a, b);
        }
        let (ty, predicate) = (self.ty(), self.pick(&IntPredicate::ALL));
        let (a, b) = (self.expression(ty, depth), self.expression(ty, 0));
        self.binary(Arith::CmpI(predicate), a, b)
    }

    /// Most often a sum of multiples of the counters, so that dependences can be known.
    fn index(&mut self, depth: u32) -> (ArrayId, Value) {
        let (array, ty) = (self.pick(&self.cfg.arrays.keys().collect::<Vec<_>>()), self.ty());
        if self.rng.u32(..4) == 0 {
            return (array, self.expression(ty, depth));
        }
        let ty = self.loops.last().map_or(ty, |innermost| self.cfg[innermost.0].ty);
        let mut sum = self.cfg.int(self.rng.i32(-1..2), ty);
        for (counter, _) in self.loops.clone() {
            let (counter, factor) = (self.cast(counter, ty), self.pick(&[0, 1, 1, 1, 1, -1, 2, 3]));
            let factor = self.cfg.int(factor, ty);
            let term = self.binary(Arith::MulI, counter, factor);
            sum = self.binary(Arith::AddI, sum, term);
        }
        (array, sum)
    }

    fn expression(&mut self, ty: Scalar, depth: u32) -> Value {
        use Arith::*;
        let value = match self.rng.u32(if depth == 0 { 0..4 } else { 1..14 }) {
            0 => self.constant(ty),
            1 if !self.loops.is_empty() => self.pick(&self.loops.clone()).0,
            1..4 => self.pick(&self.variables.clone()),
            4..6 => {
                let (array, index) = self.index(depth - 1);
                self.add(Kind::Load(array, index), self.cfg[array].word)
            }
            6 => {
                let operands = [
                    self.condition(depth - 1),
                    self.expression(ty, depth - 1),
                    self.expression(ty, depth - 1),
                ];
                self.add(Kind::Select(operands), ty)
            }
            7 => {
                let (op, operand) = (self.pick(&[NotI, AbsI]), self.expression(ty, depth - 1));
                self.add(Kind::Unary(op, operand), ty)
            }
            _ => {
                let rare = [DivSi, DivUi, RemSi, RemUi, ShlI, ShrSi, ShrUi, MaxSi, MaxUi, MinSi, MinUi];
                let op = if self.rng.u32(..3) == 0 {
                    self.pick(&rare)
                } else {
                    self.pick(&[AddI, AddI, SubI, MulI, AndI, OrI, XorI])
                };
                let ty = if self.rng.bool() { ty } else { self.ty() };
                let a = self.expression(ty, depth - 1);
                let b = if self.rng.bool() { self.constant(ty) } else { self.expression(ty, depth - 1) };
                self.binary(op, a, b)
            }
        };
        self.cast(value, ty)
    }

    /// A block with a parameter for each variable.
    fn meeting(&mut self) -> BlockId {
        let block = self.cfg.add_block(label(format!("b{}", self.cfg.blocks.len())));
        for &variable in &self.variables {
            self.cfg.add_param(block, self.cfg[variable].ty, label(format!("v{}", self.cfg.nodes.len())));
        }
        block
    }

    fn edge(&self, to: BlockId, counter: Option<Value>) -> Edge {
        Edge { to, arguments: self.variables.iter().copied().chain(counter).collect() }
    }

    fn enter(&mut self, block: BlockId) {
        (self.block, self.variables) = (block, self.cfg[block].params[..self.variables.len()].to_vec());
    }

    /// Takes the edge if the condition is as given, and otherwise goes on.
    fn leave(&mut self, condition: Value, when: bool, edge: Edge) {
        let next = self.meeting();
        let mut edges = [edge, self.edge(next, None)];
        edges.rotate_left(usize::from(!when));
        self.cfg[self.block].exit = Exit::Branch(condition, edges);
        self.enter(next);
    }

    fn jump(&mut self, edge: Edge, next: BlockId) {
        self.cfg[self.block].exit = Exit::Jump(edge);
        self.enter(next);
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..5) {
            match self.rng.u32(..if depth == 0 { 6 } else { 11 }) {
                0..3 => {
                    let variable = self.rng.usize(..self.variables.len());
                    self.variables[variable] = self.expression(self.cfg[self.variables[variable]].ty, 3);
                }
                5 if !self.loops.is_empty() && self.rng.bool() => {
                    let (condition, after) = (self.condition(1), self.pick(&self.loops.clone()).1);
                    self.leave(condition, true, self.edge(after, None));
                }
                3..6 => {
                    let (array, index) = self.index(2);
                    let word = self.expression(self.cfg[array].word, 2);
                    self.add(Kind::Store(array, [index, word]), self.cfg[array].word);
                }
                6..8 => self.branch(depth - 1),
                8 if self.rng.u32(..3) == 0 => self.tangle(depth - 1),
                _ => self.repeat(depth - 1),
            }
        }
    }

    fn branch(&mut self, depth: u32) {
        let (condition, other, after) = (self.condition(2), self.meeting(), self.meeting());
        self.leave(condition, false, self.edge(other, None));
        self.statements(depth);
        self.jump(self.edge(after, None), other);
        if self.rng.bool() {
            self.statements(depth);
        }
        self.jump(self.edge(after, None), after);
    }

    /// A cycle with two ways in.
    fn tangle(&mut self, depth: u32) {
        let (condition, ty, ways) = (self.condition(1), Scalar::Int(3), [self.meeting(), self.meeting()]);
        let counters = ways.map(|way| self.cfg.add_param(way, ty, label("left")));
        let [zero, one, first] = [0, 1, self.rng.i32(1..5)].map(|number| self.cfg.int(number, ty));
        self.leave(condition, true, self.edge(ways[1], Some(first)));
        self.jump(self.edge(ways[0], Some(first)), ways[0]);
        self.statements(depth);
        self.jump(self.edge(ways[1], Some(counters[0])), ways[1]);
        self.statements(depth);
        let next = self.binary(Arith::SubI, counters[1], one);
        let again = self.binary(Arith::CmpI(IntPredicate::Ne), next, zero);
        self.leave(again, true, self.edge(ways[0], Some(next)));
    }

    /// A loop with any test on its counter. Many never end, and the caller passes those by.
    fn repeat(&mut self, depth: u32) {
        use IntPredicate::*;
        let (ty, step, head, after) =
            (self.ty(), self.pick(&[1, 1, 1, 1, -1, -1, 2, 3, -2]), self.meeting(), self.meeting());
        let first = if self.rng.u32(..3) == 0 { self.expression(ty, 1) } else { self.constant(ty) };
        let length = self.cfg.int(step * self.rng.i32(0..7), ty);
        let bound = if ty.width() < 6 && self.rng.bool() {
            self.expression(ty, 1)
        } else {
            self.binary(Arith::AddI, first, length)
        };
        let predicate = Arith::CmpI(self.pick(if step > 0 {
            &[Ne, Slt, Ult, Sle, Ule]
        } else {
            &[Ne, Sgt, Ugt, Sge, Uge]
        }));
        let (counter, tests_first) = (self.cfg.add_param(head, ty, label("counter")), self.rng.u32(..3) == 0);
        self.jump(self.edge(head, Some(first)), head);
        self.loops.push((counter, after));
        if tests_first {
            let stays = self.binary(predicate, counter, bound);
            self.leave(stays, false, self.edge(after, None));
        }
        self.statements(depth);
        let step = self.cfg.int(step, ty);
        let next = self.binary(Arith::AddI, counter, step);
        if !tests_first {
            let tested = self.pick(&[next, next, counter]);
            let stays = self.binary(predicate, tested, bound);
            self.leave(stays, false, self.edge(after, None));
        }
        self.jump(self.edge(head, Some(next)), after);
        self.loops.pop();
    }
}
