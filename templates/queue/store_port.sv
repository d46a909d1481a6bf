// One store of a load-store queue: its tags, addresses and words, each in order of arrival.
// A store is announced once it has a tag and an address, and committed later. Every output comes from registers.
module {{ m.name }} #(
  parameter int ADDR = 1,
  parameter int DATA = 1,
  parameter int TAG = 2,
  parameter int INDEX = 1
) (
  input  logic            clk,
  input  logic            rst,
  // Allocation. A tag counts the stores that come earlier in the program.
  output logic            has_room,
  input  logic            allocate,
  input  logic [TAG-1:0]  new_tag,
  // The circuit.
  input  logic [ADDR-1:0] addr,
  input  logic            addr_valid,
  output logic            addr_ready,
  input  logic [DATA-1:0] data,
  input  logic            data_valid,
  output logic            data_ready,
  // The window.
  input  logic [TAG-1:0]  announced,
  output logic            is_next,
  output logic [ADDR-1:0] next_addr,
  input  logic            announce,
  output logic            has_word,
  output logic [DATA-1:0] word,
  input  logic            commit
);
  localparam logic [INDEX:0] LAP = {1'b1, {INDEX{1'b0}}};

  logic [TAG-1:0]  tags_q  [2**INDEX];
  logic [ADDR-1:0] addrs_q [2**INDEX];
  logic [DATA-1:0] words_q [2**INDEX];
  // How many stores have passed each step.
  logic [INDEX:0]  allocated_q, addressed_q, filled_q, announced_q, committed_q;

  assign has_room   = allocated_q != (announced_q ^ LAP);
  assign addr_ready = addressed_q != (announced_q ^ LAP);
  assign data_ready = filled_q != (committed_q ^ LAP);
  assign is_next    = allocated_q != announced_q && addressed_q != announced_q
                   && tags_q[announced_q[INDEX-1:0]] == announced;
  assign next_addr  = addrs_q[announced_q[INDEX-1:0]];
  assign has_word   = filled_q != committed_q;
  assign word       = words_q[committed_q[INDEX-1:0]];

  // A free entry may hold anything, so no write waits for a valid.
  always_ff @(posedge clk) begin
    if (has_room) tags_q[allocated_q[INDEX-1:0]] <= new_tag;
    if (addr_ready) addrs_q[addressed_q[INDEX-1:0]] <= addr;
    if (data_ready) words_q[filled_q[INDEX-1:0]] <= data;
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      {allocated_q, addressed_q, filled_q, announced_q, committed_q} <= '0;
    end else begin
      if (allocate) allocated_q <= allocated_q + 1'b1;
      if (addr_valid && addr_ready) addressed_q <= addressed_q + 1'b1;
      if (data_valid && data_ready) filled_q <= filled_q + 1'b1;
      if (announce) announced_q <= announced_q + 1'b1;
      if (commit) committed_q <= committed_q + 1'b1;
    end
  end
endmodule
