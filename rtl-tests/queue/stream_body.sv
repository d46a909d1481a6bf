  // The body of `test.stream`. Its data is garbage while it is not valid.
  logic [31:0] state_q, dice_q;
  logic [1:0] pace_q;
  logic valid_q;
  wire is_due = !pace_q[1] || (pace_q[0] ? dice_q[31:28] == '0 : !dice_q[31]);
  assign outs = valid_q ? state_q[31-:W] : dice_q[31-:W];
  assign outs_valid = valid_q;
  always_ff @(posedge clk)
    if (rst) begin
      {state_q, dice_q, pace_q, valid_q} <= {STATE, DICE, 3'b0};
    end else begin
      if (!valid_q || outs_ready) valid_q <= is_due;
      if (valid_q && outs_ready) state_q <= state_q * FACTOR + STEP;
      if (dice_q[27:22] == '0) pace_q <= dice_q[21:20];
      dice_q <= dice_q * SCRAMBLE + 1;
    end
endmodule
