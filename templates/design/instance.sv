{%- macro port(c) %}{{ c.port }}{% if let Some(number) = c.number %}_{{ number }}{% endif %}{% endmacro -%}
{{ "\n" }}
{%- if !comment.is_empty() %}
  // {{ comment }}
{%- endif %}
  {{ module[0] }}{{ module[1] }}
  {%- for (param, value) in params %}{% if loop.first %} #({% else %}, {% endif %}.{{ param }}({{ value }}){% if loop.last %}){% endif %}{% endfor %} {{ name }} (
  {%- if is_clocked %}
    .clk(clk), .rst(rst){% if !connections.is_empty() %},{% endif %}
  {%- endif %}
  {%- for c in connections %}
  {%- if c.pins.len() == 3 %}
    .{{ port(c) }}({{ c.wire }}), .{{ port(c) }}_valid({{ c.wire }}_valid), .{{ port(c) }}_ready({{ c.wire }}_ready)
  {%- else if c.pins.len() == 2 %}
    .{{ port(c) }}_valid({{ c.wire }}_valid), .{{ port(c) }}_ready({{ c.wire }}_ready)
  {%- else %}
  {%- for pin in c.pins %}
    .{{ port(c) }}{{ pin.suffix }}({{ c.wire }}{{ pin.suffix }}){% if !loop.last %},{% endif %}
  {%- endfor %}
  {%- endif %}{% if !loop.last %},{% endif %}
  {%- endfor %}
  );
