// A wire.
{{ m.header }}
  {%- if m.has_data %}
  assign outs = ins;
  {%- endif %}
  assign outs_valid = ins_valid;
  assign ins_ready = outs_ready;
endmodule
