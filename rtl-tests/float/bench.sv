// Steps every op of the design together. While `go` is low, no operand is offered and no result taken.
module bench (
  input  logic clk,
  input  logic [{{ 256 * types + 31 }}:0] drive,
  output logic [{{ 32 * sensed_words - 1 }}:0] sense,
  output logic [95:0] state
);
  logic rst, go;
  logic [{{ 256 * types - 1 }}:0] operands;
  initial rst = 1'b1;
  always @(posedge clk) {rst, go, operands} <= {1'b0, drive[0], drive[32+:{{ 256 * types }}]};
  assign state = '0;

  floats dut (
    .clk(clk), .rst(rst)
    {%- for (number, lane) in lanes.iter().enumerate() %}
    {%- for operand in 0..lane.case.operands %},
    .x{{ number }}_{{ operand }}(operands[{{ 256 * lane.feed + 128 * operand }}+:{{ lane.case.from.width() }}]),
    .x{{ number }}_{{ operand }}_valid(go), .x{{ number }}_{{ operand }}_ready()
    {%- endfor %},
    .y{{ number }}(sense[{{ 32 * lane.word + 32 }}+:{{ lane.case.to.width() }}]),
    .y{{ number }}_valid(sense[{{ 32 * lane.word }}]), .y{{ number }}_ready(go)
    {%- endfor %}
  );
endmodule
