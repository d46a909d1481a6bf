{%- if ty.is_handshake() %}
  {%- if ty.width() > 0 %}
  logic [{{ ty.width() - 1 }}:0] {{ name }};
  {%- endif %}
  logic {{ name }}_valid, {{ name }}_ready;
{%- else if ty == Type::BIT %}
  logic {{ name }};
{%- else %}
  {%- for pin in Pin::of(*ty) %}
  logic {{ pin.range(*ty) }} {{ name }}{{ pin.suffix }};
  {%- endfor %}
{%- endif -%}
