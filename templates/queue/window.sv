// The window of a load-store queue: the stores whose addresses are known and that are not yet written, in program
// order. Store number n lies in slot n modulo 2**SLOT. Every output comes from registers.
module {{ m.name }} #(
  parameter int ADDR = 1,
  parameter int TAG = 3,
  parameter int SLOT = 1,
  parameter int PORTS = 1
) (
  input  logic                    clk,
  input  logic                    rst,
  // The next store enters. Ports are one-hot, and zero for none.
  output logic                    has_room,
  input  logic [PORTS-1:0]        announce,
  input  logic [ADDR-1:0]         new_addr,
  // The oldest store leaves.
  output logic [PORTS-1:0]        oldest_port,
  output logic [ADDR-1:0]         oldest_addr,
  input  logic                    commit,
  // How many stores have entered and left, and the address in each slot.
  output logic [TAG-1:0]          announced,
  output logic [TAG-1:0]          committed,
  output logic [2**SLOT*ADDR-1:0] addrs
);
  logic [TAG-1:0]          announced_q, committed_q;
  logic [2**SLOT*ADDR-1:0] addrs_q;
  // Reading the oldest address from a copy in RAM is cheaper than a multiplexer.
  logic [PORTS+ADDR-1:0]   stores_q [2**SLOT];
  logic [PORTS-1:0]        port;

  assign {announced, committed, addrs} = {announced_q, committed_q, addrs_q};
  assign has_room = announced_q[SLOT:0] != {!committed_q[SLOT], committed_q[SLOT-1:0]};
  assign {port, oldest_addr} = stores_q[committed_q[SLOT-1:0]];
  assign oldest_port = announced_q[SLOT:0] == committed_q[SLOT:0] ? '0 : port;

  // A free slot may hold anything, so no write waits for `announce`.
  always_ff @(posedge clk) if (has_room) stores_q[announced_q[SLOT-1:0]] <= {announce, new_addr};
  for (genvar slot = 0; slot < 2**SLOT; slot++) begin : g_slot
    always_ff @(posedge clk) if (has_room && announced_q[SLOT-1:0] == SLOT'(slot)) addrs_q[slot*ADDR+:ADDR] <= new_addr;
  end

  always_ff @(posedge clk)
    if (rst) begin
      {announced_q, committed_q} <= '0;
    end else begin
      if (announce != '0) announced_q <= announced_q + 1'b1;
      if (commit) committed_q <= committed_q + 1'b1;
    end
endmodule
