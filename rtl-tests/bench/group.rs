//! From cases to RTL: each is compiled by itself, and its instance put in a module of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;
use handloom::diagnostic::Source;
use handloom::ir::{Module, Op, Type};
use handloom::netlist::Netlist;
use handloom::verilog::{Pin, Rtl};
use handloom::{dialect, mlir, passes, sim};

use super::{Case, Checked, none_of};

/// A port of a case's module.
pub struct Wire {
    pub name: String,
    pub width: u32,
    pub is_driven: bool,
    /// The op's port that it belongs to.
    pub port: usize,
    /// A [`Pin`]'s suffix, or that of one of the protocol checker's outputs.
    pub suffix: &'static str,
}

#[derive(Template)]
#[template(path = "../rtl-tests/bench/case.sv")]
pub struct Unit {
    pub case: Case,
    pub name: String,
    /// `in0`, `in1`, ..., `out0`, ...
    pub ports: Vec<(String, Type)>,
    pub wires: Vec<Wire>,
    module: Module,
    instance: String,
}

impl Unit {
    fn new(name: String, case: Case, files: &mut BTreeMap<String, Vec<u8>>) -> Checked<Self> {
        let mut module = mlir::parse(&Source::new(&name, case.mlir()), &Arc::new(dialect::registry()))?;
        passes::run(
            &mut module,
            &[passes::NAME_ALL, passes::MATERIALIZE, passes::SET_LATENCIES],
            &Default::default(),
        )?;
        let names = |stem: &'static str, count| (0..count).map(move |at| format!("{stem}{at}"));
        let names = names("in", case.operands.len()).chain(names("out", case.results.len()));
        let ports: Vec<_> = names.zip(case.ports()).collect();
        let mut wires = Vec::new();
        for (port, (name, ty)) in ports.iter().enumerate() {
            let is_operand = port < case.operands.len();
            let pins =
                Pin::of(*ty).iter().map(|pin| (pin.suffix, pin.width(*ty), pin.is_forward == is_operand));
            let verdicts = ["_withdrawn", "_changed"].map(|suffix| (suffix, None, false));
            for (suffix, width, is_driven) in pins.chain(verdicts.into_iter().filter(|_| ty.is_handshake())) {
                wires.push(Wire {
                    name: format!("{name}{suffix}"),
                    width: width.unwrap_or(1),
                    is_driven,
                    port,
                    suffix,
                });
            }
        }
        let mut instance = String::new();
        let netlist = Netlist::lower(&module, &module.roots())?;
        let (rtl, dut) = (Rtl::new(&netlist)?, module.op_named("dut").ok_or("the op is gone")?);
        rtl.write_instance(dut, ports.iter().map(|(name, _)| name.as_str()), &mut instance)?;
        // As in a design, the first op of each unit writes the module for all.
        for (file, write) in rtl.files().into_iter().filter(|(file, _)| file != "unit.sv") {
            if let std::collections::btree_map::Entry::Vacant(entry) = files.entry(file) {
                write(entry.insert(Vec::new()))?;
            }
        }
        Ok(Self { instance: (case.tamper)(instance), case, name, ports, wires, module })
    }

    pub fn op(&self) -> Op<'_> {
        self.module.op_named("dut").expect("it was there when the unit was made")
    }
}

/// Units that are built together.
pub struct Group {
    pub units: Vec<Unit>,
    /// The text of every module that they need, by file name.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Group {
    pub fn new(cases: Vec<Case>) -> Checked<Self> {
        let mut files = BTreeMap::from([("handloom__protocol.sv".into(), sim::protocol::CHECKER.into())]);
        let mut units = Vec::new();
        for (number, case) in cases.into_iter().enumerate() {
            let unit = Unit::new(format!("case{number}"), case, &mut files)?;
            files.insert(format!("{}.sv", unit.name), (unit.render()? + "\n").into());
            units.push(unit);
        }
        Ok(Self { units, files })
    }

    /// Fails with the fault of each unit that has one.
    pub fn each(&self, mut check: impl FnMut(usize, &Unit) -> Checked) -> Checked {
        none_of(self.units.iter().enumerate().filter_map(|(number, unit)| {
            let fault = check(number, unit).err()?;
            Some(format!("{}\n    {}: {fault}", mlir::print_op(unit.op()), unit.name))
        }))
    }
}
