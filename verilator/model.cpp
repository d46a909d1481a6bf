// model.h for one Verilated bench.
#include "model.h"

#include "Vbench.h"
#ifdef HANDLOOM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace model {

uint32_t* drive;
const uint32_t* sense;
const uint32_t* state;

namespace {

constexpr int kRandomReset = 2;
constexpr int kHalfPeriodPs = 2000;

VerilatedContext* context;
Vbench* bench;
#ifdef HANDLOOM_TRACE
VerilatedVcdC* waves;
#endif

void set_clock(bool level) {
  bench->clk = level;
  bench->eval();
#ifdef HANDLOOM_TRACE
  waves->dump(context->time());
#endif
  context->timeInc(kHalfPeriodPs);
}

}  // namespace

void start(uint32_t seed, [[maybe_unused]] const char* waveform) {
  context = new VerilatedContext;
  context->threads(1);
  context->randReset(kRandomReset);
  // A seed of 0 would ask Verilator for a different one on each run.
  context->randSeed(seed % 0x7fffffff + 1);
  context->traceEverOn(true);
  bench = new Vbench(context);
  drive = bench->drive.data();
  sense = bench->sense.data();
  state = bench->state.data();
#ifdef HANDLOOM_TRACE
  waves = new VerilatedVcdC;
  bench->trace(waves, 99);
  waves->open(waveform);
#endif
  set_clock(false);
}

bool tick() {
  set_clock(true);
  set_clock(false);
  return !context->gotFinish();
}

void finish() {
  bench->final();
#ifdef HANDLOOM_TRACE
  waves->close();
#endif
}

}  // namespace model
