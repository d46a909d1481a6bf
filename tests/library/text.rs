use handloom::mlir;

use crate::{assert_has, function, parse, refusal, try_parse};

const PREFIX_SUM: &str = include_str!("../../examples/prefix_sum/prefix_sum.mlir");

/// The printed text, which must print the same again.
fn printed(text: &str) -> String {
    let once = mlir::print(&parse(text));
    assert_eq!(mlir::print(&parse(&once)), once);
    once
}

fn with_attrs(attrs: &str) -> String {
    function(&format!("%y = br %x {{{attrs}}} : <i8>\nend %y : <i8>"))
}

#[test]
fn ops_print_in_dynamatics_syntax() {
    let lines = [
        r#"%head:2 = control_merge [%arg4, %steer_turn#0] {handshake.bb = 1 : ui32, handshake.name = "head"} : [<>, <>] to <>, <i1>"#,
        r#"%more = cmpi ugt, %next, %i {handshake.bb = 1 : ui32, handshake.name = "more"} : <i3>"#,
        "= mem_controller [%arg1 : memref<8xi32>] %arg3 (%one_store, %keep#0, %keep#1) %steer_turn#1 {connectedBlocks",
        "!handshake.channel<i32>) -> ()\n",
        r#"attributes {argNames = ["terms", "sums", "terms_start", "sums_start", "start"], resNames = ["out0","#,
    ];
    assert_has(&printed(PREFIX_SUM), &lines);
}

#[test]
fn generic_and_custom_forms_are_the_same_ir() {
    let generic = r#""builtin.module"() ({ "handshake.func"() ({
      ^bb0(%x: !handshake.channel<i8>):
        %y = "handshake.buffer"(%x) {bufferType = 3 : i64, dvLatency = 1 : i64, numSlots = 2 : i64}
            : (!handshake.channel<i8>) -> !handshake.channel<i8>
        "handshake.end"(%y) : (!handshake.channel<i8>) -> ()
      }) {function_type = (!handshake.channel<i8>) -> !handshake.channel<i8>, sym_name = "f"} : () -> ()
    }) : () -> ()"#;
    let custom = "%z = handshake.buffer %x, bufferType = FIFO_BREAK_DV, numSlots = 2, dvLatency = 1 : !handshake.channel<i8>";
    assert_eq!(printed(generic), printed(&function(&format!("{custom}\nend %z : <i8>"))));
}

#[test]
fn files_as_people_save_them_are_the_same_ir() {
    let clean = printed(PREFIX_SUM);
    for variant in [
        PREFIX_SUM.replace('\n', "\r\n"),
        PREFIX_SUM.replace('\n', "\r"),
        format!("\u{feff}{PREFIX_SUM}"),
        PREFIX_SUM.replace('\n', " \t\n\n"),
    ] {
        assert_eq!(printed(&variant), clean);
    }
}

#[test]
fn unknown_attributes_survive() {
    let attrs = [
        r#""a key" = "say \22hi\22\0A\\ größe""#,
        "flag",
        "nested = {list = [1 : i64, -2 : si8, 255 : ui8, true, @f, unit], ty = !handshake.channel<i8>}",
        r#"other = #my<props{"0": [0,inf], (i8) -> i8}>"#,
        "sizes = array<i64: 1, 2>",
        "table = dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>",
        "wide = -170141183460469231731687303715884105728 : i128",
    ]
    .join(", ");
    assert_has(&printed(&with_attrs(&attrs)), &[&attrs]);
}

#[test]
fn numbers_keep_every_bit() {
    let cases = [
        ("15 : i4", "-1 : i4"),
        ("0xFf : i16", "255 : i16"),
        ("1 : i1", "true"),
        ("0.25 : f32", "2.500000e-01 : f32"),
        ("9.99999993E-9 : f32", "1.000000e-08 : f32"),
        ("0.30000000000000004", "3.0000000000000004e-01 : f64"),
        ("-0.0 : f32", "-0.000000e+00 : f32"),
        ("0x7FC00001 : f32", "0x7FC00001 : f32"),
        ("dense<\"0x0100FFFF\"> : tensor<2xi16>", "dense<[1, -1]> : tensor<2xi16>"),
    ];
    for (written, expected) in cases {
        assert_has(&printed(&with_attrs(&format!("v = {written}"))), &[&format!("{{v = {expected}}}")]);
    }
}

#[test]
fn aliases_and_locations_are_resolved() {
    let body = "%y = br %x {v = #pair} : !byte loc(callsite(\"inner\"(#late) at \"b.c\":9:9))\nend %y : <i8> loc(unknown)";
    let text = format!(
        "#pair = [1, 2]\n!byte = !handshake.channel<i8>\n{}#late = loc(\"a.c\":3:7)\n",
        function(body)
    );
    assert_has(&printed(&text), &["{v = [1 : i64, 2 : i64]} : <i8> loc(\"a.c\":3:7)\n", "end %2 : <i8>\n"]);
}

#[test]
fn several_errors_come_at_once_with_line_name_and_cause() {
    let body = "%a = addi %x %x {handshake.name = \"first\"} : <i8>\n%b = adi %a, %a : <i8>\n\
        %c = cmpi less, %a, %b {handshake.name = \"third\"} : <i8>\nend %a : <i8>";
    let error = refusal(try_parse(&function(body)));
    assert_has(
        &error,
        &["addi `first`: expected `,`", "test.mlir:2:14", "2 | %a = addi %x %x", "did you mean `addi`?"],
    );
    assert_has(&error, &["cmpi `third`: expected one of eq, ne"]);
}

#[test]
fn each_broken_rule_is_refused_with_its_cause() {
    let cases = [
        ("%y = br %z : <i8>", "`%z` is not defined"),
        ("%y = br %x#1 : <i8>", "has no result #1"),
        ("%y = br %x : <i8>\n%y = br %x : <i8>", "`%y` is defined twice"),
        ("%y = br %x : <i9>", "has type <i8>, but is used as <i9>"),
        ("%y:2 = fork [3] %x : <i8>", "not the number of its results"),
        ("%y = addf %x, %x : <i8>", "must be a channel of floats"),
        ("%y = extui %x : <i8> to <i4>", "cannot turn <i8> into <i4>"),
        ("%y = muli %x, %x {latency = -1} : <i8>", "`latency` must be"),
        ("%y = buffer %x, bufferType = ONE_SLOT_BREAK_R, numSlots = 2, dvLatency = 0 : <i8>", "has one slot"),
        ("%s = source : <>\n%y = constant %s {value = 1 : i4} : <>, <i8>", "its value is i4"),
        ("%s = source : <>\n%y = constant %s {value = 256 : i8} : <>, <i8>", "not a value of type i8"),
        (
            "%s = source : <>\n%y, %i = control_merge [%s, %s, %s] : [<>, <>, <>] to <>, <i1>",
            "cannot name 3 inputs",
        ),
        ("%y = br %x {a, a} : <i8>", "`a` is given twice"),
        ("%y = br %x {a = #nowhere} : <i8>", "`#nowhere` is not defined"),
        ("%y = extui %x : <i8> to <i4097>", "from 1 to 4096"),
        ("end %x : <i8>", "more than one `end`"),
    ];
    for (body, cause) in cases {
        assert_has(&refusal(try_parse(&function(&format!("{body}\nend %x : <i8>")))), &[cause]);
    }
    assert_has(&refusal(try_parse(&function("end"))), &["declares 1 results"]);
}

#[test]
fn nesting_and_expansion_are_bounded() {
    assert_has(
        &refusal(try_parse(&with_attrs(&format!("v = {}", "[".repeat(100_000))))),
        &["nesting is over the limit"],
    );
    let doubling: String = (1..40).map(|n| format!("#a{n} = [#a{0}, #a{0}]\n", n - 1)).collect();
    assert_has(&refusal(try_parse(&format!("#a0 = 1\n{doubling}"))), &["aliases expand"]);
}

#[test]
fn damaged_text_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces: Vec<_> = PREFIX_SUM.split_inclusive([' ', ',', '<', '(']).collect();
    let mut refused = 0;
    for _ in 0..3000 {
        let mut damaged = pieces.clone();
        let at = random.usize(..damaged.len());
        match random.u8(..3) {
            0 => damaged.truncate(at),
            1 => _ = damaged.remove(at),
            _ => damaged[at] = pieces[random.usize(..pieces.len())],
        }
        match try_parse(&damaged.concat()) {
            Ok(module) => _ = printed(&mlir::print(&module)),
            Err(error) => refused += usize::from(error.to_string().starts_with("error: ")),
        }
    }
    assert!(refused > 2000, "only {refused} were refused");
}

#[test]
fn a_literal_that_would_change_its_value_is_refused() {
    let cases = [
        ("200 : si8", "not a value of type si8"),
        ("-0x1 : ui8", "not a value of type ui8"),
        ("170141183460469231731687303715884105728 : si128", "not a value of type si128"),
        ("1, handshake.bb", "needs a value"),
        ("-1 : ui8", "not a value of type ui8"),
        ("1.0e99 : f32", "not a value of type f32"),
        ("dense<[7]> : tensor<4xi8>", "holds 1 readable words"),
        ("dense<[[1, 2, 3], [4]]> : tensor<2x2xi8>", "not as long as the first"),
    ];
    for (literal, cause) in cases {
        assert_has(&refusal(try_parse(&with_attrs(&format!("a = {literal}")))), &[cause]);
    }
}

#[test]
fn a_comparison_gives_only_what_its_custom_form_says() {
    let op =
        r#"%c = "handshake.cmpi"(%x, %x) {predicate = 0} : (!handshake.channel<i8>, !handshake.channel<i8>)"#;
    let text = function(&format!("{op} -> !handshake.channel<ui1>\nend %x : <i8>"));
    assert_has(&refusal(try_parse(&text)), &["must be of i1"]);
}

#[test]
fn a_location_cannot_forge_a_message() {
    let text = function(r#"%y = extsi %x : <i8> to <i4> loc("\1B[2J\0Aerror":1:1) end %x : <i8>"#);
    assert_has(&refusal(try_parse(&text)), &[r"made from \u{1b}[2J\nerror:1:1"]);
}
