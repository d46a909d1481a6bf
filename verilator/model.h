// What a driver sees of a Verilated bench, so that the driver is compiled once for all designs.
//
// The bench's ports are `clk`, `drive`, `sense` and `state`; the last three are over 64 bits wide.
// The bench registers `drive` at the rising edge, so nothing in the design follows it within a cycle.
#pragma once

#include <cstdint>

namespace model {

// Builds the model with random registers. If it was built for tracing, the waveform goes to `waveform`.
void start(uint32_t seed, const char* waveform);

// One rising and one falling edge. Returns false once the RTL has called $finish.
bool tick();

void finish();

// The words of the bench's three vectors.
extern uint32_t* drive;
extern const uint32_t* sense;
extern const uint32_t* state;

}  // namespace model
