// Counts the zeros above the highest one. Zero itself gives all ones. Combinational; W >= 2.
module {{ m.name }} #(
  parameter int W = 2
) (
  input  logic [W-1:0]         value,
  output logic [$clog2(W)-1:0] count
);
  localparam int LEVELS = $clog2(W);

  // A tree, written a word at a time so that it simulates quickly. Before each level, bit i of
  // `any` and `digit` describes the 2^level bits from i down: whether they hold a one, and one
  // digit of their count. Only the top bit is read, so synthesis keeps only the tree beneath it.
  // A function's names seem, to Verilator 5.006, to hide the design's top ports.
  // verilator lint_off VARHIDDEN
  function automatic logic [LEVELS-1:0] tree(input logic [W-1:0] bits);
    logic [W-1:0] any, digit;
    for (int place = 0; place < LEVELS; place++) begin
      any = bits;
      digit = '0;
      for (int level = 0; level < LEVELS; level++) begin
        if (level == place) digit = ~any;
        if (level > place) digit = any & digit | ~any & ~(~digit << (1 << level));
        any = any | any << (1 << level);
      end
      tree[place] = digit[W-1];
    end
  endfunction
  // verilator lint_on VARHIDDEN

  assign count = tree(value);
endmodule
