// Forces are summed into one member of a record, and other members are read.
// RUN: %port %s %t --trust sampled | FileCheck %s
// CHECK:      app.c:22 in 'main'
// CHECK-NEXT: app.c:24 in 'main'{{.*}} atomic updates
// CHECK-NEXT: Left alone:
// CHECK-NEXT: app.c:31 carries a dependence
// CHECK:      Verified: the same output

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct particle {
  double x[3], f[3];
};

int main(int argc, char **argv) {
  int n = argc > 1 ? 23 : 40;
  struct particle *p = calloc(n, sizeof *p);
  for (int i = 0; i < n; i++)
    p[i].x[0] = i, p[i].x[1] = i % 7, p[i].f[1] = 9;
  for (int i = 0; i < n; i++) // port
    memset(p[i].f, 0, sizeof p[i].f);
  for (int i = 0; i < n - 1; i++) // port
    for (int j = i + 1; j < n; j++)
      for (int k = 0; k < 3; k++) {
        double d = p[j].x[k] - p[i].x[k];
        p[i].f[k] += d;
        p[j].f[k] -= d;
      }
  for (int i = 0; i < n - 1; i++) // port
    for (int j = i + 1; j < n; j++)
      p[j].f[0] += p[i].f[0] > 0;
  for (int i = 0; i < n; i++)
    printf("%g %g %g\n", p[i].x[1], p[i].f[0], p[i].f[1]);
}
