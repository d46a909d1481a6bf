// The kernel with a two-port block RAM interface for each memory: port 0 writes, and port 1 reads.
// verilator lint_off SYMRSVDWORD
{{ header }}
{%- for (name, ty) in memories %}
  {%- for pin in Pin::of(**ty) %}
  logic {{ pin.range(**ty) }} {{ name }}{{ pin.suffix }};
  {%- endfor %}
  assign {{ name }}_ce0 = {{ name }}_storeEn;
  assign {{ name }}_we0 = {{ name }}_ce0;
  assign {{ name }}_address0 = {{ name }}_storeAddr;
  assign {{ name }}_dout0 = {{ name }}_storeData;
  assign {{ name }}_ce1 = {{ name }}_loadEn;
  assign {{ name }}_we1 = 1'b0;
  assign {{ name }}_address1 = {{ name }}_loadAddr;
  assign {{ name }}_dout1 = '0;
  assign {{ name }}_loadData = {{ name }}_din1;
  wire {{ name }}__unused = ^{{ name }}_din0;
{%- endfor %}
{{- kernel }}
endmodule
