//! Speculation. The extra signal `spec` marks a token that rests on a guess.

use crate::dialect::common::{INS, OUTS};
use crate::ir::contract::{Class, Port, Rule, ensure};
use crate::ir::{Extra, Op, Scalar, Type};

register!(SpeculatorOp, SpecSaveCommitOp, SpecCommitOp, SpecSaveOp, SpeculatingBranchOp, NonSpecOp);

const CTRL: Port<'static> = Port::new("ctrl", Class::Bit);
const ISSUE: Port<'static> = Port::new("ctrl_issue", Class::Integer).sized("COMMAND_W");
const HISTORY: Port<'static> = Port::new("ctrl_history", Class::Integer).sized("COMMAND_W");

const fn token(name: &str) -> Port<'_> {
    Port::new(name, Class::Token)
}

/// The extra signals of a speculative type, but for `spec`.
fn without_spec(ty: Type) -> Rule<Vec<Extra>> {
    let (spec, others): (Vec<_>, _) =
        ty.extras().list().iter().cloned().partition(|extra| extra.name == "spec");
    ensure!(
        matches!(spec[..], [Extra { scalar: Scalar::Int(1), upstream: false, .. }]),
        "{ty} needs the extra signal `spec: i1`"
    );
    Ok(others)
}

fn differ_by_spec(speculative: Type, plain: Type) -> Rule {
    let same = without_spec(speculative)? == plain.extras().list();
    ensure!(same, "{plain} must have the extra signals of {speculative}, without `spec`");
    Ok(())
}

/// The rules of the two ops that keep a history of tokens.
fn keeps_history(op: Op<'_>, command: Type) -> Rule {
    ensure!(op.count("fifoDepth").is_some(), "it needs `fifoDepth`");
    ensure!(command == Type::int(2), "its commands must be <i2>, not {command}");
    ensure!(op.operand_type(0) == op.result_type(0), "its input and output must have one type");
    without_spec(op.operand_type(0)).map(drop)
}

unbuilt!(
    /// `speculator`: guesses a value that has not yet come.
    SpeculatorOp "speculator" ["[{%1}] {%0}{attrs} : {type %1}, {type %0}, {type ^0}, {type ^1}, {type ^2}, {type ^3}"],
    [INS, Port::new("trigger", Class::Control)] => [OUTS, ISSUE, HISTORY, Port::new("ctrl_commit", Class::Bit)],
    const SAME_EXTRAS: bool = false;
    fn verify(op: Op<'_>) -> Rule {
        keeps_history(op, op.result_type(1))
    }
);
unbuilt!(
    /// `spec_save_commit`: records its tokens, and issues them as told.
    SpecSaveCommitOp "spec_save_commit" ["[{%1}, {%2}] {%0}{attrs} : {full %0 ^0}, {type %1}, {type %2}"],
    [INS, ISSUE, HISTORY] => [OUTS],
    const SAME_EXTRAS: bool = false;
    fn verify(op: Op<'_>) -> Rule {
        keeps_history(op, op.operand_type(1))
    }
);
unbuilt!(
    /// `spec_commit`: passes or drops a speculative token.
    SpecCommitOp "spec_commit" ["[{%1}] {%0}{attrs} : {full %0}, {full ^0}, {type %1}"], [INS, CTRL] => [OUTS],
    const SAME_EXTRAS: bool = false;
    fn verify(op: Op<'_>) -> Rule {
        differ_by_spec(op.operand_type(0), op.result_type(0))
    }
);
unbuilt!(
    /// `spec_save`: keeps a token, to drop or send again.
    SpecSaveOp "spec_save" ["[{%1}] {%0}{attrs} : {full %0}, {full ^0}, {type %1}"], [INS, CTRL] => [OUTS],
    const SAME_EXTRAS: bool = false;
    fn verify(op: Op<'_>) -> Rule {
        differ_by_spec(op.result_type(0), op.operand_type(0))
    }
);
unbuilt!(
    /// `speculating_branch`: steers by its first operand's `spec`.
    SpeculatingBranchOp "speculating_branch" ["[{%0}] {%1}{attrs} : {full %0}, {full %1}, {full ^0}, {full ^1}"],
    [token("spec_tag_data").sized("TAG_W"), token("data")] => [token("trueOut"), token("falseOut")],
    const SAME_EXTRAS: bool = false;
    fn verify(op: Op<'_>) -> Rule {
        without_spec(op.operand_type(0))?;
        op.result_types().try_for_each(|ty| differ_by_spec(op.operand_type(1), ty))
    }
);
unbuilt!(
    /// `non_spec`: marks a token as certain.
    NonSpecOp "non_spec" ["{%0}{attrs} : {full %0} to {full ^0}"], [token("dataIn")] => [token("dataOut")],
    const SAME_EXTRAS: bool = false;
    fn verify(op: Op<'_>) -> Rule {
        differ_by_spec(op.result_type(0), op.operand_type(0))
    }
);
