

  // Registers are random until the first reset, and the harness's first edge comes before that.
  bit has_clocked, was_reset;
  longint cycle;
  wire is_running = was_reset && !rst;
  always @(posedge clk) begin
    has_clocked <= 1'b1;
    was_reset <= was_reset || has_clocked && rst;
    cycle <= is_running ? cycle + 1 : 0;
  end
{%- for watch in watches %}
  {%- let n = watch.channel %}

  logic withdrawn{{ n }}, changed{{ n }};
  bit reported{{ n }};
  handloom__protocol #(.W({{ watch.width.max(1) }})) checker{{ n }} (
    .clk(clk), .rst(!is_running), .data({% if watch.width > 0 %}dut.{{ watch.path }}{% else %}1'b0{% endif %}),
    .valid(dut.{{ watch.path }}_valid), .ready(dut.{{ watch.path }}_ready), .withdrawn(withdrawn{{ n }}), .changed(changed{{ n }})
  );
  wire broken{{ n }} = changed{{ n }}{% if watch.holds_valid %} || withdrawn{{ n }}{% endif %};
  always @(posedge clk)
    if (broken{{ n }} && !reported{{ n }}) begin
      reported{{ n }} <= 1'b1;
      $display("{{ MARK }}%0d {{ n }} %0d", cycle, changed{{ n }});
    end
{%- endfor %}
