// The distance from a point to the nearest of some others, in floating point, with a structure and a helper.
#include <math.h>

enum { POINTS = 24 };

struct point {
  float x, y;
};

static float squared_distance(struct point a, struct point b) {
  float across = a.x - b.x, down = a.y - b.y;
  return across * across + down * down;
}

float nearest(const float points[POINTS][2], float x, float y) {
  struct point from = {x, y};
  float least = INFINITY;
  for (int p = 0; p < POINTS; p++)
    least = fminf(least, squared_distance(from, (struct point){points[p][0], points[p][1]}));
  return sqrtf(least);
}

int main(void) {
  float points[POINTS][2];
  for (int p = 0; p < POINTS; p++) {
    points[p][0] = p * cosf(p);
    points[p][1] = p * sinf(p);
  }
  nearest(points, 3.5f, -2);
}
