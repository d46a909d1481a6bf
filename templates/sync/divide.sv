// Long division, one bit a cycle. The answer is good for one cycle, W + 2 after the strobe.
{{ m.header }}
  // In `work_q` the quotient shifts in as the dividend shifts out.
  logic [W-1:0] work_q, rest_q, divisor_q;
  wire [W:0] tried = {rest_q, work_q[W-1]};
  wire [W+1:0] less = {1'b0, tried} - {2'b0, divisor_q};
  wire fits = !less[W+1];
  {%- if signed %}
  logic negative_q;
  {%- endif %}
  always_ff @(posedge clk)
    if (strobe) begin
      rest_q <= '0;
      {%- if signed %}
      work_q <= (lhs ^ {W{lhs[W-1]}}) + W'(lhs[W-1]);
      divisor_q <= (rhs ^ {W{rhs[W-1]}}) + W'(rhs[W-1]);
      negative_q <= lhs[W-1]{% if !remainder %} != rhs[W-1]{% endif %};
      {%- else %}
      work_q <= lhs;
      divisor_q <= rhs;
      {%- endif %}
    end else begin
      rest_q <= fits ? less[W-1:0] : tried[W-1:0];
      work_q <= work_q << 1 | W'(fits);
    end

  wire [W-1:0] magnitude = {% if remainder %}rest_q{% else %}work_q{% endif %};
  always_ff @(posedge clk) result <= {% if signed %}(magnitude ^ {W{negative_q}}) + W'(negative_q){% else %}magnitude{% endif %};
  wire unused_bits = rst ^ less[W];
endmodule
