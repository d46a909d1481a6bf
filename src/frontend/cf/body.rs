//! Reading a function's blocks and their exits.

use std::ops::Range;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::{Bound, Function, Reader, Shaped};
use crate::diagnostic::{Parsed, fault, quoted};
use crate::dialect::arith::IntPredicate;
use crate::frontend::MAX_NODES;
use crate::frontend::cfg::{Arith, ArrayId, BlockId, Edge, Exit, Kind, Label, Node, Value};
use crate::ir::{Bits, IBig, Scalar};

/// The place of a name, and the stand-in for a value.
type FirstUse = (Range<usize>, Option<Value>);

/// The state of reading one function, or one call of it.
pub(super) struct Body<'a> {
    /// The block that instructions are added to.
    pub block: BlockId,
    names: HashMap<(&'a str, u32), Bound>,
    blocks: HashMap<&'a str, BlockId>,
    /// Where each name that is not yet defined was first used. A value has a stand-in until then.
    awaited: HashMap<(&'a str, u32), FirstUse>,
    stand_ins: HashMap<Value, Value>,
    /// Where a call goes on; none in the top function.
    after: Option<BlockId>,
}

/// A call whose callee is yet to be read.
pub(super) struct Call {
    callers: Vec<SmolStr>,
    callee: SmolStr,
    arguments: Vec<Bound>,
    from: BlockId,
    after: BlockId,
}

impl<'a> Body<'a> {
    pub fn define(&mut self, name: (&'a str, u32), bound: Bound, at: Range<usize>) -> Parsed<()> {
        match (self.names.insert(name, bound), self.awaited.remove(&name), bound) {
            (Some(_), ..) => fault(at, format!("`{}` is defined twice", name.0)),
            (None, Some((_, Some(stand_in))), Bound::Value(value)) => {
                self.stand_ins.insert(stand_in, value);
                Ok(())
            }
            (None, Some((used, _)), _) => fault(used, "expected a number, but this is a memref"),
            (None, None, _) => Ok(()),
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn body(
        &mut self,
        function: &Function<'a>,
        arguments: &[Bound],
        entry: BlockId,
        after: Option<BlockId>,
    ) -> Parsed<()> {
        let (names, blocks, awaited, stand_ins) = Default::default();
        let mut body = Body { block: entry, names, blocks, awaited, stand_ins, after };
        let (first_block, first_call) = (self.cfg.blocks.len(), self.calls.len());
        for (parameter, &argument) in function.parameters.iter().zip(arguments) {
            let at = parameter.label.location.span.unwrap_or_default().range();
            body.define((parameter.name, 0), argument, at)?;
        }
        self.cursor.seek(function.body + 1);
        loop {
            while !self.exit(&mut body)? {
                self.op(&mut body)?;
            }
            if self.cursor.eat("}") {
                break;
            }
            self.block_head(&mut body)?;
        }
        if let Some(((name, _), (at, _))) = body.awaited.iter().min_by_key(|awaited| awaited.1.0.start) {
            return fault(at.clone(), format!("`{name}` is not defined"));
        }
        let real = |value| *body.stand_ins.get(&value).unwrap_or(&value);
        for block in
            (first_block..self.cfg.blocks.len()).map(|id| BlockId::from_u32(id as u32)).chain([entry])
        {
            self.cfg.map_uses(block, real);
        }
        for argument in self.calls[first_call..].iter_mut().flat_map(|call| &mut call.arguments) {
            if let Bound::Value(value) = argument {
                *value = real(*value);
            }
        }
        Ok(())
    }

    pub(super) fn inline(&mut self, call: Call) -> Parsed<()> {
        let function = self.functions[&call.callee].clone();
        self.inlining = call.callers;
        self.inlining.push(call.callee);
        let entry = self.cfg.add_block(function.label.clone());
        self.cfg[call.from].exit = Exit::Jump(Edge::plain(entry));
        self.body(&function, &call.arguments, entry, Some(call.after))
    }

    pub(super) fn call(&mut self, body: &mut Body<'a>, start: usize) -> Parsed<Vec<Bound>> {
        let callee = SmolStr::from(self.cursor.symbol()?);
        let refuse = |cause: &str| fault(self.cursor.since(start), format!("{} {cause}", quoted(&callee)));
        let function = match self.functions.get(&callee) {
            None => return refuse("has no body here; define it in this file"),
            _ if self.inlining.contains(&callee) => return refuse("calls itself; write it as a loop"),
            _ if self.cfg.nodes.len() + self.cfg.blocks.len() > MAX_NODES => {
                return refuse(&format!("takes the function over the limit of {MAX_NODES} instructions"));
            }
            Some(function) => function.clone(),
        };
        self.cursor.expect("(")?;
        let arguments = self.list(")", |reader| reader.bound(body))?;
        self.cursor.attrs()?;
        self.cursor.expect_text(": (")?;
        let types = self.list(")", Self::shaped)?;
        self.cursor.expect("->")?;
        let agrees = self.result_types()? == function.results
            && types.iter().eq(function.parameters.iter().map(|parameter| &parameter.ty))
            && types.len() == arguments.len();
        if !agrees {
            return fault(self.cursor.since(start), format!("this is not the type of {}", quoted(&callee)));
        }
        let label = Label { name: format!("after_{callee}").into(), location: self.cursor.location(start)? };
        let after = self.cfg.add_block(label.clone());
        let from = std::mem::replace(&mut body.block, after);
        self.calls.push(Call { callers: self.inlining.clone(), callee, arguments, from, after });
        Ok(function
            .results
            .iter()
            .map(|&ty| Bound::Value(self.cfg.add_param(after, ty, label.clone())))
            .collect())
    }

    fn bound(&mut self, body: &mut Body<'a>) -> Parsed<Bound> {
        let start = self.cursor.position();
        let name = self.cursor.sigil_name(b'%', "a value")?;
        let name = (name, if self.cursor.eat("#") { self.cursor.count()? } else { 0 });
        if let Some(&bound) = body.names.get(&name) {
            return Ok(bound);
        }
        let stand_in = &mut body.awaited.entry(name).or_insert((self.cursor.since(start), None)).1;
        let node = || Node { kind: Kind::Param, ty: Scalar::Int(64), label: Label::default() };
        Ok(Bound::Value(*stand_in.get_or_insert_with(|| self.cfg.nodes.push(node()))))
    }

    pub(super) fn value(&mut self, body: &mut Body<'a>) -> Parsed<Value> {
        let start = self.cursor.position();
        match self.bound(body)? {
            Bound::Value(value) => Ok(value),
            Bound::Array(_) => fault(self.cursor.since(start), "expected a number, but this is a memref"),
        }
    }

    pub(super) fn array(&mut self, body: &mut Body<'a>) -> Parsed<ArrayId> {
        let start = self.cursor.position();
        match self.bound(body)? {
            Bound::Array(array) => Ok(array),
            Bound::Value(_) => fault(self.cursor.since(start), "expected a memref that is defined above"),
        }
    }

    /// Values separated by commas.
    pub(super) fn values(&mut self, body: &mut Body<'a>) -> Parsed<Vec<Value>> {
        let mut values = Vec::new();
        while if values.is_empty() { self.cursor.peek() == b'%' } else { self.cursor.eat(",") } {
            values.push(self.value(body)?);
        }
        Ok(values)
    }

    /// `%a, %b : i1, i32`, or nothing.
    fn typed_values(&mut self, body: &mut Body<'a>) -> Parsed<Vec<Value>> {
        let values = self.values(body)?;
        for position in 0..values.len() {
            self.cursor.expect(if position == 0 { ":" } else { "," })?;
            self.scalar()?;
        }
        Ok(values)
    }

    fn block(&mut self, body: &mut Body<'a>) -> Parsed<(&'a str, BlockId)> {
        let start = self.cursor.position();
        let name = self.cursor.sigil_name(b'^', "a block")?;
        let block = body.blocks.entry(name).or_insert_with(|| {
            body.awaited.insert((name, 0), (self.cursor.since(start), None));
            self.cfg.add_block(Label { name: name[1..].into(), ..Label::default() })
        });
        Ok((name, *block))
    }

    fn block_head(&mut self, body: &mut Body<'a>) -> Parsed<()> {
        let start = self.cursor.position();
        let (name, block) = self.block(body)?;
        if body.awaited.remove(&(name, 0)).is_none() {
            return fault(self.cursor.since(start), format!("`{name}` is defined twice"));
        }
        body.block = block;
        let parameters = if self.cursor.eat("(") { self.list(")", Self::parameter)? } else { Vec::new() };
        for (position, parameter) in parameters.into_iter().enumerate() {
            let at = parameter.label.location.span.unwrap_or_default().range();
            let Shaped::Scalar(ty) = parameter.ty else {
                return fault(at, "a block cannot take a memref; use the memref by its own name");
            };
            let label = Label { name: format!("{}_arg{position}", &name[1..]).into(), ..parameter.label };
            body.define((parameter.name, 0), Bound::Value(self.cfg.add_param(block, ty, label)), at)?;
        }
        self.cursor.expect(":")
    }

    fn edge(&mut self, body: &mut Body<'a>) -> Parsed<Edge> {
        let mut edge = Edge::plain(self.block(body)?.1);
        if self.cursor.eat("(") {
            edge.arguments = self.typed_values(body)?;
            self.cursor.expect(")")?;
        }
        Ok(edge)
    }

    /// Reads the block's exit, if that is next.
    fn exit(&mut self, body: &mut Body<'a>) -> Parsed<bool> {
        let start = self.cursor.position();
        let exit = if self.cursor.eat("cf.br") {
            Exit::Jump(self.edge(body)?)
        } else if self.cursor.eat("cf.cond_br") {
            let condition = self.value(body)?;
            let mut edge = || self.cursor.expect(",").and_then(|()| self.edge(body));
            Exit::Branch(condition, [edge()?, edge()?])
        } else if self.cursor.eat("cf.switch") {
            self.switch(body)?
        } else if self.cursor.eat("return") || self.cursor.eat("func.return") {
            self.cursor.attrs()?;
            let arguments = self.typed_values(body)?;
            body.after.map_or(Exit::Return(arguments.clone()), |to| Exit::Jump(Edge { to, arguments }))
        } else {
            return Ok(false);
        };
        self.cursor.attrs()?;
        self.cfg[body.block].label.location = self.cursor.location(start)?;
        self.cfg[body.block].exit = exit;
        Ok(true)
    }

    /// Tests the cases one after another, and returns the exit of the last block.
    fn switch(&mut self, body: &mut Body<'a>) -> Parsed<Exit> {
        let start = self.cursor.position();
        let on = self.value(body)?;
        self.cursor.expect(":")?;
        let ty = self.scalar()?;
        self.cursor.expect_text(", [ default :")?;
        let default = self.edge(body)?;
        while self.cursor.eat(",") {
            let number = self.cursor.take(0, |byte| byte == b'-' || byte.is_ascii_digit()).parse::<IBig>();
            let Some(bits) = number.ok().and_then(|number| Bits::fit(number, ty.width())) else {
                return fault(self.cursor.since(start), format!("a case is not a value of type {ty}"));
            };
            self.cursor.expect(":")?;
            let (edge, case) = (self.edge(body)?, self.cfg.constant(bits, ty));
            let label =
                Label { location: self.cursor.location(start)?, ..self.cfg[body.block].label.clone() };
            let test = Kind::Binary(Arith::CmpI(IntPredicate::Eq), [on, case]);
            let matches = self.cfg.append(body.block, test, Scalar::Int(1), label.clone());
            let next = self.cfg.add_block(label);
            self.cfg[body.block].exit = Exit::Branch(matches, [edge, Edge::plain(next)]);
            body.block = next;
        }
        self.cursor.expect("]")?;
        Ok(Exit::Jump(default))
    }
}
