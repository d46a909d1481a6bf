//! The float ops against the host's arithmetic, as the compiler builds them and as the interpreter runs them.

mod bench;
mod cases;
mod vectors;

use std::convert::identity;
use std::fs;
use std::process::Command;

use bench::{Files, check, design};
use cases::{double, single};
use handloom::ir::{Bits, IBig};
use handloom::sim::{Call, Settings, Status, Values, interpreter, verilator};
use handloom::verilog::Rtl;

const FEW: usize = 20_000;

#[test]
fn a_million_vectors_for_each_op_and_format() {
    check(&cases::all(0..16, &[32, 64]), 1_000_000, identity).unwrap();
}

#[test]
fn odd_integer_widths() {
    let both = |width| [single::conversions(width), double::conversions(width)];
    let cases: Vec<_> = [1, 2, 7, 25, 54, 128].into_iter().flat_map(both).flatten().collect();
    check(&cases, 5 * FEW, identity).unwrap();
}

/// None, fewer registers than a core has steps, and more. Both formats place them by the same rule.
#[test]
fn any_latency_is_met() {
    let at = |latency| {
        let cases =
            [single::arithmetic(), single::conversions(32), cases::resizes(), vec![single::comparison(5)]];
        cases.into_iter().flatten().map(move |case| case.with("latency", latency))
    };
    check(&[0, 1, 3, 37].into_iter().flat_map(at).collect::<Vec<_>>(), FEW, identity).unwrap();
}

/// Yosys 0.23 silently misreads some legal casts and literals, so what it made of the RTL is simulated too.
#[test]
fn yosys_reads_the_same_circuit() {
    let through_yosys = |files: Files| {
        let work = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(work.path().join(name), text).unwrap());
        let script = "read_verilog -sv -defer *.sv; hierarchy -top floats; proc; opt_clean; write_verilog -noattr read.v";
        let mut yosys = Command::new("yosys");
        handloom::tools::run(yosys.current_dir(&work).args(["-q", "-p", script]), "install Yosys").unwrap();
        vec![("read.v".into(), fs::read(work.path().join("read.v")).unwrap())]
    };
    check(&cases::all([12], &[1, 32]), FEW, through_yosys).unwrap();
}

#[test]
fn a_planted_wrong_rounding_is_caught() {
    let ties_away = |files: Files| {
        let plant = |text| String::from_utf8(text).unwrap().replace("sticky || fraction[0]", "1'b1");
        files.into_iter().map(|(name, text)| (name, plant(text).into_bytes())).collect()
    };
    let fault = check(&single::arithmetic()[..1], FEW, ties_away).unwrap_err();
    assert!(fault.contains("the host gives"), "{fault}");
}

/// The host has no such integers, so here the RTL is held to the interpreter. They reach past `f64`'s range.
#[test]
fn integers_wider_than_the_hosts() {
    let design = design(
        "handshake.func @wide(%i: !handshake.channel<i1100>) -> (!handshake.channel<f32>, !handshake.channel<f64>, \
             !handshake.channel<i1100>, !handshake.channel<i200>) {
           %single = uitofp %i : <i1100> to <f32>
           %double = sitofp %i : <i1100> to <f64>
           %signed = fptosi %double : <f64> to <i1100>
           %unsigned = fptoui %single : <f32> to <i200>
           end %single, %double, %signed, %unsigned : <f32>, <f64>, <i1100>, <i200>
         }",
    );
    let (netlist, mut rng) = (design.netlist().unwrap(), fastrand::Rng::with_seed(0));
    let call = |[word, _]: vectors::Pair| {
        let shift = if rng.bool() { rng.usize(..100) } else { rng.usize(..1100) };
        let integer = (IBig::from(word as i64) << shift) + rng.i8(-1..=1);
        let expected = Values::none(design.module.func(design.top));
        Call { arguments: vec![vec![Bits::wrap(integer, 1100)]], expected }
    };
    let calls = vectors::pairs(handloom::ir::Scalar::Int(64), 0).into_iter().map(call).collect();
    let verdict =
        verilator::check(&Rtl::new(&netlist).unwrap(), calls, Settings::default(), &Default::default());
    assert_eq!(verdict.unwrap().status, Status::Pass);
}

#[test]
fn other_formats_are_refused_by_name() {
    for (op, from, to) in [
        ("addf %x, %x : <f16>", "f16", "f16"),
        ("cmpf olt, %x, %x : <f80>", "f80", "i1"),
        ("negf %x : <bf16>", "bf16", "bf16"),
        ("extf %x : <f64> to <f128>", "f64", "f128"),
        ("sitofp %x : <i8> to <f16>", "i8", "f16"),
    ] {
        let design = design(&format!(
            "handshake.func @other(%x: !handshake.channel<{from}>) -> !handshake.channel<{to}> {{
               %y = {op}
               end %y : <{to}>
             }}"
        ));
        let netlist = design.netlist().unwrap();
        let name = if matches!(from, "f64" | "i8") { to } else { from };
        for error in [Rtl::new(&netlist).err(), interpreter::run(&netlist, &[], Settings::default()).err()] {
            assert!(error.unwrap().to_string().contains(&format!("<{name}> is not supported")), "{op}");
        }
    }
}
