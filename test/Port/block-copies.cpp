// Copies and fills between kernels become kernels too.
// RUN: %port %s %t --trust sampled --memory mapped | FileCheck %s
// RUN: %port %s %t --trust sampled --memory unified | FileCheck %s

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

struct Cell {
  float density;
  int kind;
};

static double grid[40][30], old[40][30];

static void keep(int n, const double *from, double *to) {
  const size_t bytes = n * sizeof(double);
  memcpy((void *)to, from, bytes); // port
}

int main(int argc, char **) {
  int n = argc > 1 ? 1100 : 2000;
  double *a = new double[2 * n](), *b = new double[n](), *raw = new double[n];
  Cell *cells = new Cell[n](), *copies = new Cell[n]();
  std::vector<double> u(n), v, w(n);
  for (int step = 0; step < 3; step++) {
    for (int i = 0; i < n; i++) { // port
      a[i] += i + b[i] + a[n + i];
      u[i] += w[n - 1 - i] + step;
      cells[i].density += copies[n - 1 - i].density + 1;
    }
    grid[step][2] += old[0][2] + 1;
    keep(n, a, b);
    std::memcpy(&a[n], a, sizeof(double) * n);     // port
    memset(a + n / 2, 0, (n - 5) * sizeof *a);     // port
    memcpy(copies, cells, n * sizeof(Cell));       // port
    memcpy(old, grid, sizeof grid);                // port
    std::copy(u.begin() + 1, u.end(), w.begin());  // port
    if (step != 1)
      v = u; // port
    memcpy(w.data(), &v[0], n * 8);    // port
    memset(a + n, 1, n * sizeof *a);   // port
    memcpy(w.data(), a, 8 * n - 3);    // port
    memcpy(raw, cells, n * 8);         // port
    memmove(b, a, n * sizeof *b);      // port
  }
  char *text = new char[n * n](), *spare = new char[n * n]();
  text[n * n - 1] = 'x';
  memcpy(spare, text, n * n); // port
  printf("%d\n", spare[n * n - 1]);
  grid[39][29] = n;
  memcpy(&old[0][0], grid[0], 40 * 30 * sizeof(double)); // port
  printf("%g\n", old[39][29]);
  memset(grid[10], 0, 30 * 30 * sizeof(double)); // port
  printf("%g\n", grid[39][29]);
  for (int i = 0; i < n; i += 99)
    printf("%g %g %g %g %g\n", a[i], b[i], v[i], w[i], copies[i].density);
  printf("%g\n", old[2][2] + raw[3]);
}

// CHECK:      Left alone:
// CHECK-NEXT:   app.cpp:44 is a block copy or fill that the patch cannot write
// CHECK:        app.cpp:45 is a block copy
// CHECK:        app.cpp:46 is a block copy
// CHECK:        app.cpp:47 is a block copy
// CHECK:        app.cpp:56 is a block copy
// CHECK:      Verified: the same output
// CHECK:      for (long i = 0; i < (long)n; ++i)
// CHECK:      v.resize(u.size());
// CHECK:      < (long)n * (long)n;
