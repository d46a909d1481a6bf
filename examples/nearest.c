// The distance from a point to the nearest of some others, in floating point, with a structure and a helper.
#include <math.h>

enum { POINTS = 24 };

struct point {
  double x, y;
};

static double squared_distance(struct point a, struct point b) {
  double across = a.x - b.x, down = a.y - b.y;
  return across * across + down * down;
}

double nearest(const double points[POINTS][2], double x, double y) {
  struct point from = {x, y};
  double least = INFINITY;
  for (int p = 0; p < POINTS; p++)
    least = fmin(least, squared_distance(from, (struct point){points[p][0], points[p][1]}));
  return sqrt(least);
}

int main(void) {
  double points[POINTS][2];
  for (int p = 0; p < POINTS; p++) {
    points[p][0] = p * cos(p);
    points[p][1] = p * sin(p);
  }
  nearest(points, 3.5, -2);
}
