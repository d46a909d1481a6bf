// Each output gets each token once: it is level with the input, or one token ahead.
logic [OUTS-1:0] ahead_q;
always_ff @(posedge clk) ahead_q <= rst || in_moves ? '0 : ahead_q | out_moves;
always_comb
  if (!rst) begin
    assert (out_valid == (in_valid ? ~ahead_q : '0));
    assert (in_moves == (in_valid && &(ahead_q | out_moves)));
    assert (!in_valid || out_data == {OUTS{in_data}});
  end
