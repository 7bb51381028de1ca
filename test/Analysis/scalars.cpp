// Variables that only seem to pass a value from one iteration to the next.
//
// RUN: %cxx -fopenmp -O0 -c %s -o /dev/null -Rpass-analysis=offload -fno-caret-diagnostics 2>&1 | FileCheck %s
// RUN: %cxx -fopenmp -O2 -c %s -o /dev/null -Rpass-analysis=offload -fno-caret-diagnostics 2>&1 | FileCheck %s
// RUN: %cxx -fopenmp -O2 -g -c %s -o /dev/null -Rpass-analysis=offload -fno-caret-diagnostics 2>&1 | FileCheck %s

#include <algorithm>

struct Pair {
  float first, unused, last;
};
struct Outer {
  float x;
  Pair inner;
};
static float price(Outer o) { return o.x * o.inner.first + o.inner.last; }

void unset_member(int n, const float *a, float *__restrict out) {
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop is parallel (proved)
  for (int i = 0; i < n; i++) {
    Pair w;
    w.first = a[i];
    w.last = 2;
    Outer o;
    o.x = a[i];
    o.inner = w;
    out[i] = price(o);
  }
  Pair kept = {};
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop carries a dependence on 'kept'
  for (int i = 0; i < n; i++) {
    out[i] = price({1, kept});
    kept.first = a[i];
  }
}

bool parity(int n, const int *a) {
  bool odd = false;
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop is a reduction on 'odd' (proved)
  for (int i = 0; i < n; i++)
    odd ^= a[i] > 3;
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop is a reduction on 'odd' (proved)
  for (int i = 0; i < n; i++)
    odd = odd != (a[i] > 3);
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop is a reduction on 'odd' (proved)
  for (int i = 0; i < n; i++)
    if (a[i] > 3)
      odd = !odd;
  // With a 2 it becomes true, whatever it was.
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop carries a dependence on 'odd'
  for (int i = 0; i < n; i++)
    odd ^= a[i];
  return odd;
}

double lists(int n, const double *a, const unsigned *b) {
  double most = 0;
  unsigned least = 9;
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop is a reduction on 'most' (proved)
  for (int i = 0; i < n; i++)
    most = std::max({most, a[i], -a[i]});
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop is a reduction on 'least' (proved)
  for (int i = 0; i < n; i++)
    least = std::min({b[i], least, b[i + 1]});
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop carries a dependence on 'most'
  for (int i = 0; i < n; i++)
    most = std::max({most + 1, a[i], -most});
  return most + least;
}

struct Guard {
  ~Guard();
};

double with_destructor(int n, const double *a) {
  Guard guard;
  double most = 0;
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop is a reduction on 'most' (proved)
  for (int i = 0; i < n; i++)
    most = std::max(most, a[i] - 1);
  return most;
}

void shared_counter(int n, int *a, int *b) {
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop carries a dependence on '{{a|b}}'
  for (int t = 0; t < 600; t++) {
    std::swap(a, b);
#pragma omp parallel for
    for (int i = 1; i < n; i++)
      b[i] = a[i - 1] + t;
  }
}

void report(const int *step);

void escaping_counter(int n) {
  // CHECK-DAG: scalars.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop may carry a dependence: it calls 'report'
  for (int t = 0; t < n; t++)
    report(&t);
}
