// Converts a float exactly to a format so much wider that its subnormals become normal.
// The result follows after LATENCY cycles of `advance`.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter int TO_EXP = 11,
  parameter int TO_FRAC = 52,
  parameter int LATENCY = 0
) (
  input  logic                    clk,
  input  logic                    advance,
  input  logic [EXP+FRAC:0]       a,
  output logic [TO_EXP+TO_FRAC:0] result
);
  localparam int STEPS = 3;
  localparam int SIGN = EXP + FRAC;
  localparam int REBIAS = (1 << (TO_EXP - 1)) - (1 << (EXP - 1));

  // Steps 1 and 2: normalise.
  logic unused_zero, infinite, nan, nan2_q, special2_q, sign2_q;
  logic [EXP:0] exponent2_q;
  logic [FRAC:0] significand2_q;
  {{ m.part(CLASSIFY) }} #(.EXP(EXP), .FRAC(FRAC)) u_classify (
    .magnitude(a[SIGN-1:0]), .zero(unused_zero), .infinite, .nan
  );
  {{ m.part(NORMALISE) }} #(.EXP(EXP), .FRAC(FRAC), .LATENCY(LATENCY), .STEPS(STEPS)) u_normalise (
    .clk, .advance,
    .magnitude(a[SIGN-1:0]), .exponent(exponent2_q), .significand(significand2_q)
  );
  {{ m.part(CUT) }} #(.W(3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1), .LAST(2)) u_flags (
    .clk, .advance,
    .d({nan, nan || infinite, a[SIGN] || nan}), .q({nan2_q, special2_q, sign2_q})
  );

  // Step 3: change the bias.
  logic [TO_EXP-1:0] rebiased, exponent3;
  logic [FRAC-1:0] fraction3;
  assign rebiased = { {(TO_EXP - EXP){exponent2_q[EXP]}}, exponent2_q[EXP-1:0]} + TO_EXP'(REBIAS);
  assign exponent3 = special2_q ? {TO_EXP{1'b1}} : significand2_q[FRAC] ? rebiased : TO_EXP'(0);
  assign fraction3 = nan2_q ? {1'b1, (FRAC - 1)'(0)} : significand2_q[FRAC-1:0];
  {{ m.part(CUT) }} #(.W(TO_EXP + TO_FRAC + 1), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(3)) u_cut3 (
    .clk, .advance, .d({sign2_q, exponent3, fraction3, (TO_FRAC - FRAC)'(0)}), .q(result)
  );
endmodule
