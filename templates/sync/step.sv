// A strobe, one cycle later.
{{ m.header }}
  always_ff @(posedge clk)
    if (rst) outs <= 1'b0;
    else outs <= ins;
endmodule
