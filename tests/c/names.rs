//! Ops are named from the source, and keep their names when other loops change.

use std::collections::BTreeSet;

use super::handloom;

fn kernel(first_body: &str) -> String {
    format!(
        "int k(int a[8], int b[8], int gain) {{
  int sum = 0;
  for (int i = 0; i < 8; i++) {{ {first_body} }}
  for (int i = 0; i < 8; i++) {{
    int scaled = b[i] * gain;
    if (scaled > 9)
      sum += scaled / 3;
  }}
  return sum;
}}"
    )
}

/// At a fixed period, since the one that is chosen for a kernel moves the registers of all its loops.
fn ir(first_body: &str) -> String {
    let (succeeded, ir) = handloom(&[("k.c", &kernel(first_body))], "opt k.c --period 6");
    assert!(succeeded, "{ir}");
    ir
}

#[test]
fn an_op_has_its_loop_its_variable_and_its_line() {
    let ir = ir("a[i] = 1;");
    for (name, line) in [("i_loop_a_store", 3), ("i2_loop_b_load", 5), ("i2_loop_scaled_muli", 5)] {
        let op =
            ir.lines().find(|op| op.contains(&format!("\"{name}"))).unwrap_or_else(|| panic!("{name}\n{ir}"));
        assert!(op.contains(&format!("loc(\"k.c\":{line}:")), "{op}");
    }
}

#[test]
fn an_edit_in_one_loop_leaves_the_names_in_another() {
    let names =
        |body| ir(body).split('"').filter(|text| text.starts_with("i2_loop")).map(String::from).collect();
    let before: BTreeSet<_> = names("a[i] = 1;");
    assert!(before.len() > 5, "{before:?}");
    assert_eq!(
        before,
        names("int scaled = a[i] * gain; for (int i = 0; i < 2; i++) if (scaled > i) a[i] += scaled / 3;")
    );
}
