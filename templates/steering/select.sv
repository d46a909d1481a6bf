// Fires once the condition and the chosen value are valid. If the other value has not come, it is dropped
// when it does, and nothing is offered until then. Latency 0, no data storage, cuts nothing.
{{ m.header }}
  logic owes_true_q, owes_false_q;
  wire fires = result_valid && result_ready;
  assign result = condition ? trueValue : falseValue;
  assign result_valid = condition_valid && !owes_true_q && !owes_false_q
    && (condition ? trueValue_valid : falseValue_valid);
  assign condition_ready = fires;
  assign trueValue_ready = fires || owes_true_q;
  assign falseValue_ready = fires || owes_false_q;
  always_ff @(posedge clk) begin
    owes_true_q <= !rst && trueValue_ready && !trueValue_valid;
    owes_false_q <= !rst && falseValue_ready && !falseValue_valid;
  end
endmodule
