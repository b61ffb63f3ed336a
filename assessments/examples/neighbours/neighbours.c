/* Counts the pairs of particles that lie close together. */
#include <stdio.h>
#include <stdlib.h>

enum { PARTICLES = 50000 };
static double x[PARTICLES], y[PARTICLES], z[PARTICLES];

static long count_pairs(double reach) {
  long pairs = 0;
#pragma omp parallel for reduction(+ : pairs) schedule(static)
  for (int i = 0; i < PARTICLES; i++) {
    for (int j = 0; j < i; j++) {
      double dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j];
      pairs += dx * dx + dy * dy + dz * dz < reach * reach;
    }
  }
  return pairs;
}

int main(void) {
  for (int i = 0; i < PARTICLES; i++) {
    x[i] = drand48();
    y[i] = drand48();
    z[i] = drand48();
  }
  printf("%ld pairs\n", count_pairs(0.05));
}
