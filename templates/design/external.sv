{{ "\n" }}
{%- if !comment.is_empty() %}
  // {{ comment }}
{%- endif %}
  {{ module }}
  {%- for (param, value) in params %}{% if loop.first %} #({% else %}, {% endif %}.{{ param }}({{ value }}){% if loop.last %}){% endif %}{% endfor %} {{ name }} (
  {%- for (port, wires) in ports %}
    .{{ port }}({% if wires.len() > 1 %}{ {{- wires|join(", ") -}} }{% else %}{{ wires[0] }}{% endif %}){% if !loop.last %},{% endif %}
  {%- endfor %}
  );
