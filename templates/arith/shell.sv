{%- import "handshake.sv" as hs -%}
// {{ mnemonic }}{% if wires.a_is_constant || wires.b_is_constant %} with a constant operand{% endif %}.
{%- if is_bare %} On bare wires, {% if is_piped %}with LATENCY stages that never stall{% else %}and combinational{% endif %}.
{%- else if is_piped %} LATENCY stages that move or stall together: cuts data and valid, not ready.
{%- else %} Latency 0, no storage, cuts nothing.{% endif %}
{{ m.header }}
  {%- if is_bare %}
  {%- if is_piped || is_pipelined %}
  wire advance = 1'b1;
  {%- endif %}
  {%- if is_piped %}
  wire unused_reset = rst;
  {%- endif %}
  {%- else %}
  {%- if is_piped %}
  wire operands_valid = {{ inputs|join("_valid && ") }}_valid;
  {{- hs::stages("operands_valid", output) }}
  {%- else %}
  wire advance = {{ output }}_ready;
  assign {{ output }}_valid = {{ inputs|join("_valid && ") }}_valid;
  {%- endif %}
  {%- for input in inputs %}
  assign {{ input }}_ready = advance{% for other in inputs %}{% if other != input %} && {{ other }}_valid{% endif %}{% endfor %};
  {%- endfor %}
  {%- endif %}
  {%- if wires.a_is_constant %}
  wire unused_lhs = ^lhs;
  {%- endif %}
  {%- if wires.b_is_constant %}
  wire unused_rhs = ^rhs;
  {%- endif %}
{% if is_pipelined && !is_piped %}
  localparam int LATENCY = 0;
  wire clk = 1'b0;
  {%- else if is_piped && !is_pipelined %}
  logic [{{ output_width }}-1:0] value;
  {{ m.part(parts::DELAY) }} #(.W({{ output_width }}), .N(LATENCY)) u_delay (.clk(clk), .advance(advance), .d(value), .q({{ output }}));
  {%- endif %}
  {%- if wires.a_is_constant || wires.b_is_constant %}
  // verilator lint_off UNSIGNED
  // verilator lint_off CMPCONST
{{ core }}
  // verilator lint_on UNSIGNED
  // verilator lint_on CMPCONST
  {%- else %}
{{ core }}
  {%- endif %}
endmodule
