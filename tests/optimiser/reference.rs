//! What a control-flow graph means, one instruction at a time.

use std::collections::HashMap;

use handloom::frontend::cfg::{Arith, Cfg, Evaluator, Exit, Input, Kind, Value};
use handloom::ir::Bits;
use handloom::sim::{Call, Values};

const MOST_BLOCKS_RUN: usize = 600;

/// A call with its right outputs; none if it divides by zero or runs for too long.
pub fn call(cfg: &Cfg, evaluator: &mut Evaluator, mut arguments: Vec<Vec<Bits>>) -> Option<Call> {
    let (mut values, mut arrays) = (HashMap::<Value, Bits>::new(), HashMap::new());
    for (input, words) in cfg.inputs.iter().zip(&arguments) {
        match *input {
            Input::Scalar(value) => _ = values.insert(value, words[0].clone()),
            Input::Array(array) => _ = arrays.insert(array, words.clone()),
        }
    }
    let read = |values: &HashMap<Value, Bits>, value: Value| {
        cfg.bits(value).unwrap_or_else(|| &values[&value]).clone()
    };
    let mut block = Cfg::ENTRY;
    for _ in 0..MOST_BLOCKS_RUN {
        for &value in &cfg[block].body {
            let kind = &cfg[value].kind;
            let operands: Vec<_> = kind.operands().iter().map(|&operand| read(&values, operand)).collect();
            let (first, last) = (&operands[0], &operands[operands.len() - 1]);
            let result = match *kind {
                Kind::Binary(Arith::DivSi | Arith::DivUi | Arith::RemSi | Arith::RemUi, _)
                    if *last == Bits::ZERO =>
                {
                    return None;
                }
                Kind::Unary(op, a) | Kind::Binary(op, [a, _]) => {
                    evaluator.evaluate(op, cfg[a].ty, cfg[value].ty, first, last).unwrap()
                }
                Kind::Load(array, _) | Kind::Store(array, _) => {
                    let word =
                        &mut arrays.get_mut(&array).unwrap()[first.index() % cfg[array].words as usize];
                    if kind.is_store() { std::mem::replace(word, last.clone()) } else { word.clone() }
                }
                _ => operands[2 - first.index()].clone(),
            };
            values.insert(value, result);
        }
        let edge = match &cfg[block].exit {
            Exit::Jump(edge) => edge,
            Exit::Branch(condition, edges) => &edges[1 - read(&values, *condition).index()],
            Exit::Return(results) => {
                let after = |input: &Input| {
                    if let Input::Array(array) = input { Some(arrays[array].clone()) } else { None }
                };
                let results = results.iter().map(|&value| Some(vec![read(&values, value)]));
                // Each array has a control each way, and so has the call.
                let controls = arrays.len() + 1;
                arguments.resize(arguments.len() + controls, Vec::new());
                let [after, results] = [cfg.inputs.iter().map(after).collect::<Vec<_>>(), results.collect()]
                    .map(|ports| [ports, vec![None; controls]].concat());
                return Some(Call { arguments, expected: Values { arguments: after, results } });
            }
        };
        let given: Vec<_> = edge.arguments.iter().map(|&value| read(&values, value)).collect();
        values.extend(cfg[edge.to].params.iter().copied().zip(given));
        block = edge.to;
    }
    None
}
