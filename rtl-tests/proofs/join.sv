// One token leaves for one from every input, and it has the first input's data.
always_comb
  if (!rst) begin
    assert (out_valid == &in_valid);
    assert (in_moves == {INS{out_moves}});
    assert (!out_valid || out_data == in_data[W-1:0]);
  end
