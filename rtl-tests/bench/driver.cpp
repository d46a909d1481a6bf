// driver SEED DRIVEN_WORDS SENSED_WORDS: for each `drive` on standard input, one cycle, and `sense` on standard output.
#include <cstdio>
#include <cstdlib>

#include "model.h"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const size_t driven = std::atoi(argv[2]), sensed = std::atoi(argv[3]);
  model::start(std::atoi(argv[1]), "");
  while (std::fread(model::drive, sizeof(uint32_t), driven, stdin) == driven && model::tick()) {
    std::fwrite(model::sense, sizeof(uint32_t), sensed, stdout);
    std::fflush(stdout);
  }
  model::finish();
}
