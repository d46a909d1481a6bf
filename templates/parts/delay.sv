// N registers in a row, with a clock enable and no reset. With N = 0, a wire.
module {{ m.name }} #(
  parameter int W = 1,
  parameter int N = 1
) (
  input  logic         clk,
  input  logic         advance,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  if (N == 0) begin : g_wire
    assign q = d;
    wire unused_clock = clk && advance;
  end else if (N == 1) begin : g_one
    always_ff @(posedge clk) if (advance) q <= d;
  end else begin : g_many
    logic [N*W-1:0] stages_q;
    assign q = stages_q[N*W-1-:W];
    always_ff @(posedge clk) if (advance) stages_q <= {stages_q[(N-1)*W-1:0], d};
  end
endmodule
