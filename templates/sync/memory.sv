{%- macro any(strobe, count) %}
  {%- if count == 0 %}1'b0{% endif %}
  {%- for at in 0..count %}{% if !loop.first %} || {% endif %}{{ strobe }}_{{ at }}{% endfor %}
{%- endmacro -%}
{%- macro chosen(strobe, value, width, count) %}
  {%- if count == 0 %} '0
  {%- else if count == 1 %} {{ value }}_0
  {%- else if count == 2 %} {{ strobe }}_0 ? {{ value }}_0 : {{ value }}_1
  {%- else %}
  {%- for at in 0..count %}
    {{ "{" }}{{ width }}{{ "{" }}{{ strobe }}_{{ at }}{{ "}}" }} & {{ value }}_{{ at }}{% if !loop.last %} |{% endif %}
  {%- endfor %}
  {%- endif %}
{%- endmacro -%}
// The ports of one memory. No two reads, and no two writes, may come in one cycle. Combinational.
// The word is good only in the cycle after a read.
{{ m.header }}
  assign memref_loadEn = {{ any("read", reads) }};
  assign memref_loadAddr ={{ chosen("read", "readAddr", "MEM_ADDR_W", reads) }};
  assign word = memref_loadData;
  assign memref_storeEn = {{ any("write", writes) }};
  assign memref_storeAddr ={{ chosen("write", "writeAddr", "MEM_ADDR_W", writes) }};
  assign memref_storeData ={{ chosen("write", "writeData", "MEM_DATA_W", writes) }};
endmodule
