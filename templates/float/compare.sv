// Whether a stands to b in one of the relations that ACCEPT lists: from its top bit down,
// unordered, less, greater and equal. The result follows after LATENCY cycles of `advance`.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter logic [3:0] ACCEPT = 4'b0001,
  parameter int LATENCY = 0
) (
  input  logic              clk,
  input  logic              advance,
  input  logic [EXP+FRAC:0] a,
  input  logic [EXP+FRAC:0] b,
  output logic              result
);
  localparam int STEPS = 2;
  localparam int SIGN = EXP + FRAC;

  // Step 1: compare.
  logic unordered1, below1, equal1, unordered1_q, below1_q, equal1_q;
  {{ m.part(ORDER) }} #(.EXP(EXP), .FRAC(FRAC)) u_order (.a, .b, .unordered(unordered1), .below(below1));
  assign equal1 = a[SIGN-1:0] == b[SIGN-1:0] && (a[SIGN] == b[SIGN] || a[SIGN-1:0] == '0);
  {{ m.part(CUT) }} #(.W(3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1)) u_cut1 (
    .clk, .advance, .d({unordered1, below1, equal1}), .q({unordered1_q, below1_q, equal1_q})
  );

  // Step 2: look the relation up.
  {{ m.part(CUT) }} #(.W(1), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(2)) u_cut2 (
    .clk, .advance,
    .d(unordered1_q ? ACCEPT[3] : equal1_q ? ACCEPT[0] : below1_q ? ACCEPT[2] : ACCEPT[1]),
    .q(result)
  );
endmodule
