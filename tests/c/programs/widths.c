// Every way in which the calling convention carries an integer.
#include <stdbool.h>

typedef unsigned _BitInt(5) u5;
typedef _BitInt(40) row[2];
typedef row grid[2];
typedef enum { LOW = -1, HIGH = 9 } level;

_BitInt(100) widths(u5 small[3], grid middle, bool flags[static 2], __int128 wide[2], level levels[2], bool b, u5 q,
                    _BitInt(40) z, __int128 w, _BitInt(100) h, signed char c, unsigned long long u) {
  for (int i = 0; i < 2; i++) {
    small[i] += q;
    middle[i][!i] = middle[i][i] * z;
    flags[i] ^= b;
    wide[i] = (wide[i] << 70) + w;
    levels[i] = levels[i] < 0 ? HIGH : LOW;
  }
  return h - z + c % 5 + (u >> 63);
}

int main(void) {
  u5 small[3] = {30, 1, 2};
  grid middle = {{-3, 4}, {5, 1LL << 30}};
  bool flags[2] = {true, false};
  __int128 wide[2] = {-7, 9};
  level levels[2] = {LOW, HIGH};
  widths(small, middle, flags, wide, levels, true, 17, -9, (__int128)3 << 90, -((_BitInt(100))5 << 80), -128, -1);
}
