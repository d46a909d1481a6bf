{%- import "handshake.sv" as hs -%}
// Lazy fork: all copies move in one cycle, or none does. Latency 0, no storage, cuts nothing.
// An output's valid depends on the other outputs' ready, and may drop without a transfer.
{{ m.header }}
  {{- hs::all_others(outputs, "ready") }}
  assign ins_ready = outs_0_others && outs_0_ready;
  {%- for output in outputs %}
  assign {{ output }}_valid = ins_valid && {{ output }}_others;
  {%- if m.has_data %}
  assign {{ output }} = ins;
  {%- endif %}
  {%- endfor %}
endmodule
