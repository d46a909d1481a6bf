//! What cannot be built is refused with its line and what to do.

use super::handloom;

#[test]
fn unsupported_c_is_refused_at_its_line() {
    let cases = [
        ("int k(int n) {\nreturn n ? k(n - 1) : 0; }", "write a loop"),
        ("int f(int); int k(int n) { return f(n); }\nint f(int n) { return k(n); }", "write a loop"),
        ("void *malloc(unsigned long); int k(int n) {\nreturn *(int *)malloc(n); }", "constant size"),
        ("int k(int n) {\nint a[n]; a[0] = 1; return a[0]; }", "constant size"),
        (
            "static int f(int n) { return n; } int k(int n) {\nint (*g)(int) = f; return g(n); }",
            "by its name",
        ),
        ("int puts(const char *); void k(void) {\nputs(\"x\"); }", "define it in this file"),
        ("int ctpop(int); int k(int n) {\nreturn ctpop(n); }", "`ctpop` is not a function that can be built"),
        ("float sinf(float); float k(float x) {\nreturn sinf(x); }", "`sinf` is not"),
        ("\nint k(int *p) { return *p; }", "--array p=LENGTH"),
        ("\nint k(int n, int p[n]) { return *p; }", "--array p=LENGTH"),
        ("struct s { int x; };\nint k(struct s v) { return v.x; }", "pass its parts"),
        ("\nint *k(int a[2]) { return a; }", "through an array"),
        ("int k(int a[4], int n) {\nreturn ((char *)a)[n]; }", "whole words"),
        ("int k(int a[4], int n) { int *rows[2];\nrows[n] = a; return *rows[0]; }", "keep an index"),
        ("int k(long n) {\nreturn *(int *)n; }", "index an array"),
        ("int k(int n) {\nreturn n * 0.5L; }", "use `float` or `double`"),
        ("\nvoid k(int a[1]) { for (;;) a[0]++; }", "never returns"),
        (
            "void k(int a[1]) { _Pragma(\"unroll\")\nfor (int i = 0; i < 99999999; i++) a[0]++; }",
            "smaller count",
        ),
        ("int k(void) {\nreturn missing; }", "undeclared"),
    ];
    for (text, advice) in cases {
        let (succeeded, printed) = handloom(&[("k.c", text)], "check k.c");
        assert!(!succeeded && printed.contains("k.c:2:") && printed.contains(advice), "{text}\n{printed}");
    }
}

#[test]
fn a_run_that_cannot_be_judged_is_refused() {
    let kernel = "void f(int a[2], int b[2]) { a[0] = b[1] + 1; }\n";
    let cases = [
        ("", "no `main` that calls `f`"),
        ("int main() {}", "no `main` that calls `f`"),
        ("int main() { int a[3] = {0}; f(a, a + 1); f(a + 1, a); }", "overlapping arrays"),
        ("void abort(void); int main() { abort(); }", "was stopped by"),
        ("void g(void) {}", "--top"),
        ("void perror(const char *); int main() { perror(\"no data\"); return 3; }", "no data"),
        ("void absent(void); int main() { absent(); }", "absent"),
    ];
    for (rest, cause) in cases {
        let (succeeded, printed) = handloom(&[("k.c", &format!("{kernel}{rest}"))], "run k.c");
        assert!(!succeeded && printed.contains(cause), "{rest}\n{printed}");
    }
}

#[test]
fn ill_formed_llvm_ir_is_refused_before_it_is_folded() {
    let cases = [
        ("ret void", "these are not the parameters"),
        ("%a = sext i32 5 to i8\nret i32 %x", "it cannot take i32 and give i8"),
        (
            "br i1 false, label %a, label %b\na:\n%y = add i32 %x, 1\nbr label %b\nb:\nret i32 %y",
            "not defined on every path",
        ),
    ];
    for (body, cause) in cases {
        let (succeeded, printed) =
            handloom(&[("k.ll", &format!("define i32 @k(i32 %x) {{\n{body}\n}}"))], "check k.ll");
        assert!(!succeeded && printed.contains(cause), "{body}\n{printed}");
    }
}

#[test]
fn a_call_that_contradicts_the_file_is_refused() {
    let kernel = "int k(int a[8]) { return a[7]; }";
    for (call, cause) in
        [("check k.c --array a=4", "declared with 8 words"), ("check k.cpp", "only C is read")]
    {
        let (succeeded, printed) = handloom(&[("k.c", kernel), ("k.cpp", kernel)], call);
        assert!(!succeeded && printed.contains(cause), "{call}\n{printed}");
    }
}
