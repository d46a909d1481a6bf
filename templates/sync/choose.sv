// One of two values. Combinational.
{{ m.header }}
  assign result = condition ? trueValue : falseValue;
endmodule
