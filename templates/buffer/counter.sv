// Offers its one token LATENCY cycles after taking it. Cuts data and valid.
{{ m.header }}
  localparam int WAIT_W = $clog2(LATENCY + 1);
  logic full_q;
  logic [WAIT_W-1:0] wait_q;
  assign outs_valid = full_q && wait_q == '0;
  assign ins_ready = !full_q || outs_valid && outs_ready;
  always_ff @(posedge clk) begin
    if (rst) full_q <= 1'b0;
    else if (ins_ready) full_q <= ins_valid;
    if (ins_ready) wait_q <= WAIT_W'(LATENCY - 1);
    else if (wait_q != '0) wait_q <= wait_q - 1'b1;
    {%- if m.has_data %}
    if (ins_ready) outs <= ins;
    {%- endif %}
  end
endmodule
