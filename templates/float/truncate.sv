// Rounds a float to a format so much narrower that its subnormals become zero.
// The result follows after LATENCY cycles of `advance`.
module {{ m.name }} #(
  parameter int EXP = 11,
  parameter int FRAC = 52,
  parameter int TO_EXP = 8,
  parameter int TO_FRAC = 23,
  parameter int LATENCY = 0
) (
  input  logic                    clk,
  input  logic                    advance,
  input  logic [EXP+FRAC:0]       a,
  output logic [TO_EXP+TO_FRAC:0] result
);
  localparam int SIGN = EXP + FRAC;
  localparam int REBIAS = (1 << (EXP - 1)) - (1 << (TO_EXP - 1));
  localparam int DROPPED = FRAC - TO_FRAC - 2;

  // Zero and the subnormals underflow whatever their hidden bit, so it is always set.
  logic unused_zero, infinite, nan;
  {{ m.part(CLASSIFY) }} #(.EXP(EXP), .FRAC(FRAC)) u_classify (
    .magnitude(a[SIGN-1:0]), .zero(unused_zero), .infinite, .nan
  );
  {{ m.part(FIT) }} #(.EXP(TO_EXP), .FRAC(TO_FRAC), .WIDE_EXP(EXP + 1), .LATENCY(LATENCY)) u_fit (
    .clk, .advance, .nan, .infinite, .sign(a[SIGN]),
    .exponent({1'b0, a[FRAC+:EXP]} - (EXP + 1)'(REBIAS)), .zeros($clog2(TO_FRAC)'(0)),
    .significand({1'b1, a[FRAC-1:DROPPED], |a[DROPPED-1:0]}), .result
  );
endmodule
