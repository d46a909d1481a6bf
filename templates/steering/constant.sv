// One token of VALUE for each control token. Latency 0, no storage, cuts nothing.
{{ m.header }}
  assign outs = VALUE;
  assign outs_valid = ctrl_valid;
  assign ctrl_ready = outs_ready;
endmodule
