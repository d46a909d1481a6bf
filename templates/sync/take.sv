// Shows the token on offer, and takes it at the strobe. Combinational.
{{ m.header }}
  assign offered = ins_valid;
  assign ins_ready = strobe;
  {%- if m.has_data %}
  assign data_0 = ins;
  {%- endif %}
endmodule
