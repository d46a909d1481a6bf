// The registers that follow steps FIRST to LAST of a float core.
// A core is STEPS steps of about equal delay, counted from 1. Its LATENCY registers divide them
// into LATENCY + 1 equal parts, so one step may be followed by no register, or by several.
module {{ m.name }} #(
  parameter int W = 1,
  parameter int LATENCY = 0,
  parameter int STEPS = 1,
  parameter int FIRST = 1,
  parameter int LAST = FIRST
) (
  input  logic         clk,
  input  logic         advance,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  localparam int BEFORE = (FIRST - 1) * (LATENCY + 1) / STEPS;
  localparam int AFTER = LAST == STEPS ? LATENCY : LAST * (LATENCY + 1) / STEPS;

  {{ m.part(DELAY) }} #(.W(W), .N(AFTER - BEFORE)) u_registers (.clk, .advance, .d, .q);
endmodule
