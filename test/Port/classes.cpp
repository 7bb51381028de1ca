// Vectors, members, templates and exceptions.
// RUN: %port %s %t | FileCheck %s

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <vector>

using Vector = std::vector<double>;

static void show(const Vector &v) {
  for (double x : v)
    std::printf("%.9g\n", x);
}

template <typename T> void scale(std::vector<T> &v, T by) {
  for (std::size_t i = 0; i < v.size(); ++i) // port
    v[i] *= by;
}

struct Body {
  double x, v;
};

class Rod {
public:
  explicit Rod(int n) : n(n), u(n, 1), next(n, 2) { u[n / 2] = 9; }
  void run(int steps) {
    for (int t = 0; t < steps; ++t) {
      for (int i = 1; i < n - 1; ++i) // port
        next[i] = std::max(u[i], rate * (u[i - 1] + u[i + 1]));
      std::swap(u, next);
    }
  }
  double at(int i) const { return u[i]; }
  const Vector &values() const { return u; }

private:
  int n;
  double rate = 0.45;
  Vector u, next;
};

static void check(int t, int limit) {
  if (t == limit)
    throw std::runtime_error("late");
}

struct Reporter {
  const Vector &seen;
  ~Reporter() { std::printf("%g\n", seen[1]); }
};

int main(int argc, char **) {
  const int n = argc > 1 ? 17 : 40;
  Vector a(n, 1);
  std::vector<float> f(n, 2);
  scale(a, 3.0);
  scale(f, 2.0f);
  std::printf("%g %g\n", a[n - 1], f[n - 1]);

  Rod rod(n);
  rod.run(5);
  show(rod.values());
  for (int i = 0; i < n; ++i) // port
    a[i] = rod.at(i);

  std::vector<Body> bodies(n, {0, 1});
  const double dt = 0.5;
  for (int t = 0; t < 4; ++t) {
    for (int i = 0; i < n; ++i) // port
      bodies[i].x += dt * bodies[i].v;
    bodies[0].v = -bodies[0].x;
  }
  std::printf("%g %g\n", bodies[0].x, bodies[n - 1].x);

  Vector b(n, 1);
  try {
    for (int t = 0; t < 4; ++t) {
      for (int i = 0; i < n; ++i) // port
        b[i] += 1;
      check(t, argc > 1 ? 2 : 9);
    }
  } catch (const std::exception &) {
  }
  show(b);

  Vector c(n, 1);
  for (int t = 0; t < 4; ++t) {
    for (std::size_t i = 0; i < c.size(); ++i) // port
      c[i] += 1;
    c.push_back(t);
  }
  show(c);

  Vector d(n, 1);
  for (int t = 0; t < 4; ++t) {
    Reporter last{d};
    for (int i = 0; i < n; ++i) // port
      d[i] += 1;
  }

  Vector e(n, 1);
  auto total = [&] { return std::accumulate(e.begin(), e.end(), 0.0); };
  for (int t = 0; t < 4; ++t) {
    for (int i = 0; i < n; ++i) // port
      e[i] += 1;
    std::printf("%g\n", total());
  }

  Vector g(n, 1), h(n, 2);
  for (int t = 0; t < 4; ++t) {
    for (int i = 0; i < n; ++i) // port
      g[i] += h[i];
    std::printf("%g\n", std::accumulate(g.begin(), g.end(), 0.0));
    h = g;
  }

  std::vector<Vector> rows(4, a);
  for (int i = 0; i < 4; ++i) // port
    for (int j = 0; j < n; ++j)
      rows[i][j] += 1;
  for (double &x : a) // port
    x += rows[1][1];
  show(a);
}

// CHECK:      Left alone:
// CHECK-NEXT:   app.cpp:67 cannot name 'rod.u' before the loop
// CHECK-NEXT:   app.cpp:122 takes pointers from 'rows'
// CHECK-NEXT:   app.cpp:125 takes pointers from 'rows'
// CHECK-DAG:  Note: 'b' does not stay on the device {{.*}} an exception may leave the loop
// CHECK-DAG:  Note: 'c' does not stay on the device
// CHECK-DAG:  Note: 'd' does not stay on the device
// CHECK:      Verified: the same output

// CHECK:      map(tofrom: v_data[0:v.size()])
// CHECK:      target enter data map(to: u_data[0:this->u.size()], next_data[0:this->next.size()])
// CHECK:      next_data[i] = std::max(u_data[i], rate * (
// CHECK:      target update from(bodies_data[0:1])
// CHECK:      target update from(g_data[0:n])
// CHECK-NEXT: std::accumulate(g.begin()
