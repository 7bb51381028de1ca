// Loops with a second counter, or with a header that OpenMP does not take.
// RUN: %port %s %t --mapping flat --trust sampled | FileCheck %s
// RUN: %port %s %t --trust sampled --memory unified | FileCheck %s --check-prefix=UNIFIED
#include <stdio.h>
#include <stdlib.h>

static int fill(int rows, int columns, int k, double *a) {
  for (int i = 1; i <= rows; i++) // port
    for (int j = 0; j < columns; j++)
      a[k++] = i + 0.5 * j;
  return k;
}

static double *pack(int n, int width, const double *from, double *to) {
  for (int i = 0; i < n; i++) { // port
    *to++ = i;
    for (int v = 0; v < width; v++)
      *to++ = from[i * 3 + v];
  }
  return to;
}

static int headers(int n, unsigned m, double *a, const double *b) {
  int j = 2 * n;
  for (int i = 0; i < n; i++, j -= 2) // port
    a[i] += b[j];
  for (int i = 0, last = n * 2; i < last; i++) // port
    a[i] += 1;
  for (int i = 0, last = n; i < last; i++) // port
    a[i] += 2;
  for (unsigned i = 0; i + 1 < m; i++) // port
    a[i] += b[i + 1];
  if (n > 1)
    for (double *p = a + 1; p < a + n; p++) // port
      *p *= 2;
  else
    a[0] = -1;
  return j;
}

static int wrong(int n, double *a, const double *b) {
  int k = 0;
  for (int i = 0; i < n; i++) // port
    if (b[i] > 3)
      a[k++] += i;
  for (int i = 0; i < n; i++) // port
    for (int j = 0; j < i % 3; j++)
      a[k++] += j;
  for (int i = 0; i < n; i++) { // port
    if (i % 4 == 0)
      continue;
    a[k++] += i;
  }
  for (int i = 0; i < n; i++) { // port
    a[k++] += i;
#ifdef PADDED
    k++;
#endif
  }
  unsigned char small = 250;
  for (int i = 0; i < n; i++) // port
    a[small++ % 64] += i;
  return k;
}

static void gather(int n, const double *from, double *sums) {
  for (int i = 0; i < n; i++) // port
    for (int j = 0, at = i * n; j < n; j++, at++) {
#pragma omp atomic
      sums[j % 3] += from[at];
    }
}

static void repeat(int n, double *a) {
  int k = 0;
  for (int round = 0; round < 2; round++)
    for (int i = 0; i < n; i++) { // port
      a[k++] += i;
    }
}

static void hides(int n, int m, double *a) {
  for (int i = m, m = n - 1; i < m; i++) // port
    a[i] += 1;
  int k = 0;
  for (int i = 0; i < 3; i++) // port
    for (int i = 0; i < n; i++) {
      a[k++] += i;
    }
}

int main(int argc, char **argv) {
  int n = argc > 1 ? 9 : 12;
  double *a = calloc(n * n, sizeof *a), *b = calloc(n * n, sizeof *b);
  printf("%d\n", fill(n - 1, n, 3, b));
  printf("%d %d\n", fill(0, n, 5, b), fill(n, 0, 7, b));
  printf("%d\n", (int)(pack(n, 3, b, a) - a));
  printf("%d\n", (int)(pack(n, n - 20, b, a + 4 * n) - a));
  printf("%d\n", headers(n, n, a, b));
  printf("%d\n", headers(0, 0, a, b));
  gather(n, b, a);
  repeat(n, a);
  hides(n, 1, a);
  printf("%d\n", wrong(n, a, b));
  for (int i = 0; i < n * n; i++)
    printf("%g\n", a[i]);
}

// CHECK:      Left alone:
// CHECK-NEXT:   app.c:15 has no expression for the extent of 'to_start'
// CHECK-NEXT:   app.c:43 carries a dependence on 'k'
// CHECK-NEXT:   app.c:46 carries a dependence on 'k'
// CHECK-NEXT:   app.c:49 carries a dependence on 'k'
// CHECK-NEXT:   app.c:54 passes 'k' from one iteration to the next
// CHECK-NEXT:   app.c:61 passes 'small' from one iteration to the next
// CHECK:      Verified: the same output
// CHECK:      collapse(2) private(k) map(from: a[k_start:rows*columns])
// CHECK:      k = k_start + (i - 1) * columns + j;
// CHECK:      k = k_start + (1 <= rows && 0 < columns ? rows * columns : 0);
// CHECK:      if (m >= 1)
// CHECK:      for (unsigned i = 0; i < m - 1; i++)
// CHECK:      double *p = a + 1 + k;
// CHECK:      for (int j = 0, at = i * n; j < n; j++, at++) {
// CHECK:      k = k_start + round * n + i;

// UNIFIED: app.c:15 in 'pack'
// UNIFIED: Verified: the same output
