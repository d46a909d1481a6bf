{%- let _ = m -%}
{{ "  " }}// The borrow of a subtraction is one carry chain. After `<`, synthesis adds a level of gates.
  wire [W:0] left = { {%- if signed %}{{ left }}[W-1]{% else %}1'b0{% endif %}, {{ left }}};
  wire [W:0] right = { {%- if signed %}{{ right }}[W-1]{% else %}1'b0{% endif %}, {{ right }}};
  wire [W:0] difference = {% if or_equal %}left + ~right{% else %}left - right{% endif %};
  assign {{ result }} = difference[W];
  wire unused_bits = ^difference[W-1:0];
