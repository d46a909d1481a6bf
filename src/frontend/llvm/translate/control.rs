//! The blocks of one function, inlined where it is called.

use cranelift_entity::EntityRef;
use foldhash::{HashMap, HashSet};

use super::{Leaves, Translator, local_name};
use crate::diagnostic::{Parsed, quoted};
use crate::dialect::arith::IntPredicate;
use crate::frontend::MAX_NODES;
use crate::frontend::cfg::{BlockId, Edge, Exit, reverse_postorder};
use crate::frontend::llvm::text::tokens::{bare, text_of};
use crate::frontend::llvm::text::{Block, Function, Tokens, Ty};

/// How deep calls may nest.
const MAX_CALLS: usize = 100;

/// A `phi`: its type, and the text of its value for each block before it.
type Phi<'a> = (Ty, HashMap<&'a str, Tokens<'a>>);

/// One call of a function.
struct Frame<'a> {
    /// The blocks that can be reached, by label.
    blocks: HashMap<&'a str, (BlockId, Vec<Phi<'a>>)>,
    /// Those that have been read, or are being read.
    begun: HashSet<&'a str>,
    /// Those that only a failed assertion or undefined behaviour leads to.
    doomed: HashSet<&'a str>,
    after: BlockId,
}

fn successors<'a>(block: &Block<'a>) -> Vec<&'a str> {
    let tokens = block.statements[block.statements.len() - 1].all();
    tokens.clone().zip(tokens.skip(1)).filter(|pair| pair.0 == "label").map(|pair| bare(pair.1)).collect()
}

/// The blocks that the entry reaches, each after those that dominate it.
fn order<'f, 'a>(function: &'f Function<'a>) -> Vec<&'f Block<'a>> {
    let block = |id: BlockId| &function.blocks[id.index()];
    let ids: HashMap<_, _> =
        (0..function.blocks.len()).map(BlockId::new).map(|id| (block(id).label, id)).collect();
    let next = |id| successors(block(id)).into_iter().filter_map(|label| ids.get(label).copied());
    reverse_postorder(BlockId::new(0), next).into_iter().map(block).collect()
}

fn is_doomed(block: &Block<'_>) -> bool {
    let fails = |statement: &Tokens<'_>| statement.all().any(|token| token.starts_with("@__assert"));
    let ends = |statement: &Tokens<'_>| statement.peek() == "unreachable";
    block.statements.iter().all(|statement| fails(statement) || ends(statement))
        && block.statements.iter().any(ends)
}

fn phi_of<'a>(mut statement: Tokens<'a>) -> Option<(&'a str, Tokens<'a>)> {
    let name = statement.token();
    (statement.eat("=") && statement.eat("phi")).then_some((name, statement))
}

impl<'a> Translator<'a, '_> {
    /// Adds a call's blocks, goes on after them, and returns its result.
    pub(super) fn inline(&mut self, symbol: &'a str, arguments: Vec<Leaves>) -> Parsed<Leaves> {
        let (function, name) = (&self.program.functions[symbol], quoted(&text_of(symbol)));
        if self.stack.contains(&symbol) {
            return function
                .head
                .refuse(format!("{name} calls itself, and recursion is not supported; write a loop"));
        } else if self.stack.len() == MAX_CALLS {
            return function.head.refuse(format!("calls nest deeper than the limit of {MAX_CALLS}"));
        } else if arguments.len() != function.params.len() {
            return function
                .head
                .refuse(format!("{name} must be given its {} arguments", function.params.len()));
        }
        let (after, call) = (self.emit.new_block("after"), self.emit.label.clone());
        let leaves = self.value_type(&mut { function.result })?.leaves();
        let results =
            leaves.into_iter().map(|leaf| self.emit.cfg.add_param(after, leaf.1, call.clone())).collect();
        let params = function.params.iter().map(|param| param.name).zip(arguments);
        let callers = std::mem::replace(&mut self.values, params.collect());
        self.stack.push(symbol);
        self.body(function, after)?;
        self.stack.pop();
        (self.values, self.emit.block, self.emit.label) = (callers, after, call);
        Ok(results)
    }

    fn body(&mut self, function: &Function<'a>, after: BlockId) -> Parsed<()> {
        let order = order(function);
        let doomed = order[1..].iter().filter(|block| is_doomed(block)).map(|block| block.label).collect();
        let mut frame = Frame { blocks: HashMap::default(), begun: HashSet::default(), doomed, after };
        let labels: HashSet<_> = function.blocks.iter().map(|block| block.label).collect();
        for block in &order[1..] {
            let name = block.label.trim_end_matches(|c: char| c.is_ascii_digit()).replace('.', "_");
            let id = self.emit.new_block(if name.is_empty() { "block" } else { &name });
            let phis = block.statements.iter().filter_map(|&statement| phi_of(statement));
            let phis = phis.map(|(name, text)| self.phi(id, name, text, &labels)).collect::<Parsed<_>>()?;
            frame.blocks.insert(block.label, (id, phis));
        }
        for block in order {
            self.emit.block = frame.blocks.get(block.label).map_or(self.emit.block, |entry| entry.0);
            frame.begun.insert(block.label);
            let (&last, others) = block.statements.split_last().expect("no block is empty");
            for &statement in others.iter().filter(|_| !frame.doomed.contains(block.label)) {
                if phi_of(statement).is_none() {
                    self.enter(statement)?;
                    self.statement(statement)?;
                }
            }
            self.enter(last)?;
            let exit = self.exit(&frame, block.label, last)?;
            self.emit.end(exit, after);
        }
        Ok(())
    }

    fn enter(&mut self, statement: Tokens<'a>) -> Parsed<()> {
        let location = self.places.of(statement);
        if location.span.is_some() || location.origin.is_some() {
            self.emit.label.location = location;
        }
        self.statements += 1;
        if self.statements.max(self.emit.cfg.nodes.len()) > MAX_NODES {
            return statement.refuse(format!(
                "with its calls inlined, the kernel passes the limit of {MAX_NODES} instructions"
            ));
        }
        Ok(())
    }

    fn phi(
        &mut self,
        block: BlockId,
        name: &'a str,
        mut text: Tokens<'a>,
        labels: &HashSet<&str>,
    ) -> Parsed<Phi<'a>> {
        self.enter(text)?;
        let (ty, mut incoming) = (self.value_type(&mut text)?, HashMap::default());
        let params: Leaves = ty
            .leaves()
            .into_iter()
            .map(|leaf| self.emit.cfg.add_param(block, leaf.1, self.emit.label.clone()))
            .collect();
        params.iter().for_each(|&param| self.emit.cfg.variables[param] = local_name(name).into());
        self.values.insert(name, params);
        while text.eat("[") {
            let (value, mut depth, mut last) = (text, 1, "");
            while depth > 0 && !text.peek().is_empty() {
                match text.token() {
                    "[" => depth += 1,
                    "]" => depth -= 1,
                    token => last = bare(token),
                }
            }
            // An entry block with only a number has no line that gives its label.
            incoming.insert(if labels.contains(last) { last } else { "" }, value);
            text.eat(",");
        }
        Ok((ty, incoming))
    }

    /// Reads `label %name`. There is no edge to a doomed block.
    fn edge(
        &mut self,
        frame: &Frame<'a>,
        from: &str,
        tokens: &mut Tokens<'a>,
        branch: Tokens<'a>,
    ) -> Parsed<Option<Edge>> {
        tokens.expect("label")?;
        let label = bare(tokens.peek());
        let Some((to, phis)) = frame.blocks.get(label) else {
            return tokens.expected("the label of a block");
        };
        let mut edge = Edge::plain(*to);
        for (ty, incoming) in phis {
            let Some(&(mut value)) = incoming.get(from) else {
                return tokens.refuse("a `phi` has no value for this edge");
            };
            edge.arguments.extend(self.operand(&mut value, ty)?);
        }
        tokens.token();
        if frame.begun.contains(label) {
            self.emit.cfg[*to].unroll = self.emit.cfg[*to].unroll.or_else(|| self.program.unroll(branch));
        }
        Ok(Some(edge).filter(|_| !frame.doomed.contains(label)))
    }

    fn exit(&mut self, frame: &Frame<'a>, from: &str, statement: Tokens<'a>) -> Parsed<Exit> {
        let mut tokens = statement;
        let edge = match tokens.token() {
            "ret" if tokens.peek() == "void" && !tokens.rest().contains('*') => {
                Some(Edge::plain(frame.after))
            }
            "ret" => Some(Edge { to: frame.after, arguments: self.typed(&mut tokens)?.1.to_vec() }),
            "br" if tokens.peek() == "label" => self.edge(frame, from, &mut tokens, statement)?,
            "br" => {
                let condition = self.number(&mut tokens)?;
                let mut edge =
                    || tokens.expect(",").and_then(|()| self.edge(frame, from, &mut tokens, statement));
                match [edge()?, edge()?] {
                    [Some(a), Some(b)] => return Ok(Exit::Branch(condition, [a, b])),
                    [a, b] => a.or(b),
                }
            }
            "switch" => self.switch(frame, from, tokens)?,
            "unreachable" => None,
            "indirectbr" => return tokens.refuse("a computed `goto` is not supported; use a `switch`"),
            _ => return statement.expected("`ret`, `br`, `switch` or `unreachable`"),
        };
        let results = self.emit.cfg.results.clone();
        Ok(edge.map_or_else(
            || Exit::Return(results.iter().map(|&ty| self.emit.cfg.int(0, ty)).collect()),
            Exit::Jump,
        ))
    }

    /// Tests the cases one after another, and returns the edge that is left.
    fn switch(&mut self, frame: &Frame<'a>, from: &str, mut tokens: Tokens<'a>) -> Parsed<Option<Edge>> {
        let (statement, on) = (tokens, self.number(&mut tokens)?);
        tokens.expect(",")?;
        let (default, mut cases) = (self.edge(frame, from, &mut tokens, statement)?, Vec::new());
        tokens.expect("[")?;
        while !tokens.eat("]") {
            let case = self.number(&mut tokens)?;
            tokens.expect(",")?;
            cases.extend(self.edge(frame, from, &mut tokens, statement)?.map(|edge| (case, edge)));
        }
        let default = default.or_else(|| cases.pop().map(|last| last.1));
        for (case, edge) in cases {
            let matches = self.emit.compare(IntPredicate::Eq, on, case);
            self.emit.leave_if(matches, edge, "case");
        }
        Ok(default)
    }
}
