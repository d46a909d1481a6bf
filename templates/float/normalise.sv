// Unpacks a float's magnitude and shifts a subnormal's highest one up to the hidden bit.
// The exponent is biased and in two's complement; that of zero is meaningless.
// These are steps 1 and 2 of a core, with the registers that follow them.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter int LATENCY = 0,
  parameter int STEPS = 2
) (
  input  logic                clk,
  input  logic                advance,
  input  logic [EXP+FRAC-1:0] magnitude,
  output logic [EXP:0]        exponent,
  output logic [FRAC:0]       significand
);
  localparam int COUNT = $clog2(FRAC + 1);

  // Step 1: count the leading zeros.
  logic [EXP-1:0] exponent1, exponent1_q;
  logic [FRAC:0] significand1, significand1_q;
  logic [COUNT-1:0] zeros1, zeros1_q;
  {{ m.part(UNPACK) }} #(.EXP(EXP), .FRAC(FRAC)) u_unpack (
    .magnitude, .exponent(exponent1), .significand(significand1)
  );
  {{ m.part(LEADING_ZEROS) }} #(.W(FRAC + 1)) u_leading (.value(significand1), .count(zeros1));
  {{ m.part(CUT) }} #(.W(EXP + FRAC + 1 + COUNT), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1)) u_cut1 (
    .clk, .advance,
    .d({exponent1, significand1, zeros1}), .q({exponent1_q, significand1_q, zeros1_q})
  );

  // Step 2: shift them out.
  {{ m.part(CUT) }} #(.W(EXP + FRAC + 2), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(2)) u_cut2 (
    .clk, .advance,
    .d({ {1'b0, exponent1_q} - (EXP + 1)'(zeros1_q), significand1_q << zeros1_q}),
    .q({exponent, significand})
  );
endmodule
