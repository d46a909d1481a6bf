// One load of a load-store queue: its tags, addresses and results, each in order of arrival.
// The oldest load is issued by `read` or by `bypass`, and its result is on offer in the next cycle.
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
  output logic [DATA-1:0] data,
  output logic            data_valid,
  input  logic            data_ready,
  // The oldest load that is not yet issued.
  output logic            is_pending,
  output logic [TAG-1:0]  next_tag,
  output logic            has_addr,
  output logic [ADDR-1:0] next_addr,
  // Its word comes from memory in the cycle after `read`, or together with `bypass`.
  input  logic            read,
  input  logic [DATA-1:0] read_word,
  input  logic            bypass,
  input  logic [DATA-1:0] bypass_word
);
  localparam logic [INDEX:0] LAP = {1'b1, {INDEX{1'b0}}};

  logic [TAG-1:0]  tags_q  [2**INDEX];
  logic [ADDR-1:0] addrs_q [2**INDEX];
  logic [DATA-1:0] words_q [2**INDEX];
  // How many loads have passed each step.
  logic [INDEX:0]  allocated_q, addressed_q, issued_q, returned_q, delivered_q;
  logic            bypassed_q;
  logic [DATA-1:0] bypass_word_q;
  logic [DATA-1:0] word;

  assign has_room   = allocated_q != (delivered_q ^ LAP);
  assign addr_ready = addressed_q != (issued_q ^ LAP);
  assign is_pending = allocated_q != issued_q;
  assign next_tag   = tags_q[issued_q[INDEX-1:0]];
  assign has_addr   = addressed_q != issued_q;
  assign next_addr  = addrs_q[issued_q[INDEX-1:0]];
  assign word       = bypassed_q ? bypass_word_q : read_word;
  assign data       = delivered_q == returned_q ? word : words_q[delivered_q[INDEX-1:0]];
  assign data_valid = delivered_q != issued_q;

  // A free entry may hold anything, so tags and addresses do not wait for a valid.
  always_ff @(posedge clk) begin
    if (has_room) tags_q[allocated_q[INDEX-1:0]] <= new_tag;
    if (addr_ready) addrs_q[addressed_q[INDEX-1:0]] <= addr;
    if (returned_q[0] != issued_q[0]) words_q[returned_q[INDEX-1:0]] <= word;
    bypassed_q    <= bypass;
    bypass_word_q <= bypass_word;
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      {allocated_q, addressed_q, issued_q, returned_q, delivered_q} <= '0;
    end else begin
      if (allocate) allocated_q <= allocated_q + 1'b1;
      if (addr_valid && addr_ready) addressed_q <= addressed_q + 1'b1;
      if (read || bypass) issued_q <= issued_q + 1'b1;
      returned_q <= issued_q;
      if (data_valid && data_ready) delivered_q <= delivered_q + 1'b1;
    end
  end
endmodule
