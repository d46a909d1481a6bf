// Watches one channel. A token that was offered and not taken must be offered in the next cycle too, unchanged.
// It only observes: a bench reads its outputs, and a proof assumes or asserts that they stay low.
module handloom__protocol #(
  parameter int W = 1
) (
  input  logic         clk,
  input  logic         rst,
  input  logic [W-1:0] data,
  input  logic         valid,
  input  logic         ready,
  output logic         withdrawn,
  output logic         changed
);
  logic waiting_q;
  logic [W-1:0] data_q;
  assign withdrawn = !rst && waiting_q && !valid;
  assign changed = !rst && waiting_q && valid && data != data_q;
  always_ff @(posedge clk) begin
    waiting_q <= !rst && valid && !ready;
    // Forgetting data that does not matter lets an induction close.
    data_q <= valid && !ready ? data : '0;
  end
endmodule
