// Always offers a control token.
{{ m.header }}
  assign outs_valid = 1'b1;
  wire unused_ready = outs_ready;
endmodule
