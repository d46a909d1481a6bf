// The low bits of the product of two signed numbers. Combinational.
{{ m.header }}
  wire signed [LHS_W+RHS_W-1:0] whole = $signed(lhs) * $signed(rhs);
  assign result = OUT_W'(whole);
  wire unused_bits = ^whole;
endmodule
