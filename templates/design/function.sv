// The function {{ name }}, written by Handloom. Each instance is the op of that name.
// A token moves at a rising edge where valid and ready are both high. Reset is synchronous and active high.
// Ports and instances have their users' names, which may be C++ words or the names of wires inside units.
// verilator lint_off SYMRSVDWORD
// verilator lint_off VARHIDDEN
{{ header }}
  wire unused__clock = clk && rst;
