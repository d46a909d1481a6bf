// Every unit of a group, side by side, with the ports that verilator/model.h asks for.
// Reset lasts for the first edge only, at which every register and every input is random.
module bench (
  input  logic clk,
  input  logic [{{ 32 * driven_words - 1 }}:0] drive,
  output logic [{{ 32 * sensed_words - 1 }}:0] sense,
  output logic [95:0] state
);
  logic rst;
  initial rst = 1'b1;
  always @(posedge clk) rst <= 1'b0;
  assign state = '0;
  assign sense[95:0] = '0;
  wire unused_bits = ^drive;
  {%- for (unit, words) in group.units.iter().zip(places.iter()) %}
{% for (wire, word) in unit.wires.iter().zip(words.iter()) %}
  {%- let padded = 32 * wire.width.div_ceil(32) %}
  logic [{{ wire.width - 1 }}:0] {{ unit.name }}_{{ wire.name }};
  {%- if wire.is_driven %}
  always_ff @(posedge clk) {{ unit.name }}_{{ wire.name }} <= drive[{{ 32 * word }}+:{{ wire.width }}];
  {%- else %}
  assign sense[{{ 32 * word }}+:{{ padded }}] = {{ padded }}'({{ unit.name }}_{{ wire.name }});
  {%- endif %}
  {%- endfor %}
  {{ unit.name }} u_{{ unit.name }} (
    .clk(clk), .rst(rst){% for wire in unit.wires %}, .{{ wire.name }}({{ unit.name }}_{{ wire.name }}){% endfor %}
  );
  {%- endfor %}
endmodule

