//! Kernels that must do what they do natively.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use handloom::flow::{self, Design};
use handloom::frontend::cfg::Kind;
use handloom::frontend::{c, llvm};
use handloom::sim::{Settings, Status, Verdict, interpreter, native};

use super::{graph, handloom, optimised};

fn c_files(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let files: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("c".as_ref()))
        .collect();
    assert!(!files.is_empty());
    files
}

fn passes(files: &[(&str, &str)], arguments: &str) -> String {
    let (succeeded, printed) = handloom(files, arguments);
    assert!(succeeded && printed.contains("words right"), "{arguments}: {printed}");
    printed
}

fn file_passes(path: &Path, command: &str) {
    let name = path.file_name().unwrap().to_str().unwrap();
    passes(&[(name, &std::fs::read_to_string(path).unwrap())], &format!("{command} {name}"));
}

#[test]
fn each_feature_matches_native_code() {
    c_files("tests/c/programs").iter().for_each(|path| file_passes(path, "run --stall 1"));
}

#[test]
fn the_examples_pass_in_verilator() {
    c_files("examples").iter().for_each(|path| file_passes(path, "sim"));
}

#[test]
fn optimised_llvm_ir_matches_native_code() {
    let (registry, options) = (Arc::new(handloom::dialect::registry()), flow::Options::default());
    for path in [c_files("tests/c/programs"), c_files("examples")].concat() {
        let (unit, ir) = (c::Unit::compile(&path, &options.frontend).unwrap(), optimised(&path));
        let program = llvm::Program::new(&ir, &[], Some(&unit)).unwrap();
        let cfg = program.kernel(None).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let design = Design::new(flow::lower(cfg, &registry, &options).unwrap(), &options).unwrap();
        let (netlist, calls) =
            (design.netlist().unwrap(), native::calls(&unit, design.module.func(design.top)).unwrap());
        let verdict =
            Verdict::new(&netlist, &calls, &interpreter::run(&netlist, &calls, Settings::default()).unwrap());
        assert_eq!(verdict.status, Status::Pass, "{}: {verdict}", path.display());
    }
}

#[test]
fn llvm_ir_needs_only_the_lengths() {
    let ir = "define i16 @total(ptr %0, i64 %1) {\r
  br label %3\r
3:\r
  %4 = phi i64 [ 0, %2 ], [ %9, %3 ]
  %5 = phi i16 [ 0, %2 ], [ %8, %3 ] ; the sum
  %6 = getelementptr inbounds i16, ptr %0, i64 %4
  %7 = load i16, ptr %6, align 2
  %8 = call i16 @llvm.sadd.sat.i16(i16 %5, i16 %7)
  %9 = add nuw i64 %4, 1
  %10 = icmp eq i64 %9, %1
  br i1 %10, label %11, label %3
11:
  ret i16 %8
}";
    let data = r#"{"in0": [30000, 30000, -7], "in1": 3}"#;
    let files = [("k.ll", ir), ("in.json", data), ("out.json", r#"{"out0": 32760}"#)];
    passes(&files, "run k.ll --array in0=3 --inputs in.json --expect out.json");
    for cut in (0..ir.len()).step_by(7) {
        let source = handloom::diagnostic::Source::new("cut.ll", format!("{}\n}}", &ir[..cut]));
        let lengths = [("in0".to_owned(), 3)];
        let program = llvm::Program::new(&source, &lengths, None);
        assert!(
            !program.as_ref().is_ok_and(|program| program.kernel(None).is_ok()) || cut + 3 > ir.len(),
            "cut at {cut}"
        );
    }
}

#[test]
fn options_reach_clang_and_every_call_is_replayed() {
    let kernel = "\u{feff}#include \"beside.h\"\r\n#include <far.h>\r\n
static int other(int x) { return x; }
int scaled(int *p) { return p[BESIDE] * FAR + EXTRA; }
int main() { int any[3] = {1, 2, 3}; printf(\"noise\"); other(scaled(any)); any[1] = 5; return scaled(any); }";
    let files = [
        ("k.c", kernel),
        ("beside.h", "#define BESIDE 1"),
        ("a-b/far.h", "#include <stdio.h>\n#define FAR 10"),
    ];
    let printed = passes(&files, "run k.c -I a-b -D EXTRA=4 --array p=3 --top scaled");
    assert!(
        printed.contains("8 of 8 words") && printed.contains("out0 = 54") && !printed.contains("noise"),
        "{printed}"
    );
}

#[test]
fn corners_of_c_match_native_code() {
    let cases = [
        // A counter with a part that changes, and wraps.
        "int k(unsigned b[32]) { unsigned i; _Pragma(\"unroll\") for (i = 0; i + b[i] < 4; i++); return i; }
         int main() { unsigned b[32]; for (int i = 0; i < 32; i++) b[i] = i < 20 ? -i : 0; k(b); }",
        "enum wide { FAR = 1ULL << 40 }; enum __attribute__((packed)) small { A, B }; typedef enum { C = -1 } usual;
         enum wide k(enum wide e, enum wide all[2], enum small s[2], usual u) { return e + all[1] + s[1] + u; }
         int main() { enum wide all[2] = {0, FAR}; enum small s[2] = {A, B}; k(FAR, all, s, C); }",
        "int g = 1, *p = &g; int k(int x) { return x + g; } int main() { *p = 5; k(1); }",
        "int g = 1; extern int h __attribute__((alias(\"g\"))); int k(int x) { return x + g; } int main() { h = 5; k(1); }",
        "int g; static int bump(void) { return g++; } int (*later)(void) = bump;
         int k(void) { return bump(); } int main() { later(); k(); }",
        "typedef float three __attribute__((ext_vector_type(3))); struct s { three v; int x; };
         int k(int i) { static struct s t[2] = {{{1, 2, 3}, 4}, {{5, 6, 7}, 8}}; return ((int *)t)[i]; }
         int main() { k(4); k(12); }",
        "typedef union { struct { unsigned op : 8, rd : 5, rs : 5; } f; unsigned raw; } insn;
         unsigned k(unsigned x, int i) { insn t[2] = {0}; t[i].raw = x; return t[i].raw + t[i].f.rd; }
         int main() { k(0xaabbccdd, 1); }",
        "typedef enum { A, B, C } cell, row[4]; cell k(row x[2], cell c, int i) { return x[i][c]; }
         int main() { row x[2] = {{A}, {A, A, C}}; k(x, C, 1); }",
        "__attribute__((noinline)) int k(int mode, int vector_size) { return mode + vector_size; } int main() { k(1, 2); }",
        "int g[8]; long k(void) { long n = &g[5] - g; return n + (g + 1 < g + 2); } int main() { k(); }",
        "static int f(int *out, int wanted) { if (wanted) *out += 1; return 2; } int k(int n) { return f(0, n); }
         int main() { k(0); }",
        "static const int table[4] = {1, 2, 3, 4}; struct span { const int *at; int n; };
         int k(int i) { if (i > 9) return 0; struct span s = {table + 1, 3}; return s.at[i] + s.n; } int main() { k(2); }",
        "struct head { unsigned char v, t; unsigned short length; unsigned id; };
         int k(unsigned a[4]) { struct head h; __builtin_memcpy(&h, a, 8); h.t++; __builtin_memcpy(a + 2, &h, 8); return h.length; }
         int main() { unsigned a[4] = {0x01020304, 5}; k(a); }",
        "long k(void) { union { double f; long u; } v = {-__builtin_nan(\"7\")}; return v.u; } int main() { k(); }",
        "unsigned k(void) { union { float f; unsigned u; } v = {__builtin_nansf(\"1\")}; return v.u; } int main() { k(); }",
    ];
    for text in cases {
        passes(&[("k.c", text)], "run k.c");
    }
}

#[test]
fn unsigned_words_are_shown_as_unsigned() {
    let kernel =
        "typedef unsigned char byte; byte k(byte a[1], signed char b[1]) { return b[0] = a[0] += 100; }";
    let files = [("K.C", kernel), ("in.json", r#"{"a": [100.0], "b": [0]}"#)];
    let (_, printed) = handloom(&files, "run K.C --inputs in.json --outputs /dev/stdout");
    assert!(
        printed.contains(r#"{"out0":200,"a":[200],"b":[-56]}"#) && printed.contains("out0 = 200"),
        "{printed}"
    );
}

#[test]
fn a_wrong_circuit_would_be_seen() {
    // Natively the two pointers are one array; in the circuit they are two memories.
    let kernel = "int k(int a[2], int b[2]) { a[0] = 1; int seen = b[0]; a[0] = 0; return seen; }
int main() { int both[2] = {0}; k(both, both); }";
    let (succeeded, printed) = handloom(&[("k.c", kernel)], "run k.c");
    assert!(!succeeded && printed.contains("out0 is 0"), "{printed}");
}

#[test]
fn pragmas_unroll() {
    let loads = |pragma: &str| {
        let cfg = graph(&format!(
            "int k(int a[12]) {{ int s = 0;\n{pragma}\nfor (int i = 0; i < 12; i++) s += a[i]; return s; }}"
        ));
        let body = cfg.order().into_iter().flat_map(|block| &cfg[block].body);
        (body.filter(|&&value| matches!(cfg[value].kind, Kind::Load(..))).count(), cfg.order().len())
    };
    assert_eq!(
        ["", "#pragma nounroll", "#pragma unroll 4", "#pragma unroll"].map(loads),
        [(1, 3), (1, 3), (4, 3), (12, 1)]
    );
}
