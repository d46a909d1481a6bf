// Code that clang makes intrinsics of.
#include <stdint.h>
#include <stdlib.h>

void idioms(const uint32_t in[6], int32_t out[6][12]) {
  for (int i = 0; i < 6; i++) {
    uint32_t x = in[i], y = in[5 - i], wrapped;
    int32_t a = x, b = y, *o = out[i];
    o[0] = x << (y & 31) | x >> (-y & 31);
    o[1] = __builtin_rotateright32(x, y) ^ __builtin_bswap32(x);
    o[2] = __builtin_popcount(x) + 64 * __builtin_clz(x | 1) + 4096 * __builtin_ctz(x | 1u << 31);
    o[3] = a < b ? a : b;
    o[4] = x > y ? x : y;
    o[5] = abs(a >> 1);
    o[6] = x + y < x ? UINT32_MAX : x + y;
    o[7] = x > y ? x - y : 0;
    o[8] = __builtin_mul_overflow(x, y, &wrapped) + 2 * __builtin_add_overflow(a, b, &o[9]) + wrapped;
    o[10] = (a > b) - (a < b);
    o[11] = __builtin_expect(a % 7 < 0, 0) ? __builtin_bitreverse32(x) : a / -3;
  }
}

int main(void) {
  uint32_t in[6] = {0, 0x7fffffff, 0x80000000, 0xfedcba98, 12345, 32};
  int32_t out[6][12] = {0};
  idioms(in, out);
}
