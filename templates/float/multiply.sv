// IEEE 754 a * b. The result follows after LATENCY cycles of `advance`.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter int LATENCY = 0
) (
  input  logic              clk,
  input  logic              advance,
  input  logic [EXP+FRAC:0] a,
  input  logic [EXP+FRAC:0] b,
  output logic [EXP+FRAC:0] result
);
  localparam int STEPS = 6;
  localparam int SIGN = EXP + FRAC;
  localparam int P = FRAC + 1;
  localparam int X = EXP + 2;
  localparam int BIAS = (1 << (EXP - 1)) - 1;
  localparam int COUNT = $clog2(P);
  // The product is summed from rows, each of a by a slice of b that fits an 18-bit multiplier.
  localparam int ROWS = (P + 17) / 18;
  localparam int SLICE = (P + ROWS - 1) / ROWS;
  localparam int ROW = P + SLICE;

  // A function's names seem, to Verilator 5.006, to hide the design's top ports.
  // verilator lint_off VARHIDDEN
  function automatic logic [ROWS*ROW-1:0] multiply(input logic [P-1:0] x, input logic [P-1:0] y);
    logic [ROWS*SLICE-1:0] slices;
    slices = (ROWS * SLICE)'(y);
    for (int i = 0; i < ROWS; i++) multiply[i*ROW+:ROW] = x * slices[i*SLICE+:SLICE];
  endfunction

  function automatic logic [2*P-1:0] sum(input logic [ROWS*ROW-1:0] rows);
    sum = '0;
    for (int i = 0; i < ROWS; i++) sum = sum + ((2 * P)'(rows[i*ROW+:ROW]) << i * SLICE);
  endfunction
  // verilator lint_on VARHIDDEN

  // Step 1: unpack.
  logic a_zero, a_infinite, a_nan, b_zero, b_infinite, b_nan, infinite1, nan1;
  logic [EXP-1:0] a_exponent, b_exponent;
  logic [EXP:0] exponents1_q;
  logic [P-1:0] a_significand, b_significand, a_significand1_q, b_significand1_q;
  {{ m.part(CLASSIFY) }} #(.EXP(EXP), .FRAC(FRAC)) u_classify_a (
    .magnitude(a[SIGN-1:0]), .zero(a_zero), .infinite(a_infinite), .nan(a_nan)
  );
  {{ m.part(CLASSIFY) }} #(.EXP(EXP), .FRAC(FRAC)) u_classify_b (
    .magnitude(b[SIGN-1:0]), .zero(b_zero), .infinite(b_infinite), .nan(b_nan)
  );
  {{ m.part(UNPACK) }} #(.EXP(EXP), .FRAC(FRAC)) u_unpack_a (
    .magnitude(a[SIGN-1:0]), .exponent(a_exponent), .significand(a_significand)
  );
  {{ m.part(UNPACK) }} #(.EXP(EXP), .FRAC(FRAC)) u_unpack_b (
    .magnitude(b[SIGN-1:0]), .exponent(b_exponent), .significand(b_significand)
  );
  assign infinite1 = a_infinite || b_infinite;
  assign nan1 = a_nan || b_nan || infinite1 && (a_zero || b_zero);
  {{ m.part(CUT) }} #(.W(EXP + 1 + 2 * P), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1)) u_cut1 (
    .clk, .advance,
    .d({ {1'b0, a_exponent} + {1'b0, b_exponent}, a_significand, b_significand}),
    .q({exponents1_q, a_significand1_q, b_significand1_q})
  );

  // Step 2: multiply, and count the leading zeros of a subnormal operand meanwhile.
  // One count is enough, as the product of two subnormals rounds to zero.
  logic nan2_q, infinite2_q, sign2_q;
  logic [X-1:0] exponent2_q;
  logic [COUNT-1:0] zeros2, zeros2_q;
  logic [ROWS*ROW-1:0] rows2_q;
  {{ m.part(LEADING_ZEROS) }} #(.W(P)) u_leading (
    .value(a_significand1_q[FRAC] ? b_significand1_q : a_significand1_q), .count(zeros2)
  );
  {{ m.part(CUT) }} #(.W(X + COUNT + ROWS * ROW), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(2)) u_cut2 (
    .clk, .advance,
    .d({X'(exponents1_q) - X'(BIAS - 1), zeros2, multiply(a_significand1_q, b_significand1_q)}),
    .q({exponent2_q, zeros2_q, rows2_q})
  );
  {{ m.part(CUT) }} #(.W(3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1), .LAST(2)) u_flags (
    .clk, .advance, .d({nan1, infinite1, a[SIGN] ^ b[SIGN]}), .q({nan2_q, infinite2_q, sign2_q})
  );

  // Steps 3 to 6: sum the rows, normalise and round.
  {{ m.part(FIT) }} #(.EXP(EXP), .FRAC(FRAC), .SLACK(FRAC), .LATENCY(LATENCY), .STEPS(STEPS)) u_fit (
    .clk, .advance, .nan(nan2_q), .infinite(infinite2_q), .sign(sign2_q),
    .exponent(exponent2_q), .zeros(zeros2_q), .significand({sum(rows2_q), 2'b00}), .result
  );
endmodule
