//! A graph as text, for people.

use std::fmt::{self, Display};

use super::{Arith, Cfg, Edge, Exit, Kind, Value};

impl Cfg {
    fn list(&self, values: &[Value]) -> String {
        let show = |&value: &Value| match (self.bits(value), self[value].ty) {
            (Some(bits), ty) if ty.is_float() || ty.width() == 1 => format!("{bits:#x}"),
            (Some(bits), ty) => bits.signed(ty.width()).to_string(),
            (None, _) => value.to_string(),
        };
        values.iter().map(show).collect::<Vec<_>>().join(", ")
    }
}

impl Display for Cfg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let edge = |edge: &Edge| format!("{}({})", edge.to, self.list(&edge.arguments));
        writeln!(f, "function {}", self.label.name)?;
        for (id, array) in &self.arrays {
            writeln!(f, "array {id} {}: {} x {}", array.label.name, array.words, array.word)?;
        }
        for block in self.order() {
            let param = |&value: &Value| format!("{value} {}: {}", self[value].label.name, self[value].ty);
            let params: Vec<_> = self[block].params.iter().map(param).collect();
            writeln!(f, "{block} {}({}):", self[block].label.name, params.join(", "))?;
            for &value in &self[block].body {
                let node = &self[value];
                let op = match node.kind {
                    Kind::Binary(Arith::CmpI(predicate), _) => format!("cmpi {predicate:?}").to_lowercase(),
                    Kind::Unary(op, _) | Kind::Binary(op, _) => op.mnemonic().to_owned(),
                    Kind::Load(array, _) => format!("load {array}"),
                    Kind::Store(array, _) => format!("store {array}"),
                    Kind::Select(_) => "select".to_owned(),
                    Kind::Param | Kind::Const(_) => "misplaced".to_owned(),
                };
                let operands = self.list(node.kind.operands());
                writeln!(f, "  {value} = {op} {operands} : {}  // {}", node.ty, node.label.name)?;
            }
            match &self[block].exit {
                Exit::Jump(to) => writeln!(f, "  jump {}", edge(to)),
                Exit::Branch(on, [a, b]) => {
                    writeln!(f, "  branch {} ? {} : {}", self.list(&[*on]), edge(a), edge(b))
                }
                Exit::Return(results) => writeln!(f, "  return {}", self.list(results)),
            }?;
        }
        Ok(())
    }
}
