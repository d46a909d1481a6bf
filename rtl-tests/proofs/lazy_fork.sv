// All copies move with the input, as soon as they all can.
always_comb
  if (!rst) begin
    assert (in_moves == (in_valid && &out_ready));
    assert (out_moves == {OUTS{in_moves}});
    assert (!out_valid || in_valid && out_data == {OUTS{in_data}});
  end
