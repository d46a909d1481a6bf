use std::collections::{HashMap, HashSet};

use serde_json::Value;
use sv_parser::{RefNode, parse_sv_str};

use crate::{Desk, assert_has};

/// A chain of `noti` with these names.
fn chain<S: AsRef<str>>(ports: &str, names: &[S]) -> String {
    let op = |(n, name): (usize, &S)| {
        format!("%v{} = noti %v{n} {{handshake.name = \"{}\"}} : <i8>\n", n + 1, name.as_ref())
    };
    let ops: String = names.iter().enumerate().map(op).collect();
    format!("handshake.func @chain(%v0: <i8>{ports}) -> <i8> {{\n{ops}end %v{} : <i8>\n}}", names.len())
}

fn names(desk: &Desk, folder: &str) -> Value {
    serde_json::from_str(&desk.read(&format!("{folder}/names.json"))).unwrap()
}

/// Every tool must accept the design. Returns its instances.
pub fn accepted_instances(desk: &Desk, folder: &str, top: &str) -> HashSet<String> {
    desk.ok(&format!("cd {folder} && verilator --lint-only -Wall --top-module {top} rtl/*.sv"));
    desk.ok(&format!("cd {folder} && iverilog -g2012 -tnull -s {top} rtl/*.sv"));
    desk.ok(&format!("cd {folder} && yosys -q -p 'read_verilog -sv rtl/*.sv; hierarchy -check -top {top}; proc; check -assert'"));
    let text = desk.ok(&format!("cat {folder}/rtl/*.sv"));
    // The parser recurses deeply.
    let parser = std::thread::Builder::new().stack_size(256 << 20);
    parser.spawn(move || instances(&text)).unwrap().join().unwrap()
}

fn instances(text: &str) -> HashSet<String> {
    let (tree, _) = parse_sv_str(text, "rtl.sv", &HashMap::new(), &[] as &[&str], false, false).unwrap();
    let name = |node| {
        let RefNode::NameOfInstance(name) = node else { return None };
        tree.get_str_trim(name).map(String::from)
    };
    tree.into_iter().filter_map(name).collect()
}

#[test]
fn every_op_is_an_instance_of_its_name() {
    let desk = Desk::new();
    for top in ["euclid", "prefix_sum"] {
        desk.ok(&format!("handloom compile {top}.mlir -o {top}"));
        let (instances, names) = (accepted_instances(&desk, top, top), names(&desk, top));
        let ops = names["ops"].as_object().unwrap();
        assert_eq!(ops.len(), desk.read(&format!("{top}/{top}.mlir")).matches("handshake.name").count());
        assert!(ops.iter().all(|(name, op)| op["instance"] == **name && instances.contains(name)));
        assert_eq!(desk.ok(&format!("sort {top}/{top}.f")), desk.ok(&format!("cd {top} && ls rtl/* | sort")));
    }
    desk.ok("iverilog -g2012 -tnull euclid/rtl/*.sv prefix_sum/rtl/*.sv");
}

#[test]
fn any_name_gets_an_identifier_of_its_own() {
    let desk = Desk::new();
    let long = "n".repeat(300);
    let awkward = [
        "wire",
        "a.b",
        "a_b",
        "A_B",
        "a__b",
        "",
        "9",
        "clk",
        "v0_valid",
        "名前",
        "*/ `x \\0A\\22",
        &long,
        "ins",
        "Kept",
    ];
    desk.write(
        "chain.mlir",
        chain(", %reg: <i8>, %clk: <i8>, %v0_ready: <i8>, %delete: <i8>, %chain: <i8>", &awkward),
    );
    desk.ok("handloom compile chain.mlir -o out");
    let (instances, all) = (accepted_instances(&desk, "out", "chain"), names(&desk, "out"));
    let identifiers: Vec<_> =
        all["ops"].as_object().unwrap().values().map(|op| op["instance"].as_str().unwrap()).collect();
    assert!(identifiers.iter().all(|identifier| instances.contains(*identifier)));
    assert_eq!(
        identifiers.iter().map(|identifier| identifier.to_lowercase()).collect::<HashSet<_>>().len(),
        identifiers.len()
    );
    assert_eq!(["a_b", "ins", "Kept"].map(|name| &all["ops"][name]["instance"]), ["a_b", "ins", "Kept"]);
    assert_eq!(
        ["v0", "reg", "clk", "v0_ready", "delete"].map(|name| &all["ports"][name]),
        ["v0", "reg_port", "clk_port", "v0_ready_port", "delete"]
    );

    desk.write("chain.mlir", chain("", &["a.b"]));
    desk.ok("handloom compile chain.mlir -o alone");
    assert_eq!(names(&desk, "alone")["ops"]["a.b"], all["ops"]["a.b"]);
}

#[test]
fn the_bytes_do_not_depend_on_threads_or_on_compiling_again() {
    let desk = Desk::new();
    desk.write("chain.mlir", chain("", &(0..9000).map(|n| format!("op {n}")).collect::<Vec<_>>()));
    for top in ["chain", "prefix_sum"] {
        desk.ok(&format!("RAYON_NUM_THREADS=1 handloom compile {top}.mlir -o one"));
        desk.ok(&format!("RAYON_NUM_THREADS=7 handloom compile {top}.mlir -o seven && diff -r one seven"));
        desk.ok(&format!("handloom compile seven/{top}.mlir -o seven && diff -r one seven"));
    }
}

#[test]
fn the_wrapper_has_block_ram_ports() {
    let desk = Desk::new();
    desk.ok("handloom compile prefix_sum.mlir -o out --wrapper");
    accepted_instances(&desk, "out", "prefix_sum_wrapper");
    let wrapper = desk.read("out/rtl/prefix_sum_wrapper.sv");
    assert_has(
        &wrapper,
        &["output logic [2:0]  sums_address0", "input  logic [31:0] terms_din1", "sums_we0 ="],
    );
}

#[test]
fn our_stale_files_go_and_other_files_stay() {
    let desk = Desk::new();
    desk.ok("handloom compile euclid.mlir -o out && cp out/rtl/euclid.sv out/rtl/euclid__copy.sv");
    desk.write("out/.handloom-files", desk.read("out/.handloom-files") + "../euclid.mlir\n");
    desk.ok("handloom compile prefix_sum.mlir -o out");
    assert_eq!(
        desk.ok("find . -name 'euclid*.sv' -o -name euclid.mlir | sort"),
        "./euclid.mlir\n./out/rtl/euclid__copy.sv\n"
    );
}

#[test]
fn a_failed_run_leaves_the_earlier_output_whole() {
    let desk = Desk::new();
    desk.ok("handloom compile euclid.mlir -o out && echo mine > out/prefix_sum.f && cp -r out before");
    desk.write(
        "unbuildable.mlir",
        "handshake.func @euclid(%x: <i8>) -> <i8> { %y = ndwire %x : <i8> end %y : <i8> }",
    );
    assert_has(
        &desk.fails("handloom compile unbuildable.mlir -o out"),
        &["ndwire `ndwire0`", "not supported"],
    );
    assert_has(&desk.fails("handloom compile prefix_sum.mlir -o out"), &["prefix_sum.f is in the way"]);
    // A limit on the size of files stands in for a full disk.
    assert_has(
        &desk.fails("trap '' XFSZ; ulimit -f 2; handloom compile euclid.mlir -o out"),
        &["cannot write"],
    );
    desk.ok("diff -r before out");
}

#[test]
fn the_input_is_never_written_over() {
    let desk = Desk::new();
    let before = desk.read("euclid.mlir");
    assert_has(&desk.fails("handloom compile euclid.mlir -o ."), &["euclid.mlir is in the way"]);
    assert_eq!(desk.run("handloom sim --trace euclid.mlir euclid.mlir").code, 2);
    assert_eq!(desk.read("euclid.mlir"), before);
}

#[test]
fn two_ports_of_one_name_are_both_listed() {
    let desk = Desk::new();
    let signature = r#"(%x: !handshake.channel<i8>) -> !handshake.channel<i8> attributes {resNames = ["x"]}"#;
    desk.write("f.mlir", format!("handshake.func @f{signature} {{ end %x : <i8> }}"));
    assert_has(
        &desk.ok("handloom compile f.mlir -o out && cat out/names.json"),
        &[r#"{"x":"x","x_port":"x_port"}"#],
    );
}
