// Compares one load with the stores that come before it and are not yet written. Combinational.
module {{ m.name }} #(
  parameter int ADDR = 1,
  parameter int TAG = 3,
  parameter int SLOT = 1
) (
  // The load.
  input  logic [TAG-1:0]          tag,
  input  logic [ADDR-1:0]         addr,
  // The window.
  input  logic [TAG-1:0]          announced,
  input  logic [TAG-1:0]          committed,
  input  logic [2**SLOT*ADDR-1:0] addrs,
  input  logic [ADDR-1:0]         oldest_addr,
  // There is no such store; the oldest has the load's address; the others are known not to have it.
  output logic                    is_first,
  output logic                    hits_oldest,
  output logic                    misses_others
);
  localparam logic [2**SLOT-1:0] ALL = '1;

  logic [2**SLOT-1:0] same;
  for (genvar slot = 0; slot < 2**SLOT; slot++) begin : g_slot
    assign same[slot] = addrs[slot*ADDR+:ADDR] == addr;
  end

  // The slots after the oldest store and before the load, which may wrap round.
  wire [2**SLOT-1:0] between =
    (ALL << 1 << committed[SLOT-1:0]) ^ (ALL << tag[SLOT-1:0]) ^ (tag[SLOT] == committed[SLOT] ? '0 : ALL);
  // Negative while an earlier store's address is unknown.
  wire [TAG-1:0] lead = announced - tag;

  assign is_first      = tag == committed;
  assign hits_oldest   = !is_first && addr == oldest_addr;
  assign misses_others = is_first || !lead[TAG-1] && (same & between) == '0;
endmodule
