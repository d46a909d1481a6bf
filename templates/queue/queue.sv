{#- The one of `stem0_field`, `stem1_field`, ... that a one-hot vector selects. -#}
{%- macro one_of(select, count, stem, field, width) -%}
  {%- if count == 0 %} '0
  {%- else if count == 1 %} {{ stem }}0_{{ field }}
  {%- else %}
  {%- for port in 0..count %}
    ({{ select }}[{{ port }}] ? {{ stem }}{{ port }}_{{ field }} : {{ width }}'(0)){% if !loop.last %} |{% endif %}
  {%- endfor %}
  {%- endif %}
{%- endmacro -%}

{#- `above[i]`: some bit of `vector` below `i` is set. -#}
{%- macro above_lowest(above, vector, count) %}
  {%- for bit in 0..count %}
  assign {{ above }}[{{ bit }}] = {% if loop.first %}1'b0{% else %}{{ vector }}[{{ bit - 1 }}:0] != '0{% endif %};
  {%- endfor %}
{%- endmacro -%}

{%- let loads = q.loads.len() -%}
{%- let stores = q.stores.len() -%}
// Load-store queue: accesses take effect as if made one by one, in the order in which their groups were accepted.
// A load's word is offered two cycles after its address at best. Every ready and valid comes from registers.
{%- if !q.is_master %}
// The controller must take a store's address and word together, and answer a load in the next cycle.
{%- endif %}
{{ m.header }}
  localparam int GROUPS = {{ q.groups.len() }}, LOADS = {{ loads.max(1) }}, STORES = {{ stores.max(1) }};
  // The bits of a store's number, and of a slot in the window.
  localparam int TAG = {{ q.tag_width() }}, SLOT = {{ q.window.ilog2() }};

  // Allocation: one group a cycle, lowest first. The others are held, and no more are accepted until they are in.
  logic [GROUPS-1:0] offered, held_q, behind, has_room;
  logic [TAG-1:0] allocated_q;
  wire [GROUPS-1:0] asking = held_q == '0 ? offered : held_q;
  wire [GROUPS-1:0] allocate = asking & ~behind & has_room;
  {{- above_lowest("behind", "asking", q.groups.len()) }}
  {%- if loads > 0 %}
  logic [LOADS-1:0] load_has_room;
  {%- endif %}
  {%- if stores > 0 %}
  logic [STORES-1:0] store_has_room;
  {%- endif %}
  {%- for group in q.groups %}
  assign offered[{{ loop.index0 }}] = ctrl_{{ loop.index0 }}_valid;
  assign ctrl_{{ loop.index0 }}_ready = held_q == '0;
  assign has_room[{{ loop.index0 }}] =
    {%- if !group.loads.is_empty() %} &load_has_room[{{ group.loads.end - 1 }}:{{ group.loads.start }}]{% endif %}
    {%- if !group.loads.is_empty() && !group.stores.is_empty() %} &&{% endif %}
    {%- if !group.stores.is_empty() %} &store_has_room[{{ group.stores.end - 1 }}:{{ group.stores.start }}]{% endif %};
  {%- endfor %}
  wire [TAG-1:0] new_stores =
    {%- for group in q.groups %}
    (allocate[{{ loop.index0 }}] ? TAG'({{ group.stores.len() }}) : TAG'(0)){% if loop.last %};{% else %} |{% endif %}
    {%- endfor %}
  always_ff @(posedge clk)
    if (rst) {held_q, allocated_q} <= '0;
    else {held_q, allocated_q} <= {asking & ~allocate, allocated_q + new_stores};

  // Stores enter the window in order, and leave it for the memory in order.
  logic [STORES-1:0] is_next, has_word, oldest_port;
  logic [TAG-1:0] announced, committed;
  logic [MEM_ADDR_W-1:0] write_addr;
  logic [2**SLOT*MEM_ADDR_W-1:0] window_addrs;
  logic window_has_room, commit;
  wire [STORES-1:0] announce = window_has_room ? is_next : '0;
  {%- for store in q.stores %}
  {%- let n = loop.index0 %}

  logic [MEM_ADDR_W-1:0] store{{ n }}_addr;
  logic [DATA_W-1:0] store{{ n }}_word;
  {{ m.part(self::STORE_PORT) }} #(.ADDR(MEM_ADDR_W), .DATA(DATA_W), .TAG(TAG), .INDEX({{ store.capacity.ilog2() }})) store{{ n }} (
    .clk(clk), .rst(rst),
    .has_room(store_has_room[{{ n }}]), .allocate(allocate[{{ store.group }}]), .new_tag(allocated_q + TAG'({{ store.stores_before }})),
    .addr(MEM_ADDR_W'(stAddr_{{ n }})), .addr_valid(stAddr_{{ n }}_valid), .addr_ready(stAddr_{{ n }}_ready),
    .data(stData_{{ n }}), .data_valid(stData_{{ n }}_valid), .data_ready(stData_{{ n }}_ready),
    .announced(announced), .is_next(is_next[{{ n }}]), .next_addr(store{{ n }}_addr), .announce(announce[{{ n }}]),
    .has_word(has_word[{{ n }}]), .word(store{{ n }}_word), .commit(commit && oldest_port[{{ n }}])
  );
  {%- else %}
  assign {is_next, has_word} = '0;
  {%- endfor %}

  wire [MEM_ADDR_W-1:0] next_addr ={{ one_of("is_next", stores, "store", "addr", "MEM_ADDR_W") }};
  wire [DATA_W-1:0] write_word ={{ one_of("oldest_port", stores, "store", "word", "DATA_W") }};
  {{ m.part(self::WINDOW) }} #(.ADDR(MEM_ADDR_W), .TAG(TAG), .SLOT(SLOT), .PORTS(STORES)) window (
    .clk(clk), .rst(rst),
    .has_room(window_has_room), .announce(announce), .new_addr(next_addr),
    .oldest_port(oldest_port), .oldest_addr(write_addr), .commit(commit),
    .announced(announced), .committed(committed), .addrs(window_addrs)
  );

  // The oldest store waits for its word, and for every load before it.
  logic [LOADS-1:0] is_pending, is_first;
  wire write_valid = (oldest_port & has_word) != '0 && (is_pending & is_first) == '0;

  // A load goes when no store stands in its way but the one being written, whose word it then takes.
  logic [LOADS-1:0] has_addr, hits_oldest, misses_others, is_cached;
  wire [LOADS-1:0] may_go = is_pending & has_addr & misses_others;
  wire [LOADS-1:0] bypass = may_go & (hits_oldest & {LOADS{commit}} | ~hits_oldest & is_cached);
  wire [LOADS-1:0] wants_read = may_go & ~hits_oldest & ~is_cached;

  // Ports take turns to read, and a read that is refused keeps its turn.
  logic [LOADS-1:0] in_turn_q, later;
  logic [DATA_W-1:0] read_word;
  logic read_ready;
  wire read_valid = wants_read != '0;
  wire [LOADS-1:0] rivals = (wants_read & in_turn_q) != '0 ? wants_read & in_turn_q : wants_read;
  wire [LOADS-1:0] reader = rivals & ~later;
  {{- above_lowest("later", "rivals", loads.max(1)) }}
  always_ff @(posedge clk)
    if (rst) in_turn_q <= '0;
    else if (read_valid) in_turn_q <= read_ready ? later : later | reader;
  {%- for load in q.loads %}
  {%- let n = loop.index0 %}

  logic [TAG-1:0] load{{ n }}_tag;
  logic [MEM_ADDR_W-1:0] load{{ n }}_addr;
  {{ m.part(self::SEARCH) }} #(.ADDR(MEM_ADDR_W), .TAG(TAG), .SLOT(SLOT)) search{{ n }} (
    .tag(load{{ n }}_tag), .addr(load{{ n }}_addr),
    .announced(announced), .committed(committed), .addrs(window_addrs), .oldest_addr(write_addr),
    .is_first(is_first[{{ n }}]), .hits_oldest(hits_oldest[{{ n }}]), .misses_others(misses_others[{{ n }}])
  );
  {%- if q.has_cache(load) %}
  logic [DATA_W-1:0] cache{{ n }}_word;
  {{ m.part(self::CACHE) }} #(.ADDR(MEM_ADDR_W), .DATA(DATA_W), .LINE(MEM_ADDR_W < {{ self::CACHE_LINES.ilog2() }} ? MEM_ADDR_W : {{ self::CACHE_LINES.ilog2() }})) cache{{ n }} (
    .clk(clk), .clear(rst || memEnd_valid),
    .write(commit), .write_addr(write_addr), .write_word(write_word),
    .addr(load{{ n }}_addr), .hit(is_cached[{{ n }}]), .word(cache{{ n }}_word)
  );
  {%- else %}
  assign is_cached[{{ n }}] = 1'b0;
  {%- endif %}
  {{ m.part(self::LOAD_PORT) }} #(.ADDR(MEM_ADDR_W), .DATA(DATA_W), .TAG(TAG), .INDEX({{ load.capacity.ilog2() }})) load{{ n }} (
    .clk(clk), .rst(rst),
    .has_room(load_has_room[{{ n }}]), .allocate(allocate[{{ load.group }}]), .new_tag(allocated_q + TAG'({{ load.stores_before }})),
    .addr(MEM_ADDR_W'(ldAddr_{{ n }})), .addr_valid(ldAddr_{{ n }}_valid), .addr_ready(ldAddr_{{ n }}_ready),
    .data(ldData_{{ n }}), .data_valid(ldData_{{ n }}_valid), .data_ready(ldData_{{ n }}_ready),
    .is_pending(is_pending[{{ n }}]), .next_tag(load{{ n }}_tag), .has_addr(has_addr[{{ n }}]), .next_addr(load{{ n }}_addr),
    .read(reader[{{ n }}] && read_ready), .read_word(read_word),
    .bypass(bypass[{{ n }}]), .bypass_word({% if q.has_cache(load) %}hits_oldest[{{ n }}] ? write_word : cache{{ n }}_word{% else %}write_word{% endif %})
  );
  {%- else %}
  assign {is_pending, is_first, has_addr, hits_oldest, misses_others, is_cached} = '0;
  wire unused_by_loads = ^{window_addrs, committed, bypass, reader, read_word};
  {%- endfor %}

  wire [MEM_ADDR_W-1:0] read_addr ={{ one_of("reader", loads, "load", "addr", "MEM_ADDR_W") }};
  {%- if q.is_master %}
  assign {memref_loadEn, memref_loadAddr} = {read_valid, read_addr};
  assign {read_ready, read_word} = {1'b1, memref_loadData};
  // Until the first edge of reset the registers may hold anything.
  assign {memref_storeEn, memref_storeAddr, memref_storeData} = {write_valid && !rst, write_addr, write_word};
  assign commit = write_valid;

  // The memory is handed back once control has ended and no access is left to make.
  logic running_q, ended_q, done_q;
  wire is_idle = asking == '0 && allocated_q == committed && is_pending == '0;
  assign {memStart_ready, ctrlEnd_ready, memEnd_valid} = {!running_q, !ended_q, done_q};
  always_ff @(posedge clk)
    if (rst || memEnd_valid && memEnd_ready) begin
      {running_q, ended_q, done_q} <= '0;
    end else begin
      if (memStart_valid) running_q <= 1'b1;
      if (ctrlEnd_valid) ended_q <= 1'b1;
      if (running_q && (ended_q || ctrlEnd_valid) && is_idle) done_q <= 1'b1;
    end
  {%- else %}
  assign {ldAddrToMC_valid, ldAddrToMC} = {read_valid, ADDR_W'(read_addr)};
  assign {read_ready, read_word, ldDataFromMC_ready} = {ldAddrToMC_ready, ldDataFromMC, 1'b1};
  // Until the first edge of reset the registers may hold anything.
  assign {stAddrToMC_valid, stAddrToMC} = {write_valid && !rst, ADDR_W'(write_addr)};
  assign {stDataToMC_valid, stDataToMC} = {write_valid && !rst, write_word};
  assign commit = write_valid && stAddrToMC_ready;
  wire unused_handshakes = ldDataFromMC_valid ^ stDataToMC_ready;
  {%- endif %}

  // Addresses may be wider than the memory's.
  wire unused_high_bits = ^{1'b0
    {%- for n in 0..loads %}, ldAddr_{{ n }}{% endfor %}
    {%- for n in 0..stores %}, stAddr_{{ n }}{% endfor %}};
endmodule
