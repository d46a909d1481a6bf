use crate::dialect::common::{INS, OUTS};
use crate::ir::Op;
use crate::ir::contract::{Class, Port, Rule, ensure};

unbuilt!(
    /// `sharing_wrapper`: lets several clients take turns at one unit.
    SharingWrapperOp "sharing_wrapper" ["[{%..-1}], [{%-1}]{attrs} : {signature %.. ^..}"],
    [INS.at_least(2), Port::new("fromSharedUnitOut0", Class::Token)] => [OUTS.at_least(3)],
    fn verify(op: Op<'_>) -> Rule {
        let count = |key, least| op.count(key).filter(|&count| count >= least).ok_or(format!("it needs `{key}`, at least {least}"));
        let (clients, inputs) = (count("numSharedOperations", 2)? as usize, count("numSharedOperands", 1)? as usize);
        count("latency", 1)?;
        ensure!(op.attr("credits").is_some(), "it needs `credits`");
        let (operands, results) = (clients * inputs + 1, clients + inputs);
        ensure!((op.operands().len(), op.results().len()) == (operands, results), "it needs {operands} operands and {results} results");
        Ok(())
    }
);
