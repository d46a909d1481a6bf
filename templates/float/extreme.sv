// IEEE 754 minimum of a and b, or maximum if MAXIMUM: -0 is below +0, and a NaN gives a NaN.
// The result follows after LATENCY cycles of `advance`.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter bit MAXIMUM = 1'b0,
  parameter int LATENCY = 0
) (
  input  logic              clk,
  input  logic              advance,
  input  logic [EXP+FRAC:0] a,
  input  logic [EXP+FRAC:0] b,
  output logic [EXP+FRAC:0] result
);
  localparam int STEPS = 2;
  localparam int W = EXP + FRAC + 1;
  localparam logic [W-1:0] NAN = { {(EXP + 2){1'b1}}, (FRAC - 1)'(0)};

  // Step 1: compare.
  logic unordered1, below1, unordered1_q, below1_q;
  logic [W-1:0] a1_q, b1_q;
  {{ m.part(ORDER) }} #(.EXP(EXP), .FRAC(FRAC)) u_order (.a, .b, .unordered(unordered1), .below(below1));
  {{ m.part(CUT) }} #(.W(2 * W + 2), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1)) u_cut1 (
    .clk, .advance, .d({unordered1, below1, a, b}), .q({unordered1_q, below1_q, a1_q, b1_q})
  );

  // Step 2: choose.
  {{ m.part(CUT) }} #(.W(W), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(2)) u_cut2 (
    .clk, .advance, .d(unordered1_q ? NAN : below1_q == MAXIMUM ? b1_q : a1_q), .q(result)
  );
endmodule
