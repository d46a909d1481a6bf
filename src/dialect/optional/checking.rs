//! Ops for model checking, and for the rigidification that it allows.

use crate::dialect::common::{INS, OUTS};
use crate::ir::contract::{Class, Port};

register!(NdWireOp, DeadBufferOp, ReadyRemoverOp, ValidMergerOp);

const fn side(name: &'static str, width: &'static str) -> Port<'static> {
    Port::new(name, Class::Token).sized(width)
}

unbuilt!(
    /// `ndwire`: a wire that may stall at will.
    NdWireOp "ndwire" ["{%0}{attrs} : {type %0 ^0}"], [INS] => [OUTS]
);
unbuilt!(
    /// `formal.dead_buffer`: takes one token, and never another.
    DeadBufferOp "formal.dead_buffer" ["{%0}{attrs} : {type %0}"], [INS] => []
);
unbuilt!(
    /// `ready_remover`: a wire that is always ready.
    ReadyRemoverOp "ready_remover" ["{%0}{attrs} : {type %0 ^0}"], [INS] => [OUTS]
);
unbuilt!(
    /// `valid_merger`: two wires that share the left one's valid.
    ValidMergerOp "valid_merger" ["{%0}, {%1}{attrs} : {type %0 ^0}, {type %1 ^1}"],
    [side("lhs_ins", "LHS_W"), side("rhs_ins", "RHS_W")] => [side("lhs_outs", "LHS_W"), side("rhs_outs", "RHS_W")],
    const SAME_EXTRAS: bool = false;
);
