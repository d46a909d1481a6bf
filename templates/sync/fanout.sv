// One wire to several readers.
{{ m.header }}
  {%- for output in outputs %}
  assign {{ output }} = ins;
  {%- endfor %}
endmodule
