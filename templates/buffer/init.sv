{%- import "handshake.sv" as hs -%}
// A skid slot that is full after reset. Latency 0, one slot, cuts ready.
{{ m.header }}
  {%- if m.has_data %}
  {{- hs::slot("ins", "outs", "W", true, true, "TOKEN") }}
  {%- else %}
  {{- hs::slot("ins", "outs", "", true, true, "control") }}
  {%- endif %}
endmodule
