// Joins the condition with the data, and sends the token one way. Latency 0, no storage, cuts nothing.
{{ m.header }}
  assign trueOut_valid = condition_valid && data_valid && condition;
  assign falseOut_valid = condition_valid && data_valid && !condition;
  assign data_ready = trueOut_valid && trueOut_ready || falseOut_valid && falseOut_ready;
  assign condition_ready = data_ready;
  {%- if m.has_data %}
  assign trueOut = data;
  assign falseOut = data;
  {%- endif %}
endmodule
