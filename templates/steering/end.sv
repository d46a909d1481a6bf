// Wires each operand to a result of the function.
{{ m.header }}
  {%- for width in widths %}
  {%- if *width > 0 %}
  assign outs_{{ loop.index0 }} = ins_{{ loop.index0 }};
  {%- endif %}
  assign outs_{{ loop.index0 }}_valid = ins_{{ loop.index0 }}_valid;
  assign ins_{{ loop.index0 }}_ready = outs_{{ loop.index0 }}_ready;
  {%- endfor %}
endmodule
