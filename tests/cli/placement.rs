use crate::{Desk, assert_has};

#[test]
fn timing_names_what_limits_each_loop() {
    let desk = Desk::new();
    desk.write("slow.mlir", desk.read("prefix_sum.mlir").replace(r#""sum"}"#, r#""sum", latency = 3}"#));
    let found = desk.json("handloom timing slow.mlir --period 100");
    let only = &found["loops"][0];
    assert_eq!(
        (&only["header"], &only["interval"], &only["limit"]),
        (&"head".into(), &3.0.into(), &"recurrence".into())
    );
    assert_has(
        &desk.ok("handloom timing slow.mlir --period 100"),
        &["initiation interval 3", "`sum`", "`total`"],
    );
}
