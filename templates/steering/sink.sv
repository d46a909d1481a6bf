// Takes and drops every token.
{{ m.header }}
  assign ins_ready = 1'b1;
  wire unused_token = {% if m.has_data %}^{ins, ins_valid}{% else %}ins_valid{% endif %};
endmodule
