//! The ops of Dynamatic's optional flows are read and printed in its syntax, and refused by name.

use crate::Project;

const ARGUMENTS: &str = "%x: !handshake.channel<i8>, %y: !handshake.channel<i8>, %c: !handshake.channel<i1>, \
    %k: !handshake.channel<i2>, %go: !handshake.control<>, %s: !handshake.channel<i8, [spec: i1]>, \
    %t: !handshake.control<[spec: i1]>, %up: !handshake.channel<i8, [tag: i2, back: i1 (U)]>, %bit: i1, %byte: i8, %pair: i2";

/// The results, the op up to its attributes, and the rest. `$P` and `$S` are a plain and a speculative channel.
const OPS: [(&str, &str, &str); 17] = [
    ("%r =", "ndwire %x {", "} : <i8>"),
    ("", "handshake.formal.dead_buffer %x {", "} : <i8>"),
    ("%r =", "ready_remover %x {", "} : <i8>"),
    ("%r:2 =", "valid_merger %x, %go {", "} : <i8>, <>"),
    (
        "%r:3 =",
        "sharing_wrapper[%x, %y], [%y] {credits = array<i64: 2, 1>, ",
        ", latency = 6 : i32, numSharedOperands = 1 : i32, numSharedOperations = 2 : i32} : ($P, $P, $P) -> ($P, $P, $P)",
    ),
    (
        "%r:4 =",
        "speculator[%t] %s {fifoDepth = 4 : ui32, ",
        "} : <[spec: i1]>, <i8, [spec: i1]>, <i8, [spec: i1]>, <i2>, <i2>, <i1>",
    ),
    ("%r =", "spec_save_commit[%k, %k] %s {fifoDepth = 4 : ui32, ", "} : $S, <i2>, <i2>"),
    ("%r =", "spec_commit[%c] %s {", "} : $S, $P, <i1>"),
    ("%r =", "spec_save[%c] %x {", "} : $P, $S, <i1>"),
    ("%r:2 =", "speculating_branch[%s] %s {", "} : $S, $S, $P, $P"),
    ("%r =", "non_spec %x {", "} : $P to $S"),
    ("%r:2 =", "unbundle %x {", "} : <i8> to _"),
    ("%r:3 =", "unbundle %up [%bit] {", "} : <i8, [tag: i2, back: i1 (U)]> to _"),
    ("%r =", "unbundle %go [%bit] {", "} : <> to _"),
    ("%r:2 =", "bundle %go, %byte, %pair {", "} : _ to <i8, [tag: i2, back: i1 (U)]>"),
    ("%r:2 =", "bundle %bit {", "} : _ to <>"),
    ("%r =", "addi %s, %s {", "} : <i8, [spec: i1]>"),
];

/// Each op's text, and a function with just the arguments that it uses.
fn designs() -> impl Iterator<Item = (String, Project)> {
    OPS.into_iter().map(|(results, head, tail)| {
        let tail =
            tail.replace("$P", "!handshake.channel<i8>").replace("$S", "!handshake.channel<i8, [spec: i1]>");
        let is_used = |argument: &&str| {
            argument.split_once(':').is_some_and(|(name, _)| head.contains(&format!("%{name}")))
        };
        let arguments: Vec<_> = ARGUMENTS[1..].split(", %").filter(is_used).collect();
        let op = format!("{head}handshake.name = \"odd_one\"{tail}");
        let design =
            format!("handshake.func @top(%{}) {{\n  {results} {op}\n  end\n}}", arguments.join(", %"));
        let channels = arguments.iter().filter_map(|argument| argument.split_once(": !handshake.channel"));
        let inputs = channels.map(|(name, _)| (name, 0)).collect();
        (op, Project::new(&design).data(inputs, serde_json::json!({})))
    })
}

/// Text with the name of every value, and the spaces, taken out.
fn anonymous(text: &str) -> String {
    text.split('%').map(|piece| piece.trim_start_matches(char::is_alphanumeric).replace(' ', "")).collect()
}

#[test]
fn each_prints_as_it_was_written_and_then_stays_the_same() {
    for (op, project) in designs() {
        let printed = project.says("opt design.mlir");
        assert!(anonymous(&printed).contains(&anonymous(&format!(" {op}\n"))), "{op} became {printed}");
        assert_eq!(Project::new(&printed).says("opt design.mlir"), printed);
    }
}

#[test]
fn each_is_refused_by_name() {
    for (op, project) in designs() {
        let mnemonic = op.split([' ', '[']).next().unwrap().rsplit('.').next().unwrap();
        for command in ["compile -o out", "run --inputs in.json", "sim --inputs in.json"] {
            project.refuses(
                &format!("{command} design.mlir"),
                &[&format!("{mnemonic} `odd_one`"), "not supported"],
            );
        }
    }
}
