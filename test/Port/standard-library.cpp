// Iterators, smart pointers, complex numbers and algorithms inside a kernel.
// RUN: %port %s %t --mapping flat --trust sampled | FileCheck %s
// RUN: %port %s %t --trust sampled --memory unified | FileCheck %s --check-prefix=UNIFIED
#include <algorithm>
#include <array>
#include <complex>
#include <cstdio>
#include <limits>
#include <memory>
#include <numeric>
#include <vector>

using Complex = std::complex<double>;

static void iterators(std::vector<double> &a) {
  for (auto it = a.begin(); it != a.end(); ++it) // port
    *it += it - a.begin();
  for (std::vector<double>::iterator it = a.begin(); it != a.end(); it++) // port
    *it += 1;
  for (auto it = a.begin() + 1, end = a.end(); it < end; ++it) // port
    *it += 2;
  for (auto it = a.begin() + 1; it != a.end(); ++it) // port
    *it += it[-1];
}

static double waves(std::vector<Complex> &z) {
  for (size_t i = 0; i < z.size(); ++i) { // port
    Complex turn(i, 1);
    turn *= std::polar(1.0, 0.5);
    z[i] += turn * std::conj(turn) + std::exp(z[i]);
  }
  double power = 0;
  for (size_t i = 0; i < z.size(); ++i) // port
    power += std::norm(z[i]) + z[i].imag();
  return power;
}

static void points(std::vector<std::array<double, 3>> &p) {
  for (size_t i = 0; i < p.size(); ++i) { // port
    p[i].fill(std::max({p[i][2] + i, 1.0, 12.0 - i}));
    p[i][1] += std::clamp<int>(i, 3, +std::numeric_limits<float>::digits);
    std::swap(p[i][0], p[i][1]);
  }
}

static void rows(int n, const std::vector<double> &a, double *sums) {
  for (int i = 0; i < n; ++i) { // port
    sums[i] = std::accumulate(a.begin() + i, a.end(), 0.0);
  }
}

static void owned(int n, const std::unique_ptr<double[]> &sums) {
  for (int i = 0; i < n; ++i) // port
    sums[i] *= i;
}

static double spread(const std::vector<double> &a, double *sums, int n) {
  double most = *std::max_element(a.begin(), a.end());
  most -= *std::min_element(sums + 1, sums + n);
  return most;
}

int main(int argc, char **) {
  int n = argc > 1 ? 9 : 16;
  std::vector<double> a(n);
  std::vector<Complex> z(n);
  std::vector<std::array<double, 3>> p(n);
  auto sums = std::make_unique<double[]>(n);
  iterators(a);
  points(p);
  rows(n, a, sums.get());
  owned(n, sums);
  printf("%g\n", waves(z));
  printf("%g\n", spread(a, sums.get(), n)); // port
  for (int i = 0; i < n; ++i)
    printf("%g %g %g %g\n", a[i], p[i][0], p[i][1], sums[i]);
}

// CHECK:      Left alone:
// CHECK-NEXT:   app.cpp:22 carries a dependence
// CHECK:        app.cpp:53 uses 'sums' as a whole
// CHECK-NOT:    app.cpp:
// CHECK:      Verified: the same output
// CHECK:      reduction(max_from_start: total)
// CHECK:      reduction(min_from_start: total2)

// UNIFIED:      Left alone:
// UNIFIED-NEXT:   app.cpp:22 carries a dependence
// UNIFIED-NOT:    app.cpp:
// UNIFIED:      Verified: the same output
