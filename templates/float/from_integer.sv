// Rounds an integer of W bits, in two's complement if SIGNED, to a float.
// The result follows after LATENCY cycles of `advance`.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter int W = 32,
  parameter bit SIGNED = 1'b1,
  parameter int LATENCY = 0
) (
  input  logic              clk,
  input  logic              advance,
  input  logic [W-1:0]      a,
  output logic [EXP+FRAC:0] result
);
  localparam int STEPS = 4;
  localparam int BIAS = (1 << (EXP - 1)) - 1;
  // A single bit is widened to two, so that its count of zeros has a width.
  localparam int N = W > 1 ? W : 2;
  localparam int COUNT = $clog2(N);
  localparam int X = $clog2(BIAS + N);

  // Step 1: take the magnitude.
  logic sign1;
  logic [W-1:0] magnitude1;
  logic [N-1:0] magnitude1_q;
  assign sign1 = SIGNED && a[W-1];
  assign magnitude1 = (sign1 ? ~a : a) + W'(sign1);
  {{ m.part(CUT) }} #(.W(N), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1)) u_cut1 (
    .clk, .advance, .d(N'(magnitude1)), .q(magnitude1_q)
  );

  // Step 2: count the leading zeros.
  logic [COUNT-1:0] zeros2, zeros2_q;
  logic [N-1:0] magnitude2_q;
  {{ m.part(LEADING_ZEROS) }} #(.W(N)) u_leading (.value(magnitude1_q), .count(zeros2));
  {{ m.part(CUT) }} #(.W(N + COUNT), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(2)) u_cut2 (
    .clk, .advance, .d({magnitude1_q, zeros2}), .q({magnitude2_q, zeros2_q})
  );

  // Step 3: shift them out.
  logic [X-1:0] exponent3_q;
  logic [N+FRAC+1:0] shifted;
  logic [FRAC+2:0] significand3_q;
  assign shifted = {magnitude2_q << zeros2_q, (FRAC + 2)'(0)};
  {{ m.part(CUT) }} #(.W(X + FRAC + 3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(3)) u_cut3 (
    .clk, .advance,
    .d({X'(BIAS + N - 1) - X'(zeros2_q), shifted[N+:FRAC+2], |shifted[N-1:0]}),
    .q({exponent3_q, significand3_q})
  );

  // Step 4: round.
  logic sign3_q;
  logic [EXP+FRAC:0] result4;
  {{ m.part(CUT) }} #(.W(1), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1), .LAST(3)) u_flags (
    .clk, .advance, .d(sign1), .q(sign3_q)
  );
  {{ m.part(ROUND) }} #(.EXP(EXP), .FRAC(FRAC), .WIDE_EXP(X)) u_round (
    .nan(1'b0), .infinite(1'b0), .sign(sign3_q),
    .exponent(exponent3_q), .significand(significand3_q), .result(result4)
  );
  {{ m.part(CUT) }} #(.W(EXP + FRAC + 1), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(4)) u_cut4 (
    .clk, .advance, .d(result4), .q(result)
  );
endmodule
