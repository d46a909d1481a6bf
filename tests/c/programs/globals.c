// State that lasts from call to call, tables, and globals that `main` shares.
#include "dynamatic/Integration.h"

static const char digits[] = "0123456789abcdef";
static int recent[40] = {7, 8};
int gain, log_of_calls[4];
int squares[4] = {0, 1, 4, 9};

int globals(void) {
  static unsigned calls;
  const int order[4] = {2, 0, 3, 1};
  recent[calls * 13 % 40] += gain;
  log_of_calls[order[calls & 3]] = digits[recent[0] & 15] + squares[calls & 3];
  return recent[calls++ * 13 % 39];
}

int main(void) {
  for (gain = 1; gain < 6; gain++)
    CALL_KERNEL(globals);
  return log_of_calls[0] + squares[1] + gain;
}
