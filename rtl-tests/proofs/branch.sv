// The condition and the data move together, with the one result that the condition names.
always_comb
  if (!rst) begin
    assert (out_valid == (!(&in_valid) ? 2'b00 : in_data[0] ? 2'b01 : 2'b10));
    assert (in_moves == {2{|out_moves}});
    for (int i = 0; i < 2; i++) assert (!out_valid[i] || out_data[i*W+:W] == in_data[W+:W]);
  end
