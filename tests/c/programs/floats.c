// Rounding, NaNs and the library's functions. A fused multiply-add would change the first result.
#include <math.h>

double floats(const float in[7], float out[7][5], int classes[7], double scale) {
  double total = 0.1;
  for (int i = 0; i < 7; i++) {
    float x = in[i], y = in[(i + 1) % 7];
    out[i][0] = x * x - 1.0002441f;
    out[i][1] = fminf(x, y);
    out[i][2] = fmax(x, y);
    out[i][3] = sqrtf(fabsf(x)) / 3;
    out[i][4] = isnan(x) ? -INFINITY : copysignf(0.1f, -x);
    classes[i] = !!isinf(x) + 2 * !!isfinite(x) + 4 * !!isnormal(x) + 8 * (x < y) + 16 * (x != y);
    if (fabsf(x) < 1e6f)
      total += sqrt(scale) * x + (int)x + (unsigned)fabsf(x);
  }
  return total;
}

int main(void) {
  float in[7] = {1.0001221f, NAN, -0.0f, -77.75f, INFINITY, 1e-40f, 3e38f}, out[7][5] = {0};
  int classes[7] = {0};
  floats(in, out, classes, 2);
}
