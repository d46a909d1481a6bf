// Orders two floats, with -0 below +0. `below` means nothing if they have the same bits, or if
// they are unordered, which is when either is a NaN. Combinational.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23
) (
  input  logic [EXP+FRAC:0] a,
  input  logic [EXP+FRAC:0] b,
  output logic              unordered,
  output logic              below
);
  localparam int SIGN = EXP + FRAC;

  assign unordered = &a[FRAC+:EXP] && |a[FRAC-1:0] || &b[FRAC+:EXP] && |b[FRAC-1:0];
  assign below = a[SIGN] ^ (a[SIGN] == b[SIGN] && a[SIGN-1:0] < b[SIGN-1:0]);
endmodule
