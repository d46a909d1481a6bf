// GAIN * first + second, or minus second if MODE says so, through one slot.
module blend_core #(
  parameter W = 1,
  parameter GAIN = 1,
  parameter MODE = "add"
) (
  input  wire           p_clk,
  input  wire           reset,
  input  wire [2*W-1:0] p_ins_d,
  input  wire [1:0]     p_ins_valid,
  output wire [1:0]     p_ins_rdy,
  output reg  [W-1:0]   p_out_d,
  output reg            p_out_valid,
  input  wire           p_out_rdy
);
  wire [W-1:0] scaled;
  scale #(.W(W), .GAIN(GAIN)) u_scale (.x(p_ins_d[W-1:0]), .y(scaled));
  assign p_ins_rdy = {2{&p_ins_valid && !p_out_valid}};
  always @(posedge p_clk) begin
    p_out_valid <= !reset && (p_ins_rdy[0] || p_out_valid && !p_out_rdy);
    if (p_ins_rdy[0]) p_out_d <= MODE == "add" ? scaled + p_ins_d[2*W-1:W] : scaled - p_ins_d[2*W-1:W];
  end
endmodule
