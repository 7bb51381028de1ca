// A library of small vector routines, reached on thousands of call paths. Each
// path has probes of its own, and they must share one budget.

#include <stdio.h>

enum { LENGTH = 12, VECTORS = 97, ROUNDS = 3000 };

static double vectors[VECTORS][LENGTH];
static unsigned turn;
int length = LENGTH;

__attribute__((noinline)) static void blend(void) {
  double *to = vectors[turn++ % VECTORS];
  const double *from = vectors[turn * 7 % VECTORS];
  for (int i = 0; i < length; i++)
    to[i] = 0.5 * (to[i] + from[i]) + i;
}

// Eight calls on lines of their own are eight call paths.
__attribute__((noinline)) static void step(int times) {
  for (int i = 0; i < times; i++) {
    blend();
    blend();
    blend();
    blend();
    blend();
    blend();
    blend();
    blend();
  }
}

__attribute__((noinline)) static void stage(int times) {
  for (int i = 0; i < times; i++) {
    step(times);
    step(times);
    step(times);
    step(times);
    step(times);
    step(times);
    step(times);
    step(times);
  }
}

__attribute__((noinline)) static void cycle(int times) {
  for (int i = 0; i < times; i++) {
    stage(times);
    stage(times);
    stage(times);
    stage(times);
    stage(times);
    stage(times);
    stage(times);
    stage(times);
  }
}

__attribute__((noinline)) static void solve(int times) {
  for (int i = 0; i < times; i++) {
    cycle(times);
    cycle(times);
    cycle(times);
    cycle(times);
    cycle(times);
    cycle(times);
    cycle(times);
    cycle(times);
  }
}

int main(void) {
  for (int round = 0; round < ROUNDS * length / 2; round++)
    solve(length / LENGTH);
  printf("%.6f\n", vectors[1][1]);
  return 0;
}
