{%- import "handshake.sv" as hs -%}
// Takes a token from every input at once, and passes the first. Latency 0, no storage, cuts nothing.
{{ m.header }}
  {{- hs::all_others(inputs, "valid") }}
  assign outs_valid = ins_0_others && ins_0_valid;
  {%- for input in inputs %}
  assign {{ input }}_ready = {{ input }}_others && outs_ready;
  {%- endfor %}
  {%- if m.has_data %}
  assign outs = ins_0;
  wire unused_data = ^{ {{- inputs|join(", ") -}} };
  {%- endif %}
endmodule
