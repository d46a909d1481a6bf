{{ "  " }}{{ m.part(part.clone()) }} #({{ params }}, .LATENCY(LATENCY)) u_core (
    .clk, .advance, .a({{ wires.a }}){% if is_binary %}, .b({{ wires.b }}){% endif %}, .result({{ wires.y }})
  );
