//! Proofs with Yosys's SAT solver. The properties, in `proofs/`, speak of a unit's ports only.

use askama::Template;
use handloom::sim::protocol::Promise;

use super::group::Unit;
use super::tools::Workspace;
use super::{Checked, Group, ensure};

/// The longest induction that is tried.
const MAX_INDUCTION: u32 = 40;

#[derive(Clone, Copy)]
pub struct Proof {
    /// Assertions in the scope of `bench/proof.sv`.
    properties: &'static str,
    /// If it is bounded, the number of cycles after reset.
    bound: Option<u32>,
}

impl Proof {
    /// For all time.
    pub const fn by_induction(properties: &'static str) -> Self {
        Self { properties, bound: None }
    }

    pub const fn bounded(properties: &'static str, cycles: u32) -> Self {
        Self { properties, bound: Some(cycles) }
    }
}

#[derive(Template)]
#[template(path = "../rtl-tests/bench/proof.sv")]
struct View<'a> {
    unit: &'a Unit,
    properties: &'a str,
    shape: handloom::ir::contract::Shape,
    /// What is assumed of each operand, and then what is asserted of each result.
    promises: Vec<Promise>,
    width: u32,
}

impl View<'_> {
    /// A port's side, its number there, and what is done with its protocol.
    fn role(&self, &port: &usize) -> (&str, usize, &str) {
        let result = port.checked_sub(self.unit.case.operands.len());
        result.map_or(("in", port, "assume"), |result| ("out", result, "assert"))
    }
}

/// Proves the protocol and the properties of each unit that has a proof.
pub fn prove(group: &Group) -> Checked {
    group.each(|_, unit| {
        let Some(Proof { properties, bound }) = unit.case.proof else { return Ok(()) };
        // A unit with a slot must make a steady channel of any other.
        let (shape, case) = (unit.op().shape(), &unit.case);
        let mut promises =
            vec![Promise { valid: shape.capacity == 0, data: shape.capacity == 0 }; case.operands.len()];
        promises.extend(Promise::of_results(&shape, &promises, case.results.len()));
        let width = case.ports().map(|ty| ty.width()).fold(1, u32::max);
        let top = View { unit, properties, shape, promises, width }.render()?;
        let files = group
            .files
            .iter()
            .filter(|(name, _)| !name.starts_with("case") || **name == format!("{}.sv", unit.name));
        let files = files.map(|(name, text)| (name.clone(), text.clone()));
        let (method, success) = match bound {
            None => (format!("-tempinduct -maxsteps {MAX_INDUCTION}"), "Induction step proven: SUCCESS!"),
            Some(cycles) => {
                (format!("-tempinduct-baseonly -maxsteps {}", cycles + 1), "proved base case for")
            }
        };
        let log = Workspace::new(files.chain([("proof.sv".into(), top.into())]))?.yosys(&format!(
            "hierarchy -check -top proof; proc; flatten; memory -nordff; opt -fast -keepdc -nodffe -nosdff; \
             sat {method} -prove-asserts -set-assumes -show-inputs"
        ))?;
        let trace = log.split_once("model found for base case: FAIL!").map(|(_, trace)| trace);
        ensure!(trace.is_none(), "there is a counterexample{}", trace.unwrap_or_default());
        ensure!(log.contains(success), "the induction does not close in {MAX_INDUCTION} steps");
        Ok(())
    })
}
