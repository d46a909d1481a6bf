// Starts a call once every argument is offered and no result of the last call still waits.
{{ m.header }}
  logic running_q;
  wire offered = {% for wire in 0..arguments %}{% if !loop.first %} && {% endif %}ins_{{ wire }}{% endfor %};
  wire waiting = {% for wire in 0..results %}{% if !loop.first %} || {% endif %}ins_{{ arguments + wire }}{% endfor %};
  assign go = offered && !waiting && !running_q;
  always_ff @(posedge clk)
    if (rst) running_q <= 1'b0;
    else running_q <= (running_q || go) && !done;
  assign busy_valid = running_q;
  wire unused_ready = busy_ready;
endmodule
