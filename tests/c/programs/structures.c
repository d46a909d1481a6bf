// Structures, unions and bit fields: as locals, in arrays, in tables, passed and returned.
#include <stdint.h>

struct span { const int *first; int length; };
struct mixed { char tag; int64_t total; short parts[3]; };
struct packed { unsigned low : 3; int middle : 9; unsigned high : 12; };
static const struct { uint8_t shift; int32_t bias; } steps[3] = {{1, -5}, {4, 70000}, {0}};

static int sum(struct span span) {
  int total = 0;
  while (span.length--)
    total += *span.first++;
  return total;
}

static struct mixed grown(struct mixed m, int by) {
  m.total += by;
  m.parts[by & 1] = by;
  return m;
}

int structures(const int in[6], int out[4], int n) {
  struct mixed kept[3] = {{'a', 1, {2, 3, 4}}};
  for (int i = 1; i < 3; i++)
    kept[i] = grown(kept[i - 1], (in[i] << steps[i - 1].shift) + steps[i].bias);
  struct packed bits = {n, -n, n * 100};
  union { float number; uint32_t word; uint8_t bytes[4]; } pun = {.number = n};
  out[0] = kept[n % 3].total + kept[2].parts[1] + kept[1].tag;
  out[1] = bits.low + bits.middle + bits.high;
  out[2] = pun.word ^ pun.bytes[3];
  return sum((struct span){in + 1, n % 5});
}

int main(void) {
  int in[6] = {1, 20, 301, -4, 5, 6}, out[4] = {0};
  structures(in, out, 13);
  structures(in, out, 2);
}
