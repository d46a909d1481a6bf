// The buffer is a queue of at most CAPACITY tokens, whose oldest is offered within LATENCY cycles.
// `queue_q` has the oldest token at its low end, and zeros beyond the newest. A preloaded token is zero.
logic [7:0] count_q, waited_q;
logic [(CAPACITY+1)*W-1:0] queue_q;
wire [(CAPACITY+1)*W-1:0] entering = in_moves ? in_data : '0;
wire [(CAPACITY+1)*W-1:0] queue = queue_q | entering << count_q * W;
wire [7:0] count = count_q + in_moves;
always_ff @(posedge clk) begin
  count_q <= rst ? PRELOADED : count - out_moves;
  queue_q <= rst ? '0 : out_moves ? queue >> W : queue;
  waited_q <= rst || out_valid || count == 0 ? '0 : waited_q + 1'b1;
end
always_comb
  if (!rst) begin
    assert (count_q <= CAPACITY && queue_q >> count_q * W == '0);
    assert (!out_valid || count > 0 && out_data == queue[W-1:0]);
    assert (count == 0 || out_valid || waited_q < LATENCY);
    assert (count_q > 0 || in_ready);
  end
