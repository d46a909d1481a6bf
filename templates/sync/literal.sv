// A wire tied to VALUE.
{{ m.header }}
  assign outs = VALUE;
endmodule
