// A std::array inside an element travels with it.
// RUN: %port %s %t --mapping flat --trust sampled --memory mapped | FileCheck %s

#include <array>
#include <cstdio>
#include <vector>

using Point = std::array<double, 3>;

struct Particle {
  Point x, v;
  double mass;
};

struct Field {
  Point pull;
  double dt;
};

static double squared(const Point &p) {
  double sum = 0;
  for (double part : p)
    sum += part * part;
  return sum;
}

static void push(std::vector<Particle> &all, const Field &field) {
  for (size_t i = 0; i < all.size(); ++i) // port
    for (size_t k = 0; k < all[i].v.size(); ++k) {
      all[i].v[k] += field.dt * field.pull[k] / all[i].mass;
      all[i].x[k] += field.dt * all[i].v[k];
    }
}

static double gather(int n, const Particle *all, Point *places) {
  double energy = 0;
  for (int i = 0; i < n; ++i) { // port
    Particle own = all[n - 1 - i];
    places[i] = own.x;
    energy += own.mass * squared(all[i].v);
  }
  return energy;
}

static void chain(int n, Point *places) {
  for (int i = 1; i < n; ++i) // port
    places[i][0] += places[i - 1][0];
}

int main(int argc, char **) {
  int n = argc > 1 ? 9 : 16;
  std::vector<Particle> all(n);
  std::vector<Point> places(n);
  Field field = {{1, 2, 3}, 0.5};
  for (int i = 0; i < n; ++i)
    all[i].mass = 1 + i;
  for (int step = 0; step < 4; ++step) {
    push(all, field);
    printf("%g\n", gather(n, all.data(), places.data()));
    Point first = places[1];
    all[step].v = first;
    all[n - 1].x.fill(step);
    field.pull[step % 3] += places[2][1];
    std::swap(all[4].x, all[5].v);
  }
  chain(n, places.data());
  for (int i = 0; i < n; ++i)
    printf("%g %g\n", all[i].x[1], places[i][0]);
}

// CHECK:      Left alone:
// CHECK-NEXT:   app.cpp:46 carries a dependence on 'places'
// CHECK:      Verified: the same output
// CHECK:      map(to: all[0:n]) map(from: places[0:n])
