// One unit, with the protocol checker on each of its channels.
module {{ name }} (
  input  logic clk,
  input  logic rst
  {%- for wire in wires %},
  {% if wire.is_driven %}input {% else %}output{% endif %} logic [{{ wire.width - 1 }}:0] {{ wire.name }}
  {%- endfor %}
);
  {{- instance }}
  {%- for (port, ty) in ports if ty.is_handshake() %}
  handloom__protocol #(.W({{ ty.width().max(1) }})) {{ port }}_checker (
    .clk(clk), .rst(rst), .data({% if ty.width() > 0 %}{{ port }}{% else %}1'b0{% endif %}),
    .valid({{ port }}_valid), .ready({{ port }}_ready), .withdrawn({{ port }}_withdrawn), .changed({{ port }}_changed)
  );
  {%- endfor %}
endmodule
