{{ "\n" }}
{%- if !comment.is_empty() %}
  // {{ comment }}
{%- endif %}
  {{ module[0] }}{{ module[1] }}
  {%- for (param, value) in params %}{% if loop.first %} #({% else %}, {% endif %}.{{ param }}({{ value }}){% if loop.last %}){% endif %}{% endfor %} {{ name }} (
  {%- if is_clocked %}
    .clk(clk), .rst(rst){% if !connections.is_empty() %},{% endif %}
  {%- endif %}
  {%- for connection in connections %}
    {% for pin in connection.pins -%}
    .{{ connection.port }}{% if let Some(number) = connection.number %}_{{ number }}{% endif %}{{ pin.suffix }}({{ connection.wire }}{{ pin.suffix }})
    {%- if !loop.last %}, {% endif %}
    {%- endfor %}{% if !loop.last %},{% endif %}
  {%- endfor %}
  );
