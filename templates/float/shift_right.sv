// Shifts right by any amount and keeps the low KEPT bits. Bit 0 is sticky: every one that is
// shifted out sets it. Combinational; AMOUNT > $clog2(W).
module {{ m.name }} #(
  parameter int W = 2,
  parameter int KEPT = W,
  parameter int AMOUNT = 2
) (
  input  logic [W-1:0]      value,
  input  logic [AMOUNT-1:0] amount,
  output logic [KEPT-1:0]   shifted
);
  localparam int LEVELS = $clog2(W);

  // A function's names seem, to Verilator 5.006, to hide the design's top ports.
  // verilator lint_off VARHIDDEN
  function automatic logic [KEPT-1:0] shift(input logic [W-1:0] bits, input logic [LEVELS-1:0] by);
    logic [W-1:0] rest;
    logic lost;
    rest = bits;
    lost = 1'b0;
    for (int level = LEVELS - 1; level >= 0; level--) begin
      lost = lost | by[level] & |(rest << (W - (1 << level)));
      rest = by[level] ? rest >> (1 << level) : rest;
    end
    shift = rest[KEPT-1:0] | KEPT'(lost);
  endfunction
  // verilator lint_on VARHIDDEN

  assign shifted = shift(value, |amount[AMOUNT-1:LEVELS] ? {LEVELS{1'b1}} : amount[LEVELS-1:0]);
endmodule
