//! Random C kernels whose behaviour is defined: arithmetic that could overflow is unsigned, every divisor, shift
//! and index is kept in range, every loop is counted, and only statements and conditions have side effects.

use fastrand::Rng;

use super::program::Piece;

/// What every batch of kernels shares.
pub const PRELUDE: &str = "#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
typedef uint32_t u32;
typedef uint64_t u64;
struct record { int8_t small; int32_t word; uint16_t halves[2]; };
static u64 state;
static u64 draw(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 62 ? state >> 20 ^ state << 31 : (state >> 40) % 11 - 2;
}
static int32_t clamp(int32_t x, int32_t low, int32_t high) { if (x < low) return low; return x > high ? high : x; }
static int32_t whole(double x) { return x > -1e9 && x < 1e9 ? (int32_t)x : 7; }
static void exchange(int32_t *x, int32_t *y) { int32_t old = *x; *x = *y; *y = old; }
static struct record turned(struct record r) { r.word ^= r.halves[0]; r.halves[1] = r.small; return r; }
";

const TYPES: &[&str] = &[
    "int8_t",
    "uint8_t",
    "int16_t",
    "uint16_t",
    "int32_t",
    "int32_t",
    "int32_t",
    "u32",
    "int64_t",
    "u64",
    "_Bool",
    "_BitInt(5)",
    "unsigned _BitInt(11)",
    "_BitInt(40)",
];
/// The last three are a local, a global and a table.
const ARRAYS: [&str; 6] = ["a", "b", "c", "local", "@_global", "@_table"];
const SCALARS: [&str; 10] = ["x", "y", "v", "w", "s", "t", "r.small", "r.word", "r.halves[1]", "@_count"];

struct Generator {
    random: Rng,
    /// The type and the length of each of [`ARRAYS`].
    arrays: Vec<(&'static str, u32)>,
    /// The counter of each loop around this place, with the greatest value that it has in the body.
    counters: Vec<(String, u32)>,
    /// How many more statements may be made.
    budget: u32,
    labels: u32,
    has_floats: bool,
    /// The arrays and scalars in use: few, so that accesses collide.
    favourites: (Vec<usize>, Vec<&'static str>),
}

/// A kernel `@`, and a function `@_test` that calls it twice.
pub fn program(seed: u64) -> Piece {
    let mut random = Rng::with_seed(seed);
    let mut ty = || TYPES[random.usize(..TYPES.len())];
    let [a, local, global, table, x, y, v, w, result] = [(); 9].map(|()| ty());
    let [n, columns, m] = [random.u32(4..=16), random.u32(2..=5), random.u32(2..=20)];
    let arrays = vec![(a, n), (a, n), ("int32_t", 3 * columns), (local, m), (global, 6), (table, 5)];
    let favourites = ((0..3).map(|_| random.usize(..5)).collect(), random.choose_multiple(SCALARS, 4));
    let (budget, has_floats) = (random.u32(2..14), random.u8(..6) == 0);
    let mut generator =
        Generator { random, arrays, counters: Vec::new(), budget, labels: 0, has_floats, favourites };
    let body = (0..).map_while(|_| (generator.budget > 0).then(|| generator.statement())).collect();
    let (body, returned) = (Piece::sequence(body), generator.expression(2));
    // With no array to fill and little to return, one call follows hard on the last one's loops.
    let (storage, checksum) = match generator.random.u8(..3) {
        0 => ("static ", ""),
        _ => ("", " + (u32)v + (u32)w + s + t + r.word + whole(f) + whole(d) + (u32)local[1]"),
    };
    let text = format!(
        "static {global} @_global[6] = {{3, 1}};
static const {table} @_table[5] = {{9, 0, 7, 2, 1}};
static u32 @_count = 5;
{result} @({a} a[{n}], {a} b[{n}], int32_t c[3][{columns}], {x} x, {y} y) {{
{v} v = 1; {w} w = x; int32_t s = 0, t = 3; {storage}{local} local[{m}] = {{2, 1}};
struct record r = {{1, 2, {{3, 4}}}}; float f = 0.5f; double d = -3;
~return (u32)(~){checksum};
}}
void @_test(void) {{
  {a} a[{n}], b[{n}]; int32_t c[3][{columns}];
  state = {seed};
  for (int call = 0; call < 2; call++) {{
    for (int i = 0; i < {n}; i++) a[i] = draw(), b[i] = draw();
    for (int i = 0; i < 3 * {columns}; i++) c[i % 3][i / 3] = draw();
    {x} x = draw();
    @(a, b, c, x, draw());
  }}
}}
"
    );
    Piece::fixed(text, [body, returned])
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn scalar(&mut self) -> &'static str {
        self.pick(&self.favourites.1.clone())
    }

    fn counter(&mut self) -> Option<(String, u32)> {
        self.random.choice(&self.counters).cloned()
    }

    /// An index below `length`: mostly a sum of counters, which the dependence tests can reason about.
    fn index(&mut self, length: u32, depth: u32) -> Piece {
        let (mut text, mut most) = (String::new(), 0);
        for _ in 0..self.random.u8(1..=2) {
            let factor = self.pick(&[1, 1, 1, 2, 3]);
            if let Some((name, top)) = self.counter().filter(|counter| most + factor * counter.1 < length) {
                text +=
                    &self.pick(&["F * N + ", "F * N + ", "F * (T - N) + "]).replace('F', &factor.to_string());
                (text, most) = (text.replace('N', &name).replace('T', &top.to_string()), most + factor * top);
            }
        }
        match self.random.u8(..8) {
            0 if depth > 0 => Piece::fixed(format!("(uint8_t)(~) % {length}"), [self.expression(depth - 1)]),
            1 if depth > 0 => Piece::fixed(
                format!("(u32)(~) & {}", (1 << length.ilog2()) - 1),
                [self.expression(depth - 1)],
            ),
            _ => Piece::fixed(format!("{text}{}", self.random.u32(..(length - most).min(4))), []),
        }
    }

    fn element(&mut self, array: usize, depth: u32) -> Piece {
        let (name, length) = (ARRAYS[array], self.arrays[array].1);
        match name {
            "c" => Piece::fixed("c[~][~]", [self.index(3, depth), self.index(length / 3, depth)]),
            _ => Piece::fixed(format!("{name}[~]"), [self.index(length, depth)]),
        }
    }

    fn place(&mut self) -> Piece {
        let array = self.pick(&self.favourites.0.clone());
        if self.random.u8(..5) < 3 { self.element(array, 2) } else { Piece::fixed(self.scalar(), []) }
    }

    fn leaf(&mut self, depth: u32) -> Piece {
        let (array, counter) = (self.pick(&self.favourites.0.clone()), self.counter());
        let numbers =
            ["0", "1", "2", "7", "-1", "-5", "255", "32768", "0x7fffffff", "0x80000000u", "0x123456789abcLL"];
        match (self.random.u8(..12), counter) {
            (0..4, _) => Piece::expression("~", [self.element(array, depth)]),
            (4, _) => Piece::expression("~", [self.element(5, depth)]),
            (5 | 6, Some((name, _))) => Piece::expression(name, []),
            (7 | 8, _) => Piece::expression(self.pick(&numbers), []),
            _ => Piece::expression(self.scalar(), []),
        }
    }

    fn expression(&mut self, depth: u32) -> Piece {
        if depth == 0 || self.random.u8(..4) == 0 {
            return self.leaf(depth);
        }
        let (wide, ty) = (self.pick(&["u32", "u32", "u32", "u64"]), self.pick(TYPES));
        let text = match self.random.u8(..20) {
            0..6 => format!("({wide})(~) {} ({wide})(~)", self.pick(&["+", "+", "-", "*"])),
            6..9 => format!("(~) {} (~)", self.pick(&["&", "|", "^"])),
            9..12 => format!("(~) {} (~)", self.pick(&["<", "<=", ">", ">=", "==", "!=", "&&", "||"])),
            12 => format!("({})(~) {} ((u32)(~) & 31)", self.pick(&[wide, "int32_t", "int64_t"]), ">>"),
            13 => format!("({wide})(~) << ((u32)(~) & 31)"),
            14 => {
                let divisor =
                    self.pick(&["3", "8", "-4", "10", "(((int)(~) & 63) + 1)", "(-((int)(~) & 7) - 2)"]);
                format!(
                    "({})(~) {} {divisor}",
                    self.pick(&["int32_t", "u32", "int8_t"]),
                    self.pick(&["/", "%"])
                )
            }
            15 => "(~) ? (~) : (~)".into(),
            16 => self
                .pick(&[
                    "!(~)",
                    "-(u32)(~)",
                    "abs((int16_t)(~))",
                    "clamp(~, -3, 100)",
                    "(int16_t)(~) * (int8_t)(~)",
                ])
                .into(),
            17 => format!("__builtin_{}((u32)(~) | 16)", self.pick(&["popcount", "clz", "ctz", "bswap32"])),
            _ => format!("({ty})(~)"),
        };
        let children: Vec<_> = text.matches('~').map(|_| self.expression(depth - 1)).collect();
        Piece::expression(text, children)
    }

    fn float(&mut self, depth: u32) -> Piece {
        let leaves = ["f", "d", "0.1f", "-2.5", "1e30f", "(float)(int32_t)(~)", "(double)(uint16_t)(~)"];
        let forms = [
            "(~) + (~)",
            "(~) - (~)",
            "(~) * (~)",
            "(~) / (~)",
            "fabsf(~)",
            "sqrt(~)",
            "fmaxf(~, 1)",
            "(~) < (~) ? f : d",
        ];
        let text = if depth == 0 { self.pick(&leaves) } else { self.pick(&forms) };
        let child = |_| if depth == 0 { self.leaf(0) } else { self.float(depth - 1) };
        Piece::expression(text, text.matches('~').map(child).collect::<Vec<_>>())
    }

    fn condition(&mut self) -> Piece {
        let compare = format!("(int8_t)(~) {} (int8_t)(~)", self.pick(&["<", ">=", "!="]));
        match self.random.u8(..6) {
            0 => Piece::expression(
                format!("(~) {} (~ = ~)", self.pick(&["&&", "||"])),
                [self.leaf(1), self.place(), self.leaf(1)],
            ),
            1 | 2 => Piece::expression("(~) & 1", [self.expression(1)]),
            _ => Piece::expression(compare, [self.expression(1), self.leaf(1)]),
        }
    }

    fn block(&mut self) -> Piece {
        Piece::sequence((0..self.random.u8(1..=3)).map(|_| self.statement()).collect())
    }

    fn statement(&mut self) -> Piece {
        self.budget = self.budget.saturating_sub(1);
        let (may_nest, in_loop) = (self.budget > 0, !self.counters.is_empty());
        match self.random.u8(..24) {
            0..7 if may_nest && self.counters.len() < 3 => self.repetition(),
            7 | 8 if may_nest => Piece::statement("if (~) {\n~}", [self.condition(), self.block()]),
            9 if may_nest => {
                Piece::statement("if (~) {\n~} else {\n~}", [self.condition(), self.block(), self.block()])
            }
            10 if may_nest => self.jump(),
            11 | 12 if in_loop => {
                let leave = self.pick(&["break", "continue", "return s"]);
                Piece::statement(format!("if (~) {leave};"), [self.condition()])
            }
            13 => self.pointers(),
            14..18 if self.has_floats => {
                let depth = self.random.u32(1..=2);
                Piece::statement(format!("{} = ~;", self.pick(&["f", "d"])), [self.float(depth)])
            }
            18 | 19 => Piece::statement(
                format!("~ {}= (u64)(~);", self.pick(&["+", "^", "-"])),
                [self.place(), self.expression(1)],
            ),
            _ => Piece::statement("~ = ~;", [self.place(), self.expression(2)]),
        }
    }

    fn repetition(&mut self) -> Piece {
        let (name, top) =
            (["i", "j", "k"][self.counters.len()], self.random.u32(1..=[7, 4, 2][self.counters.len()]));
        let outer = self.counter().filter(|outer| outer.1 <= top).map_or("1".into(), |outer| outer.0);
        let form = self.pick(&[
            "for (int N = 0; N <= T; N++) {\n~}",
            "for (int N = 0; N < T + 1; N++) {\n~}",
            "for (uint8_t N = 0; N != T + 1; N++) {\n~}",
            "for (long N = T; N >= 0; N--) {\n~}",
            "for (unsigned N = 1; N <= T; N += 2) {\n~}",
            "for (int N = O; N <= T; N++) {\n~}",
            "for (short N = 0; N < O; N++) {\n~}",
            "for (int N = 0; N <= T && N <= (uint8_t)y % 8; N++) {\n~}",
            "{ int N = 0;\nP do {\n~} while (++N <= T); }",
            "{ int N = T + 1;\nP while (N--) {\n~} }",
        ]);
        let pragma = self.pick(&[
            "",
            "",
            "",
            "",
            "",
            "",
            "_Pragma(\"unroll\")",
            "_Pragma(\"unroll 2\")",
            "_Pragma(\"unroll 3\")",
        ]);
        let pragma = if self.counters.len() + self.budget as usize > 6 { "" } else { pragma };
        let form = if form.contains('P') { form.to_owned() } else { format!("P {form}") };
        let text =
            form.replace('N', name).replace('T', &top.to_string()).replace('O', &outer).replace('P', pragma);
        self.counters.push((name.into(), top));
        let body = self.block();
        self.counters.pop();
        Piece::statement(text, [body])
    }

    fn jump(&mut self) -> Piece {
        self.labels += 1;
        let text = self.pick(&[
            "switch ((int)(~) & 3) {\ncase 0:;\n~case 2:;\n~break;\ndefault:;\n}",
            "switch ((int8_t)(~)) {\ncase -1: case 1:;\n~break;\ndefault:;\n~}",
            "if ((~) & 1) goto skipL;\n~skipL:;\n~",
            "{ int left = 3;\nif ((~) & 1) goto middleL;\ntopL:;\n~middleL:;\n~if (--left) goto topL; }",
        ]);
        Piece::statement(
            text.replace('L', &self.labels.to_string()),
            [self.expression(1), self.block(), self.block()],
        )
    }

    fn pointers(&mut self) -> Piece {
        let ((ty, n), m) = (self.arrays[0], self.arrays[3].1);
        let text = match self.random.u8(..10) {
            0 => format!("for ({ty} *p = a + 1; p < a + {n}; p++) p[-1] ^= *p ^ (~);"),
            1 => format!("{{ {ty} *p = (~) & 1 ? a : b + 1; p[1] = p[2]; s = p == a; }}"),
            2 => format!("{{ {ty} *p = b; while (p != b + {n} - 1 && *p != ({ty})(~)) p++; t = p - b; }}"),
            3 => format!("memcpy(a, b + 1, (u32)(~) % {n} * sizeof *a);"),
            4 => format!("memmove(a + ((int)(~) & 1), a + ((int)(~) & 1), {} * sizeof *a);", n - 1),
            5 => format!("memset(local, 0, {} * sizeof *local);", self.random.u32(1..=m)),
            6 => "memset(c[1], (int)(~), sizeof c[1]);".into(),
            7 => "exchange(&s, &c[(uint8_t)(~) % 3][1]);".into(),
            8 => "r.halves[(int)(~) & 1] = ~;".into(),
            _ => "r = turned(r);".into(),
        };
        let children: Vec<_> = text.matches('~').map(|_| self.leaf(1)).collect();
        Piece::statement(text, children)
    }
}
