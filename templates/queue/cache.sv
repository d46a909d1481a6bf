// Words that a load-store queue wrote lately, direct-mapped, so that a load can leave the read port to another.
// A write is seen from the next cycle on.
module {{ m.name }} #(
  parameter int ADDR = 1,
  parameter int DATA = 1,
  parameter int LINE = 1
) (
  input  logic            clk,
  input  logic            clear,
  input  logic            write,
  input  logic [ADDR-1:0] write_addr,
  input  logic [DATA-1:0] write_word,
  input  logic [ADDR-1:0] addr,
  output logic            hit,
  output logic [DATA-1:0] word
);
  logic [ADDR-1:0]    addrs_q [2**LINE];
  logic [DATA-1:0]    words_q [2**LINE];
  logic [2**LINE-1:0] written_q;

  assign hit  = written_q[addr[LINE-1:0]] && addrs_q[addr[LINE-1:0]] >> LINE == addr >> LINE;
  assign word = words_q[addr[LINE-1:0]];

  always_ff @(posedge clk) begin
    if (write) begin
      addrs_q[write_addr[LINE-1:0]] <= write_addr;
      words_q[write_addr[LINE-1:0]] <= write_word;
      written_q <= written_q | (2**LINE)'(1) << write_addr[LINE-1:0];
    end
    if (clear) written_q <= '0;
  end
endmodule
