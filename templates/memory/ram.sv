// A memory with one read and one write port. A read takes one cycle, and gives the old word if it meets a write.
// Its contents are set at power-up, and reset leaves them alone.
{{ m.header }}
  logic [MEM_DATA_W-1:0] words[2**MEM_ADDR_W];
  initial begin
    for (int i = 0; i < 2 ** MEM_ADDR_W; i++) words[i] = FILL;
    {%- for (address, word) in listed %}
    words[{{ address }}] = {{ word }};
    {%- endfor %}
  end
  always @(posedge clk) begin
    if (memref_loadEn) memref_loadData <= words[memref_loadAddr];
    if (memref_storeEn && !rst) words[memref_storeAddr] <= memref_storeData;
  end
endmodule
