// One unit, from any state, after one edge of reset. The solver chooses every input in every cycle.
module proof (
  input logic clk
  {%- for wire in unit.wires if wire.is_driven %},
  input logic [{{ wire.width - 1 }}:0] {{ wire.name }}
  {%- endfor %}
);
  localparam int INS = {{ unit.case.operands.len() }}, OUTS = {{ unit.case.results.len() }}, W = {{ width }};
  localparam int LATENCY = {{ shape.latency }}, CAPACITY = {{ shape.capacity }}, PRELOADED = {{ unit.case.preloaded }};
  logic rst = 1'b1;
  always_ff @(posedge clk) rst <= 1'b0;
  {%- for wire in unit.wires if !wire.is_driven %}
  logic [{{ wire.width - 1 }}:0] {{ wire.name }};
  {%- endfor %}
  {{ unit.name }} unit (.clk(clk), .rst(rst){% for wire in unit.wires %}, .{{ wire.name }}({{ wire.name }}){% endfor %});

  // The ports by number. Port i has its data at [i*W+:W], and a control has zeros.
  logic [INS-1:0] in_valid, in_ready;
  logic [OUTS-1:0] out_valid, out_ready;
  logic [INS*W-1:0] in_data;
  logic [OUTS*W-1:0] out_data;
  wire [INS-1:0] in_moves = in_valid & in_ready;
  wire [OUTS-1:0] out_moves = out_valid & out_ready;
  {%- for (port, ty) in unit.ports %}
  {%- let (side, at, claim) = self.role(loop.index0) %}
  assign {{ side }}_valid[{{ at }}] = {{ port }}_valid;
  assign {{ side }}_ready[{{ at }}] = {{ port }}_ready;
  assign {{ side }}_data[{{ at }}*W+:W] = {% if ty.width() > 0 %}W'({{ port }}){% else %}'0{% endif %};
  {%- if promises[loop.index0].valid %}
  always_comb {{ claim }} (!{{ port }}_withdrawn);
  {%- endif %}
  {%- if promises[loop.index0].data %}
  always_comb {{ claim }} (!{{ port }}_changed);
  {%- endif %}
  {%- endfor %}

{{ properties }}
endmodule
