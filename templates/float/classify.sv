// Says whether a float's magnitude is zero, infinite or not a number. Combinational.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23
) (
  input  logic [EXP+FRAC-1:0] magnitude,
  output logic                zero,
  output logic                infinite,
  output logic                nan
);
  logic has_fraction;
  assign has_fraction = |magnitude[FRAC-1:0];
  assign zero = ~|magnitude[FRAC+:EXP] && !has_fraction;
  assign infinite = &magnitude[FRAC+:EXP] && !has_fraction;
  assign nan = &magnitude[FRAC+:EXP] && has_fraction;
endmodule
