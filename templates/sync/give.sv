// Offers a token from the cycle after the strobe until it is taken.{% if m.has_data %} The data must hold still meanwhile.{% endif %}
{{ m.header }}
  always_ff @(posedge clk)
    if (rst) waiting <= 1'b0;
    else waiting <= strobe || waiting && !outs_ready;
  assign outs_valid = waiting;
  {%- if m.has_data %}
  assign outs = data_0;
  {%- endif %}
endmodule
