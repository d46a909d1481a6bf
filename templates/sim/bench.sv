// Fits the design to verilator/harness.cpp.
module handloom__bench (
  input  logic clk,
  input  logic [{{ 32 * layout.driven_words - 1 }}:0] drive,
  output logic [{{ 32 * layout.sensed_words - 1 }}:0] sense,
  output logic [{{ 2 * layout.channels + 95 }}:0] state
);
  // Until the first edge every register is random, and a memory inside must not be written then.
  logic rst = 1'b1;
  always_ff @(posedge clk) rst <= drive[0];
  {%- for field in layout.fields %}
  logic [{{ field.width - 1 }}:0] pin{{ loop.index0 }};
  {%- if field.is_driven %}
  always_ff @(posedge clk) pin{{ loop.index0 }} <= drive[{{ 32 * field.word }}+:{{ field.width }}];
  {%- else %}
  assign sense[{{ 32 * field.word }}+:{{ 32 * field.width.div_ceil(32) }}] = {{ 32 * field.width.div_ceil(32) }}'(pin{{ loop.index0 }});
  {%- endif %}
  {%- endfor %}

  {{ top }} dut (
    .clk(clk), .rst(rst)
    {%- for field in layout.fields %},
    .{{ field.name }}(pin{{ loop.index0 }})
    {%- endfor %}
  );

  // Whether any token moves at the next edge.
  logic moves;
  assign sense[31:0] = 32'(moves);
  always_comb begin
    moves = 1'b0;
    {%- for group in watched.chunks(16) %}
    moves = moves{% for path in group %}
      | dut.{{ path }}_valid & dut.{{ path }}_ready{% endfor %};
    {%- endfor %}
  end

  always @(posedge clk)
    if (drive[1]) begin
      {%- for word in probes.chunks(16) %}
      state[{{ 32 * loop.index0 }}+:32] = 32'({
        {%- for [high, low] in word.iter().rev() %}
        {{ high }}, {{ low }}{% if !loop.last %},{% endif %}
        {%- endfor %}
      });
      {%- endfor %}
    end
{{- monitor }}
endmodule
