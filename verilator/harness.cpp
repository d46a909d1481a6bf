// The test bench of `handloom sim`: harness JOB REPORT WAVEFORM. It keeps the rules in src/sim/bench.rs.
//
// Both files are 32-bit words, and a longer number has its low word first.
//   Job:    stalls?, seed, max cycles (2), patience (2), first metered cycle (2), channels, ports;
//           for each port: argument?, memory length, width, first driven word, first sensed word;
//           calls; for each call, the words of each argument.
//   Report: for each finished call: 0, then the words of each memory and result;
//           the ending, cycles (2); after a deadlock, each channel's state and whether each result came.
// From the first metered cycle on, every cycle's `state` goes to the pipe that is given as standard error.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "model.h"

namespace {

using Words = std::vector<uint32_t>;
using model::drive;
using model::sense;

enum Tag : uint32_t { kCall, kFinished, kTimeout, kDeadlock };
// Word 0 of `drive` holds these flags, and word 0 of `sense` whether a token moves.
enum Control : uint32_t { kReset = 1, kSnapshot = 2 };
constexpr int kResetEdges = 2;

FILE* job;
FILE* report;
FILE* rows;
bool stalls;
uint32_t seed;
std::mt19937 noise;

[[noreturn]] void fail(const char* cause) {
  std::fprintf(stderr, "error: %s\n", cause);
  std::exit(1);
}

Words read_words(size_t count) {
  Words words(count);
  if (std::fread(words.data(), sizeof(uint32_t), count, job) != count) fail("the job is cut short");
  return words;
}

uint32_t read_word() { return read_words(1)[0]; }

uint64_t read_long() {
  Words halves = read_words(2);
  return uint64_t{halves[1]} << 32 | halves[0];
}

void write_words(const Words& words) { std::fwrite(words.data(), sizeof(uint32_t), words.size(), report); }

// The same choice as the interpreter's, so that both count the same cycles under stalls.
bool acts(uint64_t cycle, uint64_t port) {
  uint64_t mixed = (cycle << 32 ^ port << 20 ^ seed) * 0x9e3779b97f4a7c15;
  return !stalls || ((mixed ^ mixed >> 32) * 0xd6e8feb86659fd93 >> 32) % 3 == 0;
}

// A port of the top function. Its pins are in the order of src/verilog/pins.rs.
struct Port {
  bool is_argument;
  uint32_t length, limbs, driven, sensed;
  Words words;
  bool offered = false, taken = false;

  explicit Port(const Words& line)
      : is_argument(line[0]), length(line[1]), limbs((line[2] + 31) / 32), driven(line[3]), sensed(line[4]) {}

  bool is_memory() const { return length > 0; }

  void begin() {
    words = is_argument ? read_words(size_t{limbs} * std::max(length, 1u)) : Words(limbs);
    offered = false;
    taken = is_memory();
  }

  // Whether the bench has something yet to do here.
  bool holds_back() const { return !taken && (is_argument ? !offered : sense[sensed + limbs]); }

  void drive_noise() {
    for (uint32_t limb = 0; limb < limbs; limb++) drive[driven + limb] = noise();
  }

  void clock_argument(bool may_act) {
    taken |= offered && sense[sensed];
    offered |= may_act;
    drive[driven + limbs] = offered && !taken;
    if (offered && !taken) {
      std::copy(words.begin(), words.end(), drive + driven);
    } else if (stalls) {
      drive_noise();
    }
  }

  void clock_result(bool may_act) {
    if (drive[driven] && sense[sensed + limbs]) {
      std::copy_n(sense + sensed, limbs, words.begin());
      taken = true;
    }
    drive[driven] = !taken && may_act;
  }

  void clock_memory() {
    if (!stalls) store();
    if (sense[sensed]) {
      size_t address = sense[sensed + 1];
      for (uint32_t limb = 0; limb < limbs; limb++) drive[driven + limb] = address < length ? words[address * limbs + limb] : 0;
    } else if (stalls) {
      drive_noise();
    }
    if (stalls) store();
  }

  void store() {
    size_t address = sense[sensed + 3];
    if (sense[sensed + 2] && address < length) std::copy_n(sense + sensed + 4, limbs, &words[address * limbs]);
  }
};

void tick() {
  if (!model::tick()) fail("the RTL called $finish");
}

// Holds reset for two edges, with every valid and ready low.
void reset(const std::vector<Port>& ports) {
  for (const Port& port : ports) {
    if (!port.is_memory()) drive[port.driven + (port.is_argument ? port.limbs : 0)] = 0;
  }
  for (int edge = 0; edge <= kResetEdges; edge++) {
    drive[0] = edge < kResetEdges ? kReset : 0;
    tick();
  }
}

void write_ending(Tag tag, uint64_t cycles) { write_words({tag, uint32_t(cycles), uint32_t(cycles >> 32)}); }

void write_deadlock(const std::vector<Port>& ports, uint32_t channels) {
  drive[0] = kSnapshot;
  tick();
  for (uint32_t channel = 0; channel < channels; channel++) write_words({model::state[channel / 16] >> channel % 16 * 2 & 3});
  for (const Port& port : ports) {
    if (!port.is_argument) write_words({port.taken});
  }
}

void run() {
  const uint64_t max_cycles = read_long(), patience = read_long(), first_row = read_long();
  const uint32_t channels = read_word();
  std::vector<Port> ports;
  for (uint32_t count = read_word(); count > 0; count--) ports.emplace_back(read_words(5));
  uint32_t calls_left = read_word();
  if (calls_left == 0) return write_ending(kFinished, 0);
  for (Port& port : ports) port.begin();
  reset(ports);

  uint64_t last_move = 0, quiet = 0;
  for (uint64_t cycle = 0; cycle <= max_cycles; cycle++) {
    if (sense[0]) last_move = cycle;
    bool is_live = sense[0] || std::any_of(ports.begin(), ports.end(), [](const Port& port) { return port.holds_back(); });
    quiet = is_live ? 0 : quiet + 1;
    if (quiet > patience) {
      write_ending(kDeadlock, last_move);
      return write_deadlock(ports, channels);
    }
    bool is_over = true;
    for (size_t number = 0; number < ports.size(); number++) {
      Port& port = ports[number];
      if (port.is_memory()) {
        port.clock_memory();
      } else if (port.is_argument) {
        port.clock_argument(acts(cycle, number));
      } else {
        port.clock_result(acts(cycle, number));
      }
      is_over &= port.taken || (port.is_argument && calls_left == 1);
    }
    if (cycle == first_row) drive[0] |= kSnapshot;
    tick();
    if (cycle >= first_row) std::fwrite(model::state, sizeof(uint32_t), (channels + 15) / 16, rows);
    if (!is_over) continue;
    write_words({kCall});
    for (const Port& port : ports) {
      if (port.is_memory() || !port.is_argument) write_words(port.words);
    }
    if (--calls_left == 0) return write_ending(kFinished, cycle);
    for (Port& port : ports) port.begin();
  }
  write_ending(kTimeout, max_cycles);
}

}  // namespace

int main(int argc, char** argv) {
  // Messages, ours and the RTL's, all go to standard output from here on.
  rows = fdopen(dup(STDERR_FILENO), "wb");
  dup2(STDOUT_FILENO, STDERR_FILENO);
  static char buffer[1 << 16];
  std::setvbuf(rows, buffer, _IOFBF, sizeof buffer);
  if (argc != 4) fail("usage: harness JOB REPORT WAVEFORM");
  job = std::fopen(argv[1], "rb");
  report = std::fopen(argv[2], "wb");
  if (!job || !report) fail("cannot open the job or the report");
  stalls = read_word();
  seed = read_word();
  noise.seed(seed);
  model::start(seed, argv[3]);
  run();
  model::finish();
  if (std::fclose(report) != 0 || std::fclose(rows) != 0) fail("cannot write the report");
}
