// Splits a float's magnitude into its biased exponent and its significand, hidden bit included.
// Zero and the subnormals have exponent 1 and a clear hidden bit. Combinational.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23
) (
  input  logic [EXP+FRAC-1:0] magnitude,
  output logic [EXP-1:0]      exponent,
  output logic [FRAC:0]       significand
);
  logic hidden;
  assign hidden = |magnitude[FRAC+:EXP];
  assign exponent = magnitude[FRAC+:EXP] | EXP'(!hidden);
  assign significand = {hidden, magnitude[FRAC-1:0]};
endmodule
