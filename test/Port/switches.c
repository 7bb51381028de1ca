// A variable that each case of a later `switch` sets first is private.
// RUN: %port %s %t | FileCheck %s
// CHECK-NOT: Left alone
// CHECK:     Verified: the same output
// CHECK:     collapse(2) private(k)
// CHECK:     collapse(2) lastprivate(k)

#include <stdio.h>

double a[64];

int main(int argc, char **argv) {
  int k = 0, n = 4 + argc;

  // The first loop's `k` is dead, and the second's is read by one case.
  for (int i = 0; i < n; i++) // port
    for (int j = 0; j < n; j++)
      k = i * n + j, a[k] += i;
  switch (argc) {
  case 1:
  case 2:
    k = 3;
    a[k] += 1;
    break;
  default:
    a[0] = 2;
  }
  k = 0;
  for (int i = 0; i < n; i++) // port
    for (int j = 0; j < n; j++)
      k = i * n + j, a[k] += j;
  switch (argc) {
  case 1:
    k = 5;
  case 2:
    a[k] += 7;
  }
  for (int i = 0; i < 64; i++)
    printf("%g\n", a[i]);
}
