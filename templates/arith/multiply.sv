{%- let delay = m.part(parts::DELAY) -%}
{%- macro operand(name, wire, is_constant) %}
  {%- if is_constant %}
  assign {{ name }} = {{ wire }};
  {%- else %}
  {{ delay }} #(.W(W), .N(BEFORE)) u_{{ name }} (.clk(clk), .advance(advance), .d({{ wire }}), .q({{ name }}));
  {%- endif %}
{%- endmacro -%}
{{ "  " }}// Registers go first after the partial products, then before them, then after their sum.
  localparam int BETWEEN = LATENCY > 0 ? 1 : 0;
  localparam int BEFORE = LATENCY > 1 ? 1 : 0;
  logic [W-1:0] a, b, product;
  {{- operand("a", wires.a, wires.a_is_constant) }}
  {{- operand("b", wires.b, wires.b_is_constant) }}

  if (W <= 18) begin : g_whole
    wire [W-1:0] whole = a * b;
    {{ delay }} #(.W(W), .N(BETWEEN)) u_whole (.clk(clk), .advance(advance), .d(whole), .q(product));
  end else begin : g_halves
    // A DSP block multiplies 17 unsigned bits on every device.
    localparam int LOW = W > 34 ? (W + 1) / 2 : 17;
    localparam int HIGH = W - LOW;
    wire [W-1:0] low = W'(a[LOW-1:0]) * W'(b[LOW-1:0]);
    wire [HIGH-1:0] left = a[W-1:LOW] * b[HIGH-1:0];
    wire [HIGH-1:0] right = a[HIGH-1:0] * b[W-1:LOW];
    logic [W-1:0] low_q;
    logic [HIGH-1:0] left_q, right_q;
    {{ delay }} #(.W(W + 2 * HIGH), .N(BETWEEN)) u_partial (
      .clk(clk), .advance(advance), .d({low, left, right}), .q({low_q, left_q, right_q})
    );
    assign product = {low_q[W-1:LOW] + left_q + right_q, low_q[LOW-1:0]};
  end
  {{ delay }} #(.W(W), .N(LATENCY - BETWEEN - BEFORE)) u_product (
    .clk(clk), .advance(advance), .d(product), .q({{ wires.y }})
  );
