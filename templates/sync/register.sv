// Takes the value of the first strobe that is high, and otherwise holds. Reset leaves it alone.
{{ m.header }}
  always_ff @(posedge clk)
    {%- for writer in 0..writers %}
    {% if !loop.first %}else {% endif %}if (strobe_{{ writer }}) outs <= ins_{{ writer }};
    {%- endfor %}
  wire unused_reset = rst;
endmodule
