{%- import "handshake.sv" as hs -%}
// The address on its way to the memory and the word on its way back. Each has a skid slot: latency 0, cuts ready.
{{ m.header }}
  {{- hs::slot("addrIn", "addrOut", "ADDR_W", true, true, "") }}
{{ hs::slot("dataFromMem", "dataOut", "DATA_W", true, true, "") }}
endmodule
