// Rounds to nearest, ties to even, and packs a float. Combinational.
// The significand has its hidden bit on top, and W >= FRAC + 3. If that bit is clear the number is
// zero or subnormal, and the exponent is ignored. Otherwise the exponent is biased, at least 1,
// and may be too large. `nan` overrides `infinite`, which overrides the number.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter int W = FRAC + 3,
  parameter int WIDE_EXP = EXP
) (
  input  logic                nan,
  input  logic                infinite,
  input  logic                sign,
  input  logic [WIDE_EXP-1:0] exponent,
  input  logic [W-1:0]        significand,
  output logic [EXP+FRAC:0]   result
);
  logic hidden, half, sticky, up, overflow;
  logic [FRAC-1:0] fraction;
  logic [EXP+FRAC-1:0] rounded;

  assign {hidden, fraction, half} = significand[W-1-:FRAC+2];
  assign sticky = |significand[W-FRAC-3:0];
  assign up = half && (sticky || fraction[0]);
  // A carry out of the fraction steps the exponent: out of the subnormals, or up to infinity.
  assign rounded = {hidden ? exponent[EXP-1:0] : EXP'(0), fraction} + (EXP + FRAC)'(up);
  assign overflow = hidden && (&exponent[EXP-1:0] || exponent != WIDE_EXP'(exponent[EXP-1:0]));

  assign result[EXP+FRAC] = sign || nan;
  assign result[EXP+FRAC-1:0] =
      nan || infinite || overflow ? { {EXP{1'b1}}, nan, (FRAC - 1)'(0)} : rounded;
endmodule
