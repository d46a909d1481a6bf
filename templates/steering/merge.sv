{%- import "handshake.sv" as hs -%}
// Merge: the lowest valid input wins, anew each cycle. Latency 0, no storage, cuts nothing.
{{ m.header }}
  {{- hs::lowest_first(inputs, "outs_valid") }}
  {%- for input in inputs %}
  assign {{ input }}_ready = {{ input }}_first && outs_ready;
  {%- endfor %}
  {%- if m.has_data %}
  assign outs =
    {%- for input in inputs %}
    {% if loop.last %}{{ input }};{% else %}{{ input }}_valid ? {{ input }} :{% endif %}
    {%- endfor %}
  {%- endif %}
endmodule
