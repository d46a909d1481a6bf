// Each token that enters leaves once by each result, as its data and as its input's number, before the next enters.
logic [1:0] owed_q;
logic [2*W-1:0] held_q, entering;
wire [1:0] owed = in_moves != '0 ? 2'b11 : owed_q;
wire [2*W-1:0] held = in_moves != '0 ? entering : held_q;
always_comb begin
  entering = '0;
  for (int i = 0; i < INS; i++) if (in_moves[i]) entering = {W'(i), in_data[i*W+:W]};
end
always_ff @(posedge clk) {owed_q, held_q} <= {rst ? 2'b00 : owed & ~out_moves, held};
always_comb
  if (!rst) begin
    assert (in_moves == (owed_q == '0 ? in_valid & -in_valid : '0));
    assert (out_valid == owed);
    for (int i = 0; i < 2; i++) assert (!owed[i] || out_data[i*W+:W] == held[i*W+:W]);
  end
