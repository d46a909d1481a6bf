{%- import "handshake.sv" as hs -%}
// One slot. {% if bypass %}Latency 0: a token passes while it is empty.{% else %}Latency 1: cuts data and valid.{% endif %}
{%- if cuts_ready %} Cuts ready: it takes nothing while full.{% endif %}
{{ m.header }}
  {%- if m.has_data %}
  {{- hs::slot("ins", "outs", "W", bypass, cuts_ready, "") }}
  {%- else %}
  {{- hs::slot("ins", "outs", "", bypass, cuts_ready, "") }}
  {%- endif %}
endmodule
