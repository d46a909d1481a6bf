create_clock -name clk -period {{ "{:.3}"|format(period) }} [get_ports clk]
# Paths from and to the ports count, as if a register stood at each.
set_input_delay -clock clk 0 [get_ports -filter {DIRECTION == IN && NAME != clk}]
set_output_delay -clock clk 0 [all_outputs]
