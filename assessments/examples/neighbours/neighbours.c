/* Counts the triples of particles in which the first lies midway between the other two. */
#include <stdio.h>
#include <stdlib.h>

enum { PARTICLES = 1900 };
static double x[PARTICLES], y[PARTICLES], z[PARTICLES];

static long count_triples(double reach) {
  long triples = 0;
#pragma omp parallel for reduction(+ : triples) schedule(static)
  for (int i = 0; i < PARTICLES; i++) {
    for (int j = 0; j < i; j++) {
      double mx = (x[i] + x[j]) / 2, my = (y[i] + y[j]) / 2, mz = (z[i] + z[j]) / 2;
      for (int k = 0; k < j; k++) {
        double dx = x[k] - mx, dy = y[k] - my, dz = z[k] - mz;
        triples += dx * dx + dy * dy + dz * dz < reach * reach;
      }
    }
  }
  return triples;
}

int main(void) {
  for (int i = 0; i < PARTICLES; i++) {
    x[i] = drand48();
    y[i] = drand48();
    z[i] = drand48();
  }
  printf("%ld triples\n", count_triples(0.05));
}
