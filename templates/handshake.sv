{#- The pieces that units are made of. A channel `x` is the wires `x`, `x_valid` and `x_ready`. -#}

{#- One slot from `from` to `to`, holding `width` bits if that is not empty.
    `bypass`: a token passes straight through while the slot is empty.
    `cuts_ready`: a full slot takes nothing, even in the cycle that it drains.
    `token`: if not empty, what the slot holds after reset. -#}
{%- macro slot(from, to, width, bypass, cuts_ready, token) %}
  logic {{ to }}_full_q;
  assign {{ from }}_ready = !{{ to }}_full_q{% if !cuts_ready %} || {{ to }}_ready{% endif %};
  assign {{ to }}_valid = {{ to }}_full_q{% if bypass %} || {{ from }}_valid{% endif %};
  always_ff @(posedge clk)
    if (rst) {{ to }}_full_q <= 1'b{% if token.is_empty() %}0{% else %}1{% endif %};
    else if ({{ to }}_full_q) {{ to }}_full_q <= !{{ to }}_ready{% if !cuts_ready %} || {{ from }}_valid{% endif %};
    else {{ to }}_full_q <= {{ from }}_valid{% if bypass %} && !{{ to }}_ready{% endif %};
  {%- if !width.is_empty() %}

  logic [{{ width }}-1:0] {{ to }}_q;
  assign {{ to }} = {% if bypass %}!{{ to }}_full_q ? {{ from }} : {% endif %}{{ to }}_q;
  always_ff @(posedge clk)
    {% if !token.is_empty() %}if (rst) {{ to }}_q <= {{ token }};
    else {% endif %}if ({{ from }}_ready) {{ to }}_q <= {{ from }};
  {%- endif %}
{%- endmacro %}

{#- The valid and ready of an eager fork. -#}
{%- macro eager(from, outputs) %}
  // Which outputs have taken their copy of the token on offer.
  logic [{{ outputs.len() - 1 }}:0] done_q, can_take;
  {%- for output in outputs %}
  assign {{ output }}_valid = {{ from }}_valid && !done_q[{{ loop.index0 }}];
  assign can_take[{{ loop.index0 }}] = {{ output }}_ready;
  {%- endfor %}
  assign {{ from }}_ready = &(done_q | can_take);
  always_ff @(posedge clk)
    if (rst || {{ from }}_valid && {{ from }}_ready) done_q <= '0;
    else if ({{ from }}_valid) done_q <= done_q | can_take;
{%- endmacro %}

{#- For each channel `x`, `x_first`: no earlier one is valid. `any` is whether any is. -#}
{%- macro lowest_first(inputs, any) %}
  {%- for input in inputs %}
  wire {{ input }}_first = {% if loop.first %}1'b1{% else %}{{ inputs[loop.index0 - 1] }}_first && !{{ inputs[loop.index0 - 1] }}_valid{% endif %};
  {%- if loop.last %}
  assign {{ any }} = !{{ input }}_first || {{ input }}_valid;
  {%- endif %}
  {%- endfor %}
{%- endmacro %}

{#- For each channel `x`, `x_others`: all the other channels have `signal` high. -#}
{%- macro all_others(channels, signal) %}
  {%- if channels.len() <= 8 %}
  {%- for channel in channels %}
  wire {{ channel }}_others = &{1'b1{% for other in channels %}{% if other != channel %}, {{ other }}_{{ signal }}{% endif %}{% endfor %}};
  {%- endfor %}
  {%- else %}
  {%- for channel in channels %}
  wire {{ channel }}_below = {% if loop.first %}1'b1{% else %}{{ channels[loop.index0 - 1] }}_below && {{ channels[loop.index0 - 1] }}_{{ signal }}{% endif %};
  {%- endfor %}
  {%- for channel in channels.iter().rev() %}
  wire {{ channel }}_above = {% if loop.first %}1'b1{% else %}{{ channels[channels.len() - loop.index0] }}_above && {{ channels[channels.len() - loop.index0] }}_{{ signal }}{% endif %};
  wire {{ channel }}_others = {{ channel }}_below && {{ channel }}_above;
  {%- endfor %}
  {%- endif %}
{%- endmacro %}

{#- `LATENCY` stages of valid bits that move or stall together, on `advance`. `entering` is the first stage's input. -#}
{%- macro stages(entering, to) %}
  logic [LATENCY-1:0] valid_q;
  wire advance = !{{ to }}_valid || {{ to }}_ready;
  assign {{ to }}_valid = valid_q[LATENCY-1];
  always_ff @(posedge clk)
    if (rst) valid_q <= '0;
    else if (advance) valid_q <= valid_q << 1 | LATENCY'({{ entering }});
{%- endmacro %}
