module {{ name }}
{%- if !params.is_empty() %} #(
  {%- for (param, value) in params %}
  {% match value %}
    {%- when Param::Int(_) %}parameter int
    {%- when Param::Bits(_, _) %}parameter
  {%- endmatch %} {{ param }} = {{ value }}{% if !loop.last %},{% endif %}
  {%- endfor %}
)
{%- endif %} (
  {%- let column = self.range_column() %}
  {%- for port in ports %}
  {% if port.is_input %}input {% else %}output{% endif %} logic {{ port.range }}{{ " ".repeat(column - port.range.len()) }}{{ port.name }}
  {%- if !loop.last %},{% endif %}
  {%- endfor %}
);
