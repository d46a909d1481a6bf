# Places and routes {{ top }}: vivado -mode batch -source vivado.tcl [-tclargs PART]
# Then: handloom annotate {{ top }}.mlir timing.rpt -o annotated.mlir
cd [file dirname [file normalize [info script]]]
set part [expr {$argc > 0 ? [lindex $argv 0] : "xc7k160tfbg484-2"}]
{%- for file in files %}
read_verilog -sv rtl/{{ file }}
{%- endfor %}
read_xdc -mode out_of_context clock.xdc
# With the hierarchy kept, each cell's name says which op it is in.
synth_design -top {{ top }} -part $part -mode out_of_context -flatten_hierarchy none
opt_design
place_design
route_design
report_utilization -hierarchical -file area.rpt
report_timing -delay_type max -max_paths 2000 -nworst 1 -file timing.rpt
