// Every kind of control flow, and pragmas.
#include <assert.h>

inline int odd(int x) { return x & 1; }

int control(int a[12], int start, int end) {
  int total = 0, i = start;
  assert(start >= 0 && start < 12);
  if (odd(start))
    goto middle;
  while (i < 11) {
    switch (a[i] % 5) {
    case -2:
    case 0:
      total += 3;
    case 1:
      total *= 2;
      break;
    case 2:
      i++;
      continue;
    default:
      if (a[i] > end)
        return -total;
    }
  middle:
    total += a[i++] > 0 && ++a[0] > 3;
  }
#pragma DYN speculate variable=total max_predictions=3 style=standard
#pragma unroll 3
  for (int j = 0; j < end % 12; j++)
    a[j] += total;
#pragma clang loop unroll(full)
  for (int j = 0; j < 4; j++) {
#pragma unroll 2
    for (int k = j; k < 10; k++) {
      if (a[k] == 9)
        break;
      total -= a[k] * j;
    }
  }
  return total;
}

int main(void) {
  int a[12] = {0, 1, 2, 3, -7, 5, 6, 9, -8, 14, 10, 11};
  for (int start = 0; start < 4; start++)
    control(a, start, 10 * start + 7);
}
