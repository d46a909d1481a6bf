//! The op that a node becomes, and its name.

use super::{Kind, Node};
use crate::dialect::arith::IntPredicate;
use crate::frontend::cfg::{Arith, Label};

impl Kind {
    /// The name of the `sync` op that has its [`Self::core`].
    pub fn sync_name(self) -> String {
        format!("sync.{}", self.core().map_or("", Arith::mnemonic))
    }

    /// The op of the dialect whose core computes it, if there is one.
    pub fn core(self) -> Option<Arith> {
        let either = |signed, if_so, if_not| if signed { if_so } else { if_not };
        Some(match self {
            Self::Add => Arith::AddI,
            Self::Sub => Arith::SubI,
            Self::Mul => Arith::MulI,
            Self::And => Arith::AndI,
            Self::Or => Arith::OrI,
            Self::Xor => Arith::XorI,
            Self::ShiftUp => Arith::ShlI,
            Self::ShiftDown { signed } => either(signed, Arith::ShrSi, Arith::ShrUi),
            Self::Equal => Arith::CmpI(IntPredicate::Eq),
            Self::Less { signed } => Arith::CmpI(if signed { IntPredicate::Slt } else { IntPredicate::Ult }),
            Self::Divide { signed, remainder: false } => either(signed, Arith::DivSi, Arith::DivUi),
            Self::Divide { signed, remainder: true } => either(signed, Arith::RemSi, Arith::RemUi),
            Self::Float(op) => op,
            _ => return None,
        })
    }
}

impl Node {
    /// An instruction keeps its label. What was made for one gets that label and its own role.
    pub fn op_label(&self) -> Label {
        let role = match self.kind {
            _ if self.is_original && !self.label.name.is_empty() => return self.label.clone(),
            Kind::Param => "carried",
            Kind::Select => "select",
            Kind::Product => "product",
            kind => kind.core().map_or("bits", Arith::mnemonic),
        };
        if self.label.name.is_empty() {
            Label { name: role.into(), ..self.label.clone() }
        } else {
            self.label.with(role)
        }
    }
}
