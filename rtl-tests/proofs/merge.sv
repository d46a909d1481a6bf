// The token that leaves is the one that enters, from the lowest valid input.
wire [INS-1:0] lowest = in_valid & -in_valid;
always_comb
  if (!rst) begin
    assert (out_valid == |in_valid);
    assert (in_moves == (out_moves ? lowest : '0));
    for (int i = 0; i < INS; i++) assert (!lowest[i] || out_data == in_data[i*W+:W]);
  end
