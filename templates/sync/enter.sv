// Starts a block when any edge into it is taken. Combinational.
{{ m.header }}
  assign outs = {{ edges|join(" || ") }};
endmodule
