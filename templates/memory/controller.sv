{%- import "handshake.sv" as hs -%}
// Memory controller: one read and one write a cycle, each from its lowest port that can go, in no other order.
// A word is offered the cycle after its address is taken, and held until it is taken.
{{ m.header }}
  {%- if counts.is_empty() %}
  wire settled = 1'b1;
  {%- else %}
  // Stores announced less stores made. Its top two bits show when it must not grow, or shrink, any more.
  logic [BALANCE_W-1:0] balance_q;
  wire may_count = balance_q[BALANCE_W-1-:2] != 2'b01;
  wire may_store = balance_q[BALANCE_W-1-:2] != 2'b10;
  wire settled = balance_q == '0{% for count in counts %} && !{{ count }}_valid{% endfor %};
  {%- for count in counts %}
  assign {{ count }}_ready = may_count;
  wire [BALANCE_W-1:0] {{ count }}_taken = {{ count }}_valid && may_count ? BALANCE_W'({{ count }}) : '0;
  {%- endfor %}
  always_ff @(posedge clk)
    if (rst) balance_q <= '0;
    else balance_q <= balance_q{% for count in counts %} + {{ count }}_taken{% endfor %} - BALANCE_W'(memref_storeEn);
  {%- endif %}

  logic running_q, ended_q;
  assign memStart_ready = !running_q;
  assign ctrlEnd_ready = !ended_q;
  assign memEnd_valid = running_q && ended_q && settled;
  always_ff @(posedge clk)
    if (rst || memEnd_valid && memEnd_ready) {running_q, ended_q} <= '0;
    else {running_q, ended_q} <= {running_q || memStart_valid, ended_q || ctrlEnd_valid};
{% if reads.is_empty() %}
  assign memref_loadEn = 1'b0;
  assign memref_loadAddr = '0;
  wire unused_word = ^memref_loadData;
  {%- else %}
  // A port may read only if its last word is gone by the next cycle.
  {%- for read in reads %}
  wire {{ read }}_valid = ldAddr_{{ loop.index0 }}_valid && ldData_{{ loop.index0 }}_ready;
  {%- endfor %}
  {{- hs::lowest_first(reads, "memref_loadEn") }}
  assign memref_loadAddr =
    {%- for read in reads %}
    {% if !loop.last %}{{ read }}_valid ? {% endif %}MEM_ADDR_W'(ldAddr_{{ loop.index0 }}){% if loop.last %};{% else %} :{% endif %}
    {%- endfor %}
  {%- for read in reads %}
  {%- let port = loop.index0 %}

  logic {{ read }}_fresh_q, {{ read }}_held_q;
  logic [DATA_W-1:0] {{ read }}_word_q;
  assign ldAddr_{{ port }}_ready = {{ read }}_first && ldData_{{ port }}_ready;
  assign ldData_{{ port }}_valid = {{ read }}_fresh_q || {{ read }}_held_q;
  assign ldData_{{ port }} = {{ read }}_held_q ? {{ read }}_word_q : memref_loadData;
  always_ff @(posedge clk) begin
    {{ read }}_fresh_q <= !rst && {{ read }}_first && {{ read }}_valid;
    {{ read }}_held_q <= !rst && ldData_{{ port }}_valid && !ldData_{{ port }}_ready;
    if ({{ read }}_fresh_q) {{ read }}_word_q <= memref_loadData;
  end
  {%- endfor %}
  {%- endif %}
{% if writes.is_empty() %}
  assign memref_storeEn = 1'b0;
  assign memref_storeAddr = '0;
  assign memref_storeData = '0;
  {%- if !counts.is_empty() %}
  wire unused_limit = may_store;
  {%- endif %}
  {%- else %}
  {%- for write in writes %}
  wire {{ write }}_valid = stAddr_{{ loop.index0 }}_valid && stData_{{ loop.index0 }}_valid{% if !counts.is_empty() %} && may_store{% endif %};
  {%- endfor %}
  {{- hs::lowest_first(writes, "memref_storeEn") }}
  {%- for write in writes %}
  assign stAddr_{{ loop.index0 }}_ready = {{ write }}_first && {{ write }}_valid;
  assign stData_{{ loop.index0 }}_ready = stAddr_{{ loop.index0 }}_ready;
  {%- endfor %}
  assign {memref_storeAddr, memref_storeData} =
    {%- for write in writes %}
    {% if !loop.last %}{{ write }}_valid ? {% endif %}{MEM_ADDR_W'(stAddr_{{ loop.index0 }}), stData_{{ loop.index0 }}}{% if loop.last %};{% else %} :{% endif %}
    {%- endfor %}
  {%- endif %}

  // Addresses and counts may be wider than is needed.
  wire unused_high_bits = ^{1'b0
    {%- for count in counts %}, {{ count }}{% endfor %}
    {%- for read in reads %}, ldAddr_{{ loop.index0 }}{% endfor %}
    {%- for write in writes %}, stAddr_{{ loop.index0 }}{% endfor %}};
endmodule
