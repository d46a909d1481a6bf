// IEEE 754 a / b. The result follows after LATENCY cycles of `advance`.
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
  localparam int SIGN = EXP + FRAC;
  localparam int P = FRAC + 1;
  localparam int X = EXP + 2;
  localparam int BIAS = (1 << (EXP - 1)) - 1;
  // The quotient has a possible leading zero, the significand and a guard bit.
  localparam int ROWS = P + 2;
  localparam int STEPS = 2 + ROWS + 4;

  // Steps 1 and 2: normalise.
  logic a_zero, a_infinite, a_nan, b_zero, b_infinite, b_nan, nan1;
  logic nan2_q, infinite2_q, vanishes2_q, sign2_q;
  logic [EXP:0] a_exponent2_q, b_exponent2_q;
  logic [P-1:0] dividend2_q, divisor2_q;
  {{ m.part(CLASSIFY) }} #(.EXP(EXP), .FRAC(FRAC)) u_classify_a (
    .magnitude(a[SIGN-1:0]), .zero(a_zero), .infinite(a_infinite), .nan(a_nan)
  );
  {{ m.part(CLASSIFY) }} #(.EXP(EXP), .FRAC(FRAC)) u_classify_b (
    .magnitude(b[SIGN-1:0]), .zero(b_zero), .infinite(b_infinite), .nan(b_nan)
  );
  {{ m.part(NORMALISE) }} #(.EXP(EXP), .FRAC(FRAC), .LATENCY(LATENCY), .STEPS(STEPS)) u_normalise_a (
    .clk, .advance, .magnitude(a[SIGN-1:0]), .exponent(a_exponent2_q), .significand(dividend2_q)
  );
  {{ m.part(NORMALISE) }} #(.EXP(EXP), .FRAC(FRAC), .LATENCY(LATENCY), .STEPS(STEPS)) u_normalise_b (
    .clk, .advance, .magnitude(b[SIGN-1:0]), .exponent(b_exponent2_q), .significand(divisor2_q)
  );
  assign nan1 = a_nan || b_nan || a_zero && b_zero || a_infinite && b_infinite;
  {{ m.part(CUT) }} #(.W(4), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1), .LAST(2)) u_flags (
    .clk, .advance,
    .d({nan1, a_infinite || b_zero, b_infinite, a[SIGN] ^ b[SIGN]}),
    .q({nan2_q, infinite2_q, vanishes2_q, sign2_q})
  );

  // Long division, one quotient bit a step.
  for (genvar i = 0; i < ROWS; i++) begin : g_row
    logic [P:0] dividend;
    logic [P-1:0] divisor, divisor_q, difference, remainder, remainder_q;
    logic [i:0] quotient, quotient_q;
    logic borrow;
    if (i == 0) begin : g_first
      assign dividend = {1'b0, dividend2_q};
      assign divisor = divisor2_q;
      assign quotient = !borrow;
    end else begin : g_next
      assign dividend = {g_row[i-1].remainder_q, 1'b0};
      assign divisor = g_row[i-1].divisor_q;
      assign quotient = {g_row[i-1].quotient_q, !borrow};
    end
    // The dividend is less than twice the divisor, so the difference's top bit is its sign.
    assign {borrow, difference} = dividend - {1'b0, divisor};
    assign remainder = borrow ? dividend[P-1:0] : difference;
    {{ m.part(CUT) }} #(.W(2 * P + i + 1), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(3 + i)) u_cut (
      .clk, .advance,
      .d({quotient, divisor, remainder}), .q({quotient_q, divisor_q, remainder_q})
    );
  end

  // Meanwhile the exponents are subtracted. Dividing by infinity is made to underflow.
  logic nan_q, infinite_q, sign_q;
  logic [X-1:0] exponent, exponent_q;
  assign exponent = vanishes2_q ? X'(-BIAS)
      : {a_exponent2_q[EXP], a_exponent2_q} - {b_exponent2_q[EXP], b_exponent2_q} + X'(BIAS);
  {{ m.part(CUT) }} #(.W(X + 3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(3), .LAST(2 + ROWS)) u_beside (
    .clk, .advance,
    .d({nan2_q, infinite2_q, sign2_q, exponent}), .q({nan_q, infinite_q, sign_q, exponent_q})
  );

  // The last four steps: normalise and round.
  logic [P-1:0] unused_divisor;
  assign unused_divisor = g_row[ROWS-1].divisor_q;
  {{ m.part(FIT) }} #(.EXP(EXP), .FRAC(FRAC), .LATENCY(LATENCY), .STEPS(STEPS)) u_fit (
    .clk, .advance, .nan(nan_q), .infinite(infinite_q), .sign(sign_q),
    .exponent(exponent_q), .zeros($clog2(FRAC)'(0)),
    .significand({g_row[ROWS-1].quotient_q, |g_row[ROWS-1].remainder_q}), .result
  );
endmodule
