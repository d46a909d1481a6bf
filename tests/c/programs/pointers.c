// Pointers that walk, swap and may be null, and operations on runs of bytes.
#include <string.h>

static void twice(short **cursor) { *(*cursor)++ *= 2; }

long pointers(short a[20], short b[20], unsigned char bytes[8], int rounds) {
  short *from = a, *to = b, *found = 0, *cursor = a + 3, copy[20];
  for (int round = 0; round < rounds; round++) {
    for (int i = 19; i > 0; i--)
      to[i] = from[i - 1] + i;
    short *old = from;
    from = to, to = old;
  }
  twice(&cursor);
  twice(&cursor);
  for (short *p = a + 19; p > a; p--)
    if (*p % 7 == 0)
      found = p;
  memcpy(copy, b, sizeof copy);
  memmove(b + 2, b, 18 * sizeof *b);
  memset(a + 1, 0x81, rounds * sizeof *a);
  unsigned word;
  memcpy(&word, bytes + rounds, sizeof word);
  word *= 3;
  memcpy(bytes, &word, sizeof word);
  return (found ? found - a : -1) + copy[rounds];
}

int main(void) {
  short a[20], b[20];
  unsigned char bytes[8] = "\1\2\3\377abc";
  for (int i = 0; i < 20; i++)
    a[i] = i * i, b[i] = -i;
  pointers(a, b, bytes, 3);
  pointers(a, b, bytes, 0);
}
