// Counts samples by their top four bits, and returns the fullest bin.
// Which counts collide is known only at run time, so the circuit must keep them in order.
#include <stdint.h>
#include <stdlib.h>

enum { SAMPLES = 200, BINS = 16 };

int histogram(const uint8_t samples[SAMPLES], uint16_t bins[BINS]) {
  for (int i = 0; i < SAMPLES; i++)
    bins[samples[i] >> 4]++;
  int fullest = 0, most = 0;
  for (int b = 0; b < BINS; b++)
    if (bins[b] > most) {
      most = bins[b];
      fullest = b;
    }
  return fullest;
}

int main(void) {
  uint8_t samples[SAMPLES];
  uint16_t bins[BINS] = {0};
  for (int batch = 0; batch < 2; batch++) {
    for (int i = 0; i < SAMPLES; i++)
      samples[i] = rand() % 128 + rand() % 128;
    histogram(samples, bins);
  }
}
