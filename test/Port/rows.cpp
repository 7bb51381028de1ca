// Copies and fills of rows that are allocated one by one.
// RUN: %port %s %t --trust sampled --memory unified | FileCheck %s
// CHECK-COUNT-4: app.cpp:{{[0-9]+}} in 'main'
// CHECK:     Verified: the same output

#include <cstdio>
#include <cstring>
#include <vector>

int main(int argc, char **) {
  int n = argc > 1 ? 9 : 16;
  std::vector<std::vector<double>> u(n, std::vector<double>(n, 1)), v = u;
  std::vector<double> sums(2 * n);
  double **a = new double *[n], **b = new double *[n];
  for (int i = 0; i < n; i++)
    a[i] = new double[n](), b[i] = new double[n]();
  if (argc > 1)
    v[2].push_back(7);
  for (int step = 0; step < 3; step++) {
    sums.assign(n + step, 0.5); // port
    for (int i = 0; i < n; i++) { // port
      v[i][step] += u[n - 1 - i][0] + i;
      a[i][step] += b[i][0] + i;
      sums[i] += v[i][1];
    }
    if (step)
      u = v; // port
    for (int i = 0; i < n; i++) // port
      memcpy(b[i], a[i], (n - 1) * sizeof(double));
  }
  for (int i = 0; i < n; i++)
    printf("%g %g %g %zu\n", u[i].back() + u[i][2], b[i][2], sums[i + 2], u[i].size());
}
