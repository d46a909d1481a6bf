// The index and the input that it names move with the result, and no other does. An index out of range moves nothing.
logic [INS-1:0] named;
always_comb begin
  named = '0;
  for (int i = 1; i < INS; i++) named[i] = in_valid[0] && in_data[W-1:0] == i - 1;
end
always_comb
  if (!rst) begin
    assert (out_valid == |(named & in_valid));
    assert (in_moves == (out_moves ? named | INS'(1) : '0));
    for (int i = 1; i < INS; i++) assert (!(named[i] && out_valid) || out_data == in_data[i*W+:W]);
  end
