use std::process::Command;

use crate::Circuit;
use crate::browser::Browser;

/// As written in the IR, and as shown.
const AWKWARD: [(&str, &str); 8] = [
    ("</script><script>throw 1</script>", "</script><script>throw 1</script>"),
    ("<b>&amp;", "<b>&amp;"),
    ("<!--]]>", "<!--]]>"),
    (r"say \22hi\22 'x'", "say \"hi\" 'x'"),
    (r"two\0Alines\01", r"two\nlines\u{1}"),
    (r"back\\N\\", r"back\N\"),
    ("名前 größe", "名前 größe"),
    ("__proto__", "__proto__"),
];

/// `count` ops in a row, of which the first have these names.
fn chain(count: usize, names: &[&str]) -> Circuit {
    let op = |at: usize| {
        let name = names.get(at).map_or(format!("op{at}"), |&name| name.into());
        format!("%v{} = noti %v{at} {{handshake.name = \"{name}\"}} : <i8>\n", at + 1)
    };
    let (head, ops) =
        ("handshake.func @chain(%v0: !handshake.channel<i8>) -> !handshake.channel<i8>", (0..count).map(op));
    Circuit::of(&format!("{head} {{\n{}end %v{count} : <i8>\n}}", ops.collect::<String>()), "{}")
}

fn draw(circuit: &Circuit, file: &str, options: &str) -> std::path::PathBuf {
    let (status, said) = circuit.handloom("view", &format!("-o {file} {options}"));
    assert_eq!(status, 0, "{said}");
    circuit.path(file)
}

/// One browser serves all, since starting it takes longest.
#[test]
fn the_page_works_in_chromium() {
    let browser = &mut Browser::start();
    search_selection_and_overlays(browser);
    a_deadlock_opens_with_its_ring_marked(browser);
    names_stay_text(browser);
}

fn search_selection_and_overlays(browser: &mut Browser) {
    let circuit = Circuit::new("dot_product").edit(r#""sum"} : <i32>"#, r#""sum"} : <i32> loc("dot.c":2:3)"#);
    circuit.write("dot.c", "for (i = 0; i < 64; i++)\n  total += a[i] * b[i];\n");
    circuit.write(
        "area.json",
        r#"{"version": 1, "ops": {"sum": {"area": {"luts": 32}}, "next": {"area": {"luts": 6}}}}"#,
    );
    browser.open(&draw(&circuit, "page.html", "--inputs inputs.json --annotations area.json"));
    assert!(browser.texts(".title.loop")[0].contains("block 1 II 6"), "{:?}", browser.texts(".title"));
    let overlaps = "(boxes => boxes.some((a, at) => boxes.slice(0, at).some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)))";
    assert_eq!(
        browser.eval(&format!(
            "{overlaps}([...document.querySelectorAll('.op')].map(op => op.getBoundingClientRect()))"
        )),
        false
    );

    browser.click("#search");
    browser.enter("sum");
    assert_eq!(
        (browser.texts(".op.found title"), browser.texts("#details h2")),
        (vec!["sum".into()], vec!["sum".into()])
    );
    let [source, ir, instance] = &browser.texts("#details pre")[..] else {
        panic!("{:?}", browser.texts("#details"))
    };
    assert!(
        source == "total += a[i] * b[i];"
            && ir.contains("= addi %earlier, %product")
            && instance == "dot_product.sum"
    );
    assert!(browser.texts("#details")[0].contains("64 tokens"));
    assert_eq!(browser.texts(".wire.chosen").len(), 3);

    let [x, _, width] = browser.place(".op.found");
    browser.drag(".op.found", 50.0);
    browser.click("#zoom-in");
    let [moved, _, wider] = browser.place(".op.found");
    assert!(moved > x + 49.0 && wider > 1.3 * width);
    browser.drag("#zoom-out", 0.0);
    browser.click("#details button");
    assert_eq!(browser.texts(".op.chosen title"), ["earlier"]);
    browser.click(".op.found");
    assert_eq!(browser.texts(".op.chosen title"), ["sum"]);

    for (overlay, figure, summary) in [
        ("stalls", "stalls ", "Bottleneck"),
        ("area", "32 cells", "38 luts"),
        ("slack", " ns", "critical path"),
    ] {
        browser.click(&format!("#show-{overlay}"));
        assert!(
            browser.texts(".op.chosen .figure")[0].contains(figure)
                && browser.texts("#summary")[0].contains(summary),
            "{overlay}"
        );
    }
    let critical = browser.texts(".op.marked .figure");
    assert!(!critical.is_empty() && critical.iter().all(|slack| slack == "0.00 ns"), "{critical:?}");
}

fn a_deadlock_opens_with_its_ring_marked(browser: &mut Browser) {
    let circuit = Circuit::new("above_mean");
    browser.open(&draw(&circuit, "page.html", "--inputs inputs.json"));
    let marked = browser.texts(".op.marked title");
    assert!(["backlog", "above", "sum"].iter().all(|name| marked.contains(&name.to_string())), "{marked:?}");
    assert!(
        !marked.contains(&"counted".into()) && browser.texts(".wire.marked").len() == marked.len(),
        "{marked:?}"
    );
    assert!(browser.texts("#summary")[0].contains("add 11 slots"));
}

fn names_stay_text(browser: &mut Browser) {
    let circuit = chain(AWKWARD.len(), &AWKWARD.map(|name| name.0));
    let graphviz = Command::new("dot").arg("-Tsvg").arg("-O").arg(draw(&circuit, "graph.dot", "")).status();
    assert!(graphviz.expect("Graphviz is not installed: run scripts/setup").success());
    for file in
        [circuit.path("graph.dot.svg"), draw(&circuit, "drawing.svg", ""), draw(&circuit, "page.html", "")]
    {
        browser.open(&file);
        let texts = browser.texts("text");
        assert!(
            AWKWARD.iter().all(|name| texts.contains(&name.1.into())
                || name.1.len() > 32 && texts.iter().any(|text| text.starts_with(&name.1[..16]))),
            "{file:?}: {texts:?}"
        );
        assert!(browser.texts("b, parsererror").is_empty());
    }
    browser.click("#search");
    browser.enter("</SCRIPT");
    assert_eq!(browser.texts("#details h2"), [AWKWARD[0].1]);
}

#[test]
fn a_graph_too_large_is_refused_with_a_way_on() {
    for count in [3000, 6000] {
        let circuit = chain(count, &[]);
        let (status, said) = circuit.handloom("view", "-o page.html");
        assert!(
            status == 1
                && said.contains("too")
                && said.contains("--around")
                && !circuit.path("page.html").exists(),
            "{said}"
        );
        draw(&circuit, "near.svg", "--around op1500");
        assert!(
            circuit.read("near.svg").contains(">op1510<") && !circuit.read("near.svg").contains(">op10<")
        );
        draw(&circuit, "whole.dot", "");
    }
}

#[test]
fn a_location_cannot_pull_another_file_into_the_page() {
    let elsewhere = Circuit::of("", "");
    elsewhere.write("private.c", "far away");
    for file in ["notes.txt".into(), elsewhere.path("private.c").display().to_string()] {
        let circuit = chain(1, &[]).edit("} : <i8>", &format!("}} : <i8> loc(\"{file}\":1:1)"));
        circuit.write("notes.txt", "far away");
        draw(&circuit, "page.html", "");
        assert!(!circuit.read("page.html").contains("far away"));
    }
}
