{%- let delay = m.part(parts::DELAY) -%}
{{ "  " }}// Long division of the magnitudes, one bit a step. The registers are spread evenly over the W steps
  // and the two for the signs. In `work` the quotient shifts in as the dividend shifts out.
  localparam int STEPS = W + 2;
  {%- if signed %}
  wire [W-1:0] dividend = {{ wires.a }}[W-1] ? -{{ wires.a }} : {{ wires.a }};
  wire [W-1:0] divisor = {{ wires.b }}[W-1] ? -{{ wires.b }} : {{ wires.b }};
  wire negative = {{ wires.a }}[W-1]{% if wants_quotient %} != {{ wires.b }}[W-1]{% endif %};
  {%- else %}
  wire [W-1:0] dividend = {{ wires.a }};
  wire [W-1:0] divisor = {{ wires.b }};
  {%- endif %}

  for (genvar i = 0; i <= W; i++) begin : g_step
    // After i steps the remainder has at most i bits.
    localparam int KEPT = i == 0 ? 1 : i < REST_W ? i : REST_W;
    localparam int N = (i + 1) * LATENCY / STEPS - i * LATENCY / STEPS;
    logic [KEPT-1:0] rest_d, rest;
    logic [W-1:0] work_d, work, by;
    if (i == 0) begin : g_start
      assign {rest_d, work_d} = {1'b0, dividend};
    end else begin : g_subtract
      localparam int TRIED = i <= REST_W ? i : REST_W + 1;
      wire [TRIED-1:0] tried = TRIED'({g_step[i-1].rest, g_step[i-1].work[W-1]});
      wire [TRIED:0] less = {1'b0, tried} - {1'b0, g_step[i-1].by[TRIED-1:0]};
      wire fits = !less[TRIED] && g_step[i-1].by >> TRIED == '0;
      assign rest_d = KEPT'(fits ? less[TRIED-1:0] : tried);
      assign work_d = g_step[i-1].work << 1 | W'(fits);
    end
    {{ delay }} #(.W(KEPT + W), .N(N)) u_state (.clk(clk), .advance(advance), .d({rest_d, work_d}), .q({rest, work}));
    {%- if wires.b_is_constant %}
    assign by = divisor;
    {%- else %}
    logic [W-1:0] by_d;
    if (i == 0) begin : g_divisor
      assign by_d = divisor;
    end else begin : g_carried
      assign by_d = g_step[i-1].by;
    end
    {{ delay }} #(.W(W), .N(N)) u_by (.clk(clk), .advance(advance), .d(by_d), .q(by));
    {%- endif %}
  end

  localparam int SO_FAR = (W + 1) * LATENCY / STEPS;
  wire [W-1:0] magnitude = {% if wants_quotient %}g_step[W].work{% else %}W'(g_step[W].rest){% endif %};
  wire unused_state = ^{g_step[0].rest, g_step[W].rest, g_step[W].work, g_step[W].by};
  {%- if signed %}
  logic negate;
  {{ delay }} #(.W(1), .N(SO_FAR)) u_sign (.clk(clk), .advance(advance), .d(negative), .q(negate));
  wire [W-1:0] answer = (magnitude ^ {W{negate}}) + W'(negate);
  {%- endif %}
  {{ delay }} #(.W(W), .N(LATENCY - SO_FAR)) u_answer (
    .clk(clk), .advance(advance), .d({% if signed %}answer{% else %}magnitude{% endif %}), .q({{ wires.y }})
  );
