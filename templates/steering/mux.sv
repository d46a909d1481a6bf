// Joins the index with the input that it names; the others keep their tokens.
// Latency 0, no storage, cuts nothing.
{{ m.header }}
  {%- for input in inputs %}
  wire {{ input }}_chosen = index_valid && index == INDEX_W'({{ loop.index0 }});
  assign {{ input }}_ready = {{ input }}_chosen && outs_ready;
  {%- endfor %}
  assign index_ready = outs_valid && outs_ready;
  assign outs_valid =
    {%- for input in inputs %}
    {{ input }}_chosen && {{ input }}_valid{% if loop.last %};{% else %} ||{% endif %}
    {%- endfor %}
  {%- if m.has_data %}
  assign outs =
    {%- for input in inputs %}
    {% if loop.last %}{{ input }};{% else %}index == INDEX_W'({{ loop.index0 }}) ? {{ input }} :{% endif %}
    {%- endfor %}
  {%- endif %}
endmodule
