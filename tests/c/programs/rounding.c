// Rounding to whole numbers, at ties and at the edges of each format.
#include <math.h>

enum { N = 40 };

void rounding(const float f[N], const double d[N], float narrow[N][5], double wide[N][5], long whole[N][2]) {
  for (int i = 0; i < N; i++) {
    float x = f[i], floats[5] = {floorf(x), ceilf(x), truncf(x), roundf(x), rintf(x)};
    double y = d[i], doubles[5] = {floor(y), ceil(y), trunc(y), round(y), nearbyint(y)};
    for (int way = 0; way < 5; way++)
      narrow[i][way] = floats[way], wide[i][way] = doubles[way];
    if (fabs(y) < 1e18)
      whole[i][0] = lroundf(x), whole[i][1] = lrint(y);
  }
}

int main(void) {
  static const double cases[N / 2] = {
      0,    1e-42,     0.25,      0.49999997, 0.5,          0.75,       1,    1.5,      2.5, 3.5,
      3.25, 8388607.5, 8388606.5, 8388609,    0x1p52 - 0.5, 0x1p52 + 1, 1e30, INFINITY, NAN, 1.9999999};
  float f[N], narrow[N][5] = {0};
  double d[N], wide[N][5] = {0};
  long whole[N][2] = {0};
  for (int i = 0; i < N; i++)
    f[i] = d[i] = i % 2 ? -cases[i / 2] : cases[i / 2];
  rounding(f, d, narrow, wide, whole);
}
