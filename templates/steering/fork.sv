{%- import "handshake.sv" as hs -%}
// Eager fork: each output takes its copy as soon as it can. Latency 0, no storage, cuts nothing.
{{ m.header }}
  {%- if m.has_data %}
  {%- for output in outputs %}
  assign {{ output }} = ins;
  {%- endfor %}
{% endif %}
  {{- hs::eager("ins", outputs) }}
endmodule
