// A FIFO of SLOTS tokens that runs at full rate even when full.
// {% if bypass %}Latency 0: it is bypassed while empty, and cuts nothing.{% else %}Latency 1: cuts data and valid.{% endif %}
{{ m.header }}
  localparam int COUNT_W = $clog2(SLOTS + 1);
  logic [COUNT_W-1:0] count_q;
  wire empty = count_q == '0;
  assign ins_ready = count_q != COUNT_W'(SLOTS) || outs_ready;
  assign outs_valid = !empty{% if bypass %} || ins_valid{% endif %};
  wire push = ins_valid && ins_ready;
  wire pop = outs_valid && outs_ready;
  always_ff @(posedge clk)
    if (rst) count_q <= '0;
    else if (push != pop) count_q <= count_q + (pop ? '1 : COUNT_W'(1));
  {%- if in_ram %}

  localparam int PLACE_W = $clog2(SLOTS);
  (* ram_style = "distributed" *) logic [W-1:0] slots_q[2**PLACE_W];
  logic [PLACE_W-1:0] head_q, tail_q;
  assign outs = {% if bypass %}empty ? ins : {% endif %}slots_q[head_q];
  always_ff @(posedge clk) begin
    if (push) slots_q[tail_q] <= ins;
    if (rst) head_q <= '0;
    else if (pop) head_q <= head_q + 1'b1;
    if (rst) tail_q <= '0;
    else if (push) tail_q <= tail_q + 1'b1;
  end
  {%- else if m.has_data %}

  // Each token pushes the others along, so the oldest is at the count.
  logic [SLOTS*W-1:0] slots_q;
  logic [W-1:0] at_count[SLOTS+1];
  always_ff @(posedge clk) if (push) slots_q <= {slots_q[(SLOTS-1)*W-1:0], ins};
  assign at_count[0] = {% if bypass %}ins{% else %}slots_q[W-1:0]{% endif %};
  for (genvar i = 0; i < SLOTS; i++) begin : g_slot
    assign at_count[i+1] = slots_q[i*W+:W];
  end
  assign outs = at_count[count_q];
  {%- endif %}
endmodule
