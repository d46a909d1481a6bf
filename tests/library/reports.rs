//! One path, first -> flip -> sum -> last, as each tool would report it.

use handloom::diagnostic::{Result, Source};
use handloom::flow::Design;
use handloom::timing::report::Report;
use handloom::timing::{Fit, Leg};
use handloom::verilog::Rtl;
use serde_json::json;

use crate::timing::{DEVICE, built, circuit, worst};
use crate::{assert_has, refusal};

const SDF: &str = r#"(DELAYFILE (SDFVERSION "3.0") (DESIGN "f") (DIVIDER /) (TIMESCALE 100 ps)
  // A comment (with a parenthesis.
  (CELL (CELLTYPE "f") (INSTANCE) (DELAY (ABSOLUTE
    (INTERCONNECT clk first/q\[0\]/CK (9:9:9))
    (INTERCONNECT first/q\[0\]/Q flip/n/A (1:2:4))
    (INTERCONNECT first/q\[0\]/Q sum/c/B (1:1:1))
    (INTERCONNECT flip/n/Y sum/c/A (2::2) (1::1))
    (INTERCONNECT sum/c/Y last/q/D (5:5:5)))))
  (CELL (CELLTYPE "DFF") (INSTANCE first/q\[0\]) (DELAY (ABSOLUTE (IOPATH (posedge CK) Q (6:6:6)))))
  (CELL (CELLTYPE "INV") (INSTANCE flip/n) (DELAY (ABSOLUTE (IOPATH A Y (3:3:3)))))
  (CELL (CELLTYPE "ADD") (INSTANCE sum/c) (DELAY (ABSOLUTE (COND B==1 (IOPATH A Y (25:25:25))) (IOPATH B Y (1:1:1)))))
  (CELL (CELLTYPE "DFF") (INSTANCE last/q) (TIMINGCHECK (SETUPHOLD (posedge D) (posedge CK) (2:2:2) (70:70:70)))))"#;

const OPEN_STA: &str = "Startpoint: first/q (rising edge-triggered flip-flop clocked by clk)
Endpoint: last/q (rising edge-triggered flip-flop clocked by clk)
Path Type: max

  Delay    Time   Description
------------------------------
   0.00    0.00   clock clk (rise edge)
   0.30    0.30   clock network delay (propagated)
   0.00    0.30 ^ first/q/CK (DFF)
   1.00    1.30 v first/q/Q (DFF)
   0.50    1.80 ^ flip/n/Y (INV)
   3.00    4.80 ^ sum/c/Y (ADD)
   0.00    4.80 ^ last/q/D (DFF)
           4.80   data arrival time

   4.00    4.00   clock clk (rise edge)
   0.30    4.30   clock network delay (propagated)
  -0.20    4.10   library setup time
           4.10   data required time
          -0.70   slack (VIOLATED)
";

/// One row wraps, and each net has the prefix of its receiver.
const VIVADO: &str = "| Design       : f

Slack (VIOLATED) :        -0.700ns  (required time - arrival time)
  Source:                 first/q_reg[0]/C
  Destination:            last/q_reg[0]/D
  Path Type:              Setup (Max at Slow Process Corner)
  Requirement:            4.000ns  (clk rise@4.000ns - clk rise@0.000ns)

                 net (fo=9, unset)            0.300     0.300    first/clk
    SLICE_X1Y1   FDRE                                         r  first/q_reg[0]/C
  ---------------------------------------------------------------
    SLICE_X1Y1   FDRE (Prop_fdre_C_Q)         0.600     0.900 r  first/q_reg[0]/Q
                 net (fo=2, routed)           0.400     1.300    flip/ins[0]
    SLICE_X1Y2   LUT1 (Prop_lut1_I0_O)        0.300     1.600 f  flip/n/O
                 net (fo=1, routed)           0.200     1.800    sum/lhs[0]
    SLICE_X1Y3   CARRY4 (Prop_carry4_S[0]_O[3])
                                              2.500     4.300 r  sum/c/O[3]
                 net (fo=1, routed)           0.500     4.800    last/ins[0]
    SLICE_X1Y4   FDRE                                         r  last/q_reg[0]/D
  ---------------------------------------------------------------
                 (clock clk rise edge)        4.000     4.000 r
";

/// The first segment's `from` is wrong, as in nextpnr 0.4.
fn nextpnr(cells: [&str; 4]) -> String {
    let segments = [
        ("clk-to-q", json!(0.6), 0),
        ("routing", json!(0.4), 1),
        ("logic", json!([0.1, 0.3]), 1),
        ("routing", json!(0.2), 2),
        ("logic", json!(2.5), 2),
        ("routing", json!(0.5), 3),
        ("setup", json!(0.2), 3),
    ];
    let path = segments.map(|(kind, delay, to)| {
        json!({ "type": kind, "delay": delay, "from": { "cell": cells[2] }, "to": { "cell": cells[to] } })
    });
    let unclocked = json!({ "from": "<async>", "to": "<async>", "path": [path[4], path[4], path[4]] });
    json!({ "critical_paths": [unclocked, { "from": "posedge clk", "to": "posedge clk", "path": path }] })
        .to_string()
}

fn every_format() -> [String; 4] {
    [SDF.into(), OPEN_STA.into(), VIVADO.into(), nextpnr(["first.q", "flip.n", "sum.c", "last.q"])]
}

fn read(text: &str) -> Result<Report> {
    Report::parse(&Source::new("report", text))
}

fn fit(design: &Design, text: &str) -> Result<Fit> {
    design.fit(&read(text)?)
}

#[test]
fn every_format_gives_each_op_its_delay() {
    for text in
        every_format().into_iter().flat_map(|text| [format!("\u{feff}{}", text.replace('\n', "\r\n")), text])
    {
        let mut design = built(circuit("sum"), DEVICE);
        assert!((read(&text).unwrap().period() - 4.7).abs() < 1e-9, "{text}");
        let figures = fit(&design, &text).unwrap().annotations;
        assert_eq!(Vec::from_iter(figures.ops.keys()), ["first", "flip", "last", "sum"], "{text}");
        assert_eq!(
            [&figures.ops["flip"], &figures.ops["sum"]].map(|op| op.delays[&Leg::DATA]),
            [0.5, 3.0],
            "{text}"
        );
        figures.apply(&mut design.module).unwrap();
        assert!((worst(&design).0 - 4.7).abs() < 1e-9, "{text}");
    }
}

#[test]
fn after_sdf_no_path_is_longer_than_the_measured_one() {
    let mut design = built(circuit("sum"), &DEVICE.replace(r#"0.25, "ready": 0.25"#, r#"0.25, "ready": 30"#));
    fit(&design, SDF).unwrap().annotations.apply(&mut design.module).unwrap();
    assert!((worst(&design).0 - 4.7).abs() < 0.02, "{:?}", worst(&design));
}

#[test]
fn cells_are_found_through_a_renamed_identifier_and_an_enclosing_design() {
    let design = built(circuit("a.sum"), DEVICE);
    let netlist = design.netlist().unwrap();
    let sum = Rtl::new(&netlist)
        .unwrap()
        .names()
        .instance(design.module.op_named("a.sum").unwrap().id())
        .to_owned();
    let cells = ["first", "flip", &sum, "last"].map(|instance| format!("soc.first.kernel.{instance}.cell"));
    let fit = fit(&design, &nextpnr(cells.each_ref().map(String::as_str))).unwrap();
    assert_eq!((fit.prefix.as_str(), fit.matched_cells), ("soc/first/kernel", 4));
    assert_eq!(fit.annotations.ops["a.sum"].delays[&Leg::DATA], 3.0);
}

#[test]
fn a_register_packed_into_another_ops_lut_gives_that_op_nothing() {
    let fit =
        fit(&built(circuit("sum"), DEVICE), &nextpnr(["sum.a_LC", "flip.n_LC", "sum.b_LC", "sum.c_LC"]))
            .unwrap();
    assert!(fit.annotations.ops["sum"].delays.keys().eq([&Leg::DATA]), "{:?}", fit.annotations);
}

#[test]
fn another_design_is_refused_even_if_its_ops_have_the_same_names() {
    let design = built(circuit("sum"), DEVICE);
    for (text, cause) in [
        (nextpnr(["a.q", "b.n", "c.c", "d.q"]), "none of its cells"),
        (nextpnr(["first.q", "b.n", "c.c", "last.q"]), "2 of its 4 instances"),
        (nextpnr(["last.q", "flip.n", "last.c", "sum.q"]), "follow no signal"),
        (VIVADO.replace(": f", ": g"), "its top module is `g`"),
    ] {
        assert_has(&refusal(fit(&design, &text)), &["another design", cause]);
    }
}

#[test]
fn a_flattened_netlist_is_refused_although_its_names_match() {
    let design = built(circuit("sum"), DEVICE);
    for cell in ["sum.lhs_SB_LUT4_O_9_LC", "sum.rhs_valid_TRELLIS_FF_Q", "sum.lhs_CCU2C_S0_1$CCU2_COMB0"] {
        assert_has(
            &refusal(fit(&design, &nextpnr(["first.q", "flip.n", cell, "last.q"]))),
            &["is of a flattened", cell],
        );
    }
    for cell in ["sum.result_SB_LUT4_O_LC", "sum.lhs_SB_LUT4_I1_LC", "sum.lhs_ready_LUT4_Z"] {
        fit(&design, &nextpnr(["first.q", "flip.n", cell, "last.q"])).unwrap();
    }
}

#[test]
fn a_damaged_report_is_refused_or_read_and_never_panics() {
    let (design, mut random) = (built(circuit("sum"), DEVICE), fastrand::Rng::with_seed(4));
    assert_has(&refusal(read(&SDF[..SDF.len() - 1])), &["cut short"]);
    assert_has(&refusal(read(&VIVADO[..VIVADO.find("CARRY4").unwrap()])), &["cut short"]);
    assert_has(&refusal(read(&SDF.replace("last/q/D", "flip/n/A"))), &["combinational loop"]);
    assert_has(&refusal(read("a shopping list")), &["no timing report"]);
    for text in every_format() {
        for _ in 0..150 {
            let (at, mut damaged) = (random.usize(..text.len()), text.clone());
            let patch = ["", "(", ")", "9e99", "-", "\"", "é", "/"][random.usize(..8)];
            damaged.replace_range(at..text.len().min(at + random.usize(..12)), patch);
            let delays = fit(&design, &damaged).into_iter().flat_map(|fit| fit.annotations.ops.into_values());
            assert!(delays.flat_map(|op| op.delays.into_values()).all(|delay| delay >= 0.0), "{damaged}");
        }
    }
}
