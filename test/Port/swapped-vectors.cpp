// Vectors that are swapped keep their own sizes on the device.
// RUN: %port %s %t --trust sampled --memory mapped | FileCheck %s
// CHECK-NOT: Left alone
// CHECK:     Verified: the same output
// CHECK:     enter data map(to: {{.*}}u_data[0:u.size()]
// CHECK:     for (int step

#include <cstdio>
#include <vector>

int main(int argc, char **) {
  int n = argc > 1 ? 20 : 32;
  std::vector<double> u(n, 1), v(n + 900, 2), weights(n + 900, 3);
  for (int step = 0; step < 5; step++) {
    u.swap(v);
    for (size_t i = 0; i < v.size(); i++) // port
      v[i] += weights[i]++;
    for (int i = 1; i < n - 1; i++) // port
      u[i] = v[i - 1] + v[i + 1];
    if (step == 2)
      printf("%g\n", v[v.size() - 1] += u[3]);
  }
  printf("%g %g %g %g\n", u[2], u[n + 800], v[2], weights[n + 800]);
}
