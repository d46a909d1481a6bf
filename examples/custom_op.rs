//! Adds an op from outside the crate: `stream.total`, which gives the sum of all the tokens that it has taken.
//!
//! `cargo run --example custom_op` builds a circuit with it, and runs that in the interpreter and in Verilator.
//! With arguments, it is `handloom` with one more op: `cargo run --example custom_op -- check FILE`.

use std::process::ExitCode;
use std::sync::Arc;

use askama::Template;
use handloom::diagnostic::{Result, Source};
use handloom::ir::contract::{Class, Frame, Io, Model, OpDef, Port, Rule, Shape, Unit};
use handloom::ir::{Bits, Op, Registry};
use handloom::sim::verilator::{self, Probes};
use handloom::sim::{Call, Settings, Status, Values, Verdict, interpreter};
use handloom::verilog::Rtl;
use handloom::{dialect, flow, mlir, op_handle};

op_handle!(TotalOp);

impl OpDef for TotalOp {
    const NAME: &'static str = "stream.total";
    const SYNTAX: &'static [&'static str] = &["{%0} from {int first}{attrs} : {type %0 ^0}"];
    const OPERANDS: &'static [Port<'static>] = &[Port::new("term", Class::Integer)];
    const RESULTS: &'static [Port<'static>] = &[Port::new("sum", Class::Integer)];

    fn verify(op: Op<'_>) -> Rule {
        first(op).map(drop)
    }

    /// One register: tokens take a cycle, and only ready passes straight through.
    fn shape(_: Op<'_>) -> Shape {
        Shape::new().holding(1, 1).passing_ready()
    }

    fn model(op: Op<'_>) -> Rule<Box<dyn Model>> {
        Ok(Box::new(Total { sum: first(op)?, width: op.result_type(0).width(), is_offered: false }))
    }

    fn unit(op: Op<'_>) -> Rule<Unit> {
        Ok(Unit::clocked("total").bits("FIRST", first(op)?, op.result_type(0).width()))
    }

    fn write_module(_: Op<'_>, frame: &Frame) -> askama::Result<String> {
        TotalModule { frame }.render()
    }
}

fn first(op: Op<'_>) -> Rule<Bits> {
    let first = op.count("first").ok_or("it needs `first`, a whole number")?;
    Bits::fit(first.into(), op.result_type(0).width()).ok_or_else(|| format!("{first} does not fit its type"))
}

struct Total {
    sum: Bits,
    width: u32,
    is_offered: bool,
}

impl Model for Total {
    fn offer(&self, io: &mut Io<'_>) {
        io.offer(0, self.is_offered.then(|| self.sum.clone()));
    }

    fn accept(&self, io: &mut Io<'_>) {
        io.accept(0, !self.is_offered || io.ready(0));
    }

    fn clock(&mut self, io: &mut Io<'_>) -> bool {
        match io.taken(0) {
            Some(term) => {
                self.sum = Bits::wrap(self.sum.unsigned() + term.unsigned(), self.width);
                self.is_offered = true;
            }
            None if io.sent(0) => self.is_offered = false,
            None => return false,
        }
        true
    }
}

#[derive(Template)]
#[template(
    ext = "txt",
    source = "// The running sum. Latency 1, one slot, cuts data and valid.
{{ frame.header }}
  assign term_ready = !sum_valid || sum_ready;
  always_ff @(posedge clk)
    if (rst) {sum, sum_valid} <= {FIRST, 1'b0};
    else if (term_ready) {sum, sum_valid} <= {term_valid ? sum + term : sum, term_valid};
endmodule"
)]
struct TotalModule<'a> {
    frame: &'a Frame,
}

const CIRCUIT: &str = r#"
handshake.func @tally(%x: !handshake.channel<i16>) -> !handshake.channel<i16> {
  %sum = stream.total %x from 100 {handshake.name = "so_far"} : <i16>
  end %sum : <i16>
}"#;

/// Calls the circuit three times, in both simulators.
fn demonstrate(registry: Registry) -> Result<[Verdict; 2]> {
    let module = mlir::parse(&Source::new("tally.mlir", CIRCUIT), &Arc::new(registry))?;
    let design = flow::Design::new(module, &flow::Options::default())?;
    let netlist = design.netlist()?;
    let call = |(x, sum): (u64, u64)| Call {
        arguments: vec![vec![x.into()]],
        expected: Values { arguments: vec![None], results: vec![Some(vec![sum.into()])] },
    };
    let (calls, settings) = ([(1, 101), (20, 121), (300, 421)].map(call), Settings::default());
    let interpreted = Verdict::new(&netlist, &calls, &interpreter::run(&netlist, &calls, settings)?);
    Ok([interpreted, verilator::check(&Rtl::new(&netlist)?, calls.into(), settings, &Probes::default())?])
}

fn registry() -> Result<Registry> {
    let mut registry = dialect::registry();
    registry.register::<TotalOp>()?;
    Ok(registry)
}

fn main() -> Result<ExitCode> {
    if std::env::args().len() > 1 {
        return Ok(handloom::cli::main(registry()?));
    }
    let verdicts = demonstrate(registry()?)?;
    println!("interpreter: {}\nVerilator: {}", verdicts[0], verdicts[1]);
    Ok(ExitCode::from(u8::from(verdicts.iter().any(|verdict| verdict.status != Status::Pass))))
}

#[test]
fn both_simulators_give_the_running_sum() {
    let [interpreted, verilated] = demonstrate(registry().unwrap()).unwrap();
    assert_eq!((interpreted.status, interpreted.compared), (Status::Pass, 3));
    assert_eq!((verilated.status, verilated.cycles), (Status::Pass, interpreted.cycles));
}
