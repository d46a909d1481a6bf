// A five-tap filter over a stream that comes in blocks. Its history stays inside the circuit from call to call.
#include <math.h>
#include <stdint.h>

enum { BLOCK = 32, TAPS = 5 };

static const int16_t weights[TAPS] = {1, 4, 6, 4, 1};

void smooth(const int16_t in[BLOCK], int16_t out[BLOCK]) {
  static int16_t history[TAPS];
  for (int n = 0; n < BLOCK; n++) {
#pragma unroll
    for (int tap = TAPS - 1; tap > 0; tap--)
      history[tap] = history[tap - 1];
    history[0] = in[n];
    int32_t sum = 0;
#pragma unroll
    for (int tap = 0; tap < TAPS; tap++)
      sum += weights[tap] * history[tap];
    out[n] = sum >> 4;
  }
}

int main(void) {
  int16_t in[BLOCK], out[BLOCK] = {0};
  for (int block = 0; block < 3; block++) {
    for (int n = 0; n < BLOCK; n++)
      in[n] = 20000 * sin(0.3 * (block * BLOCK + n));
    smooth(in, out);
  }
}
