// Wiring: extends with {% if signed %}the sign{% else %}zeros{% endif %}, shifts UP and then DOWN, and keeps OUT_W bits.
{{ m.header }}
  localparam int WHOLE_W = W + DOWN + OUT_W;
  wire [WHOLE_W-1:0] whole = WHOLE_W'({% if signed %}$signed(ins){% else %}ins{% endif %}) << UP;
  assign outs = whole[DOWN+:OUT_W];
  wire unused_bits = ^whole;
endmodule
