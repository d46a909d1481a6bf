//! Taking a channel apart into bare wires, and putting it together.

use crate::ir::contract::{Class, Port, Rule, ensure};
use crate::ir::{Op, Scalar, Type};

const WHOLE: Port<'static> = Port::new("channel", Class::Token);
const WIRES: Port<'static> = Port::new("wire", Class::Any);

/// The pieces of a handshake type that run upstream, or else downstream.
fn pieces(ty: Type, upstream: bool) -> Vec<Type> {
    let own = match (ty, upstream) {
        (Type::Channel(data, _), false) => vec![Type::CONTROL, Type::Raw(data)],
        (Type::Channel(..), true) => vec![],
        _ => vec![Type::Raw(Scalar::Int(1))],
    };
    let extras = ty.extras().list().iter().filter(|extra| extra.upstream == upstream);
    own.into_iter().chain(extras.map(|extra| Type::Raw(extra.scalar))).collect()
}

fn verify_pieces(ty: Type, upstream: bool, given: impl Iterator<Item = Type>) -> Rule {
    let show = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    let (given, expected) = (given.collect::<Vec<_>>(), pieces(ty, upstream));
    let way = if upstream { "upstream" } else { "downstream" };
    ensure!(given == expected, "the {way} wires of {ty} are ({}), not ({})", show(&expected), show(&given));
    Ok(())
}

fn infer(whole: Option<Type>, upstream: bool, results: &mut [Option<Type>]) {
    let pieces = whole.map(|ty| pieces(ty, upstream)).unwrap_or_default();
    results.iter_mut().zip(pieces).for_each(|(result, ty)| *result = Some(ty));
}

unbuilt!(
    /// `unbundle`: a channel's downstream wires, given its upstream ones.
    UnbundleOp "unbundle" ["{%0} [{%1..}]{attrs} : {type %0} to _", "{%0}{attrs} : {type %0} to _"],
    [WHOLE, WIRES.at_least(0)] => [WIRES.at_least(1)],
    const SAME_EXTRAS: bool = false;
    fn form(op: Op<'_>) -> usize {
        (op.operands().len() == 1).into()
    }
    fn infer_results(operands: &[Option<Type>], results: &mut [Option<Type>]) {
        infer(operands[0], false, results);
    }
    fn verify(op: Op<'_>) -> Rule {
        verify_pieces(op.operand_type(0), true, op.operand_types().skip(1))?;
        verify_pieces(op.operand_type(0), false, op.result_types())
    }
);
unbuilt!(
    /// `bundle`: a channel and its upstream wires, given its downstream ones.
    BundleOp "bundle" ["{%..}{attrs} : _ to {type ^0}"], [WIRES.at_least(1)] => [WHOLE, WIRES.at_least(0)],
    const SAME_EXTRAS: bool = false;
    fn infer_results(_: &[Option<Type>], results: &mut [Option<Type>]) {
        if let [whole, wires @ ..] = results {
            infer(*whole, true, wires);
        }
    }
    fn verify(op: Op<'_>) -> Rule {
        verify_pieces(op.result_type(0), false, op.operand_types())?;
        verify_pieces(op.result_type(0), true, op.result_types().skip(1))
    }
);
