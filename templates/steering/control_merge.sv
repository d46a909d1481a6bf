{%- import "handshake.sv" as hs -%}
// Merge that also says which input won. A skid slot freezes the choice until both results are taken.
// Latency 0, one slot, cuts ready.
{{ m.header }}
  localparam int PICK_W = {{ choice_width }};
  localparam int CHOICE_W = PICK_W{% if m.has_data %} + W{% endif %};
  logic [CHOICE_W-1:0] choice, held;
  logic choice_valid, choice_ready, held_valid, held_ready;
{{ hs::lowest_first(inputs, "choice_valid") }}
  {%- for input in inputs %}
  assign {{ input }}_ready = {{ input }}_first && choice_ready;
  {%- endfor %}
  assign choice =
    {%- for input in inputs %}
    {% if !loop.last %}{{ input }}_valid ? {% endif %}
    {%- if m.has_data %}{ {{- input }}, {% endif %}{{ choice_width }}'d{{ loop.index0 }}{% if m.has_data %}}{% endif %}
    {%- if loop.last %};{% else %} :{% endif %}
    {%- endfor %}
{{ hs::slot("choice", "held", "CHOICE_W", true, true, "") }}

  assign index = INDEX_W'(held[PICK_W-1:0]);
  {%- if m.has_data %}
  assign outs = held[CHOICE_W-1:PICK_W];
  {%- endif %}
{% let outputs = ["outs", "index"] %}
  {{- hs::eager("held", outputs) }}
endmodule
