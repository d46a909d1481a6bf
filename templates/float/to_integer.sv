// Converts a float to an integer of W bits, in two's complement if SIGNED: towards zero,
// saturating, and 0 for a NaN. The result follows after LATENCY cycles of `advance`.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter int W = 32,
  parameter bit SIGNED = 1'b1,
  parameter int LATENCY = 0
) (
  input  logic              clk,
  input  logic              advance,
  input  logic [EXP+FRAC:0] a,
  output logic [W-1:0]      result
);
  localparam int STEPS = 3;
  localparam int SIGN = EXP + FRAC;
  localparam int BIAS = (1 << (EXP - 1)) - 1;
  localparam int X = $clog2(BIAS + W + 1) + 1;
  localparam int COUNT = W > 1 ? $clog2(W) : 1;
  localparam logic [W-1:0] LARGEST = {W{1'b1}} ^ (W'(SIGNED) << (W - 1));

  // Step 1: find how far below the integer's top bit the hidden bit belongs.
  logic unused_zero, infinite, nan, vanishes1, saturates1;
  logic [X-1:0] distance;
  logic [COUNT-1:0] distance1_q;
  logic [W-1:0] top1, top1_q;
  logic [FRAC:0] unused_fraction;
  {{ m.part(CLASSIFY) }} #(.EXP(EXP), .FRAC(FRAC)) u_classify (
    .magnitude(a[SIGN-1:0]), .zero(unused_zero), .infinite, .nan
  );
  assign distance = X'(BIAS + W - 1) - X'(a[FRAC+:EXP]);
  assign {top1, unused_fraction} = {1'b1, a[FRAC-1:0], W'(0)};
  assign vanishes1 = nan || a[FRAC+:EXP] < EXP'(BIAS) || a[SIGN] && !SIGNED;
  assign saturates1 = infinite || distance[X-1] || SIGNED && distance == '0;
  {{ m.part(CUT) }} #(.W(W + COUNT), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1)) u_cut1 (
    .clk, .advance, .d({distance[COUNT-1:0], top1}), .q({distance1_q, top1_q})
  );

  // Step 2: shift it there.
  logic vanishes2_q, saturates2_q, sign2_q;
  logic [W-1:0] magnitude2_q;
  {{ m.part(CUT) }} #(.W(W), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(2)) u_cut2 (
    .clk, .advance, .d(top1_q >> distance1_q), .q(magnitude2_q)
  );
  {{ m.part(CUT) }} #(.W(3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1), .LAST(2)) u_flags (
    .clk, .advance,
    .d({vanishes1, saturates1, SIGNED && a[SIGN]}), .q({vanishes2_q, saturates2_q, sign2_q})
  );

  // Step 3: apply the sign.
  logic [W-1:0] exact, bound;
  assign exact = (sign2_q ? ~magnitude2_q : magnitude2_q) + W'(sign2_q);
  assign bound = sign2_q ? ~LARGEST : LARGEST;
  {{ m.part(CUT) }} #(.W(W), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(3)) u_cut3 (
    .clk, .advance, .d(vanishes2_q ? W'(0) : saturates2_q ? bound : exact), .q(result)
  );
endmodule
