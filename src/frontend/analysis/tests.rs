//! Dependences and trip counts, on loops whose answers are known.

use super::Analysis;
use crate::frontend::cfg::{Cfg, Value};
use crate::frontend::{Options, c};

fn accesses(cfg: &Cfg) -> Vec<Value> {
    let values = cfg.order().into_iter().flat_map(|block| cfg[block].body.clone());
    values
        .filter(|&value| cfg[value].kind.access().is_some_and(|access| cfg[access.0].label.name == "a"))
        .collect()
}

fn kernel(body: &str) -> Cfg {
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    std::fs::write(&file, format!("void k(int a[256], unsigned char b[16], int n) {{ {body} }}")).unwrap();
    c::Unit::compile(file.path(), &Options::default()).unwrap().program().unwrap().kernel(None).unwrap()
}

#[test]
fn a_store_reaches_only_the_loads_that_can_have_its_index() {
    let cases = [
        ("for (int i = 3; i < n; i++) a[i] = a[i - 3];", true),
        ("for (int i = 0; i < n; i++) a[i] = a[i + 1];", false),
        ("for (int i = 0; i < n; i++) a[2 * i] = a[2 * i - 1];", false),
        ("for (int i = 0; i < 16; i++) a[i + 16] = a[i];", false),
        ("for (int i = 0; i < n; i++) a[n] += i;", true),
        ("for (int i = 0; i < 16; i++) a[b[i]]++;", true),
        (
            "for (int i = 2; i < 16; i++) for (int j = 0; j < 16; j++) a[16 * i + j] = a[16 * i - 32 + j];",
            true,
        ),
    ];
    for (body, depends) in cases {
        let cfg = kernel(body);
        let [load, store] = accesses(&cfg)[..] else { panic!("{cfg}") };
        assert_eq!(Analysis::new(&cfg).may_depend(store, load), depends, "{body}");
    }
}

#[test]
fn only_accesses_that_can_collide_are_ordered() {
    let cases = [
        ("for (int i = 0; i < n; i++) a[i] *= 2;", 0),
        ("for (int i = 0; i < 16; i++) for (int j = 0; j < i; j++) a[16 * i + j] += 1;", 0),
        ("for (int i = 0; i < 16; i++) a[b[i] & 63] += a[64 + i];", 2),
        ("for (int i = 0; i < n; i++) { b[i] = a[i]; a[i] = 0; }", 2),
        ("unsigned char at = 0; for (int i = 0; i < n; i++) a[at += 128]++;", 2),
    ];
    for (body, count) in cases {
        let cfg = kernel(body);
        assert_eq!(Analysis::new(&cfg).hazards(&accesses(&cfg)).len(), count, "{body}");
    }
}

#[test]
fn trips_are_counted() {
    let cases = [
        ("int i = 0; i < 10; i += 3", Some((3, true))),
        ("long i = 9; i >= 0; i--", Some((9, true))),
        ("unsigned char i = 4; i != 200; i += 2", Some((97, true))),
        ("int i = 0; i < (n & 7); i++", Some((6, false))),
        ("int i = 0; i + (b[i] & 1) < 8; i++", Some((7, false))),
        ("unsigned i = 0; i + a[i] < 4; i++", None),
        ("unsigned char i = 1; i != 200; i += 2", None),
        ("unsigned char i = 0; i <= 254; i += 7", None),
    ];
    for (head, trips) in cases {
        let cfg = kernel(&format!("for ({head}) a[i]++;"));
        let analysis = Analysis::new(&cfg);
        let found = analysis.trips(analysis.loops.all.keys().next().unwrap());
        assert_eq!(found.map(|trips| (trips.repeats, trips.is_exact)), trips, "{head}");
    }
}
