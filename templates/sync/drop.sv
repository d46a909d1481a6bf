// The end of a wire that nothing reads.
{{ m.header }}
  wire unused_ins = ^ins;
endmodule
