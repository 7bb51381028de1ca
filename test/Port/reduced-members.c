// Sums and extrema that are members of a struct.
// RUN: %port %s %t --mapping flat --trust sampled | FileCheck %s

#include <stdio.h>
#include <stdlib.h>

struct totals {
  double energy, virial, most;
  int n;
};

static double local(int n, const double *a) {
  struct totals sum = {1, 2, 0, n};
  for (int i = 0; i < sum.n; i++) { // port
    sum.energy += a[i];
    sum.virial -= 2 * a[i];
  }
  return sum.energy * 1000 + sum.virial;
}

static void through(int n, const int *sizes, double *a, struct totals *sum) {
  for (int i = 0; i < n; i++) { // port
    sum->energy += sizes[i];
    if (sizes[i] > sum->most)
      sum->most = sizes[i];
  }
  for (int i = 0; i < n; i++) // port
    a[i] += sum->energy + sum->most;
}

static void optional(int n, const int *sizes, struct totals *sum) {
  for (int i = 0; i < n; i++) // port
    if (sum)
      sum->energy += sizes[i];
}

static void add(struct totals *sum, double x) { sum->virial += x; }

static void hidden(int n, const int *sizes, struct totals *sum) {
  for (int i = 0; i < n; i++) { // port
    sum->virial += sizes[i];
    add(sum, 1);
  }
}

static void empty(int n, double *a, struct totals *sum) {
  for (int i = 0; i < n; i++) // port
    sum->virial += a[i];
  for (int i = 0; i < n; i++) // port
    a[i] += sum->most;
}

static void twice(int n, double *a, struct totals *one, struct totals *other) {
  for (int i = 0; i < n; i++) { // port
    one->energy += a[i];
    other->energy += 2 * a[i];
  }
  for (int i = 0; i < n; i++) { // port
    one->most += a[i];
#ifdef EXTRA
    one->most += 1;
#endif
  }
}

int main(int argc, char **argv) {
  int n = argc > 1 ? 50 : 64;
  double *a = calloc(n, sizeof *a);
  int *sizes = malloc(n * sizeof *sizes);
  struct totals *sum = calloc(1, sizeof *sum);
  for (int i = 0; i < n; i++)
    sizes[i] = i * 7 % 23;
  for (int step = 0; step < 3; step++) {
    through(n, sizes, a, sum);
    optional(n, sizes, step ? sum : NULL);
    hidden(n, sizes, sum);
  }
  twice(n, a, sum, sum);
  empty(argc > 1 ? 0 : n, a, argc > 1 ? NULL : sum);
  printf("%g %g %g %g\n", local(n, a), sum->energy, sum->virial, sum->most);
}

// CHECK:      Left alone:
// CHECK-NEXT:   app.c:32 reduces 'sum->energy' in a way that no clause can say
// CHECK:        app.c:40 reduces 'sum->virial' in a way that no clause can say
// CHECK:        app.c:47 reduces 'sum->virial' in a way that no clause can say
// CHECK:        app.c:49 follows 'sum' only under a condition
// CHECK:        app.c:54 reduces
// CHECK:        app.c:58 reduces
// CHECK:      Verified: the same output
// CHECK:      double energy_value = sum.energy;
// CHECK:      reduction(+: energy_value, virial_value)
// CHECK:      sum.energy = energy_value;
// CHECK:      reduction(max_from_start: most_value)
// CHECK:      sum->most = most_value;
