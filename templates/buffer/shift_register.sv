{%- import "handshake.sv" as hs -%}
// LATENCY stages that move or stall together. Holds LATENCY tokens, cuts data and valid.
{{ m.header }}
  {{- hs::stages("ins_valid", "outs") }}
  assign ins_ready = advance;
  {%- if m.has_data %}
  {{ m.part(parts::DELAY) }} #(.W(W), .N(LATENCY)) u_data (.clk(clk), .advance(advance), .d(ins), .q(outs));
  {%- endif %}
endmodule
