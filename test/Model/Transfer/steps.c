// Time steps on whole arrays, with the host's accesses between them.
//
// RUN: %cc -O2 %s -o %t
// RUN: %transfers %s %t
#include "Inputs/cases.h"

#define N 262144
#define A (8 * N)
#define STEPS 100

// CASE resident
// MOVES: 2 * A, A
// MOVES --schedule sync: 2 * STEPS * A, STEPS * A
// MOVES --transfers object: 2 * A, A
// MOVES --transfers unified: 2 * A, A
// MOVES --device mi300a: 0, 0
// OBJECT x: heap, to
// OBJECT y: heap, tofrom
NOINLINE double resident(void) {
  double *x = malloc(A), *y = aligned_alloc(64, A);
  fill(x, N), fill(y, N);
  for (int t = 0; t < STEPS; ++t)
    for (int i = 0; i < N; ++i) // OFFLOAD
      y[i] = 0.5 * y[i] + x[i];
  return sum(y, N);
}

// The host fills `out`, but the device overwrites it. `tmp` never moves.
// CASE overwritten
// MOVES: A, A
// MOVES --schedule sync: 2 * STEPS * A, 2 * STEPS * A
// OBJECT tmp: heap, alloc
// OBJECT out: heap, from
NOINLINE double overwritten(void) {
  double *in = malloc(A), *tmp = malloc(A), *out = malloc(A);
  fill(in, N), fill(out, N);
  for (int t = 0; t < STEPS; ++t) {
    for (int i = 0; i < N; ++i) // OFFLOAD
      tmp[i] = in[i] * t;
    for (int i = 0; i < N; ++i) // OFFLOAD
      out[i] = tmp[N - 1 - i] + 1;
  }
  return sum(out, N);
}

// CASE everyStep
// MOVES: A, STEPS * A
// MOVES --transfers unified: STEPS * A, STEPS * A
NOINLINE double everyStep(void) {
  double *u = malloc(A), total = 0;
  fill(u, N);
  for (int t = 0; t < STEPS; ++t) {
    for (int i = 0; i < N; ++i) // OFFLOAD
      u[i] = 0.5 * u[i] + t;
    total += sum(u, N);
  }
  return total + sum(u, N);
}

// After the steps 0, 10, ..., 90, and at the end.
// CASE nowAndThen
// MOVES: A, 11 * A
NOINLINE double nowAndThen(void) {
  double *u = malloc(A), total = 0;
  fill(u, N);
  for (int t = 0; t < STEPS; ++t) {
    for (int i = 0; i < N; ++i) // OFFLOAD
      u[i] = 0.5 * u[i] + t;
    if (t % 10 == 0)
      total += sum(u, N);
  }
  return total + sum(u, N);
}

// After the steps 9, 19, ..., 99; at the end the host has the data already.
// CASE lastOfTen
// MOVES: A, 10 * A
NOINLINE double lastOfTen(void) {
  double *u = malloc(A), total = 0;
  fill(u, N);
  for (int t = 0; t < STEPS; ++t) {
    for (int i = 0; i < N; ++i) // OFFLOAD
      u[i] = 0.5 * u[i] + t;
    if (t % 10 == 9)
      total += sum(u, N);
  }
  return total + sum(u, N);
}

// The same in one nest without a call.
// CASE lastOfTenInline
// MOVES: A, 10 * A
NOINLINE double lastOfTenInline(void) {
  double *u = malloc(A), total = 0;
  fill(u, N);
  for (int t = 1; t <= STEPS; ++t) {
    for (int i = 0; i < N; ++i) // OFFLOAD
      u[i] = 0.5 * u[i] + t;
    if (t % 10 == 0)
      for (int i = 0; i < N; ++i)
        total += u[i];
  }
  return total + sum(u, N);
}

// CASE hostWrites
// MOVES: (1 + 5) * A, A
NOINLINE double hostWrites(void) {
  double *u = malloc(A), *source = malloc(A);
  fill(u, N);
  for (int t = 0; t < STEPS; ++t) {
    if (t % 20 == 0)
      fill(source, N);
    for (int i = 0; i < N; ++i) // OFFLOAD
      u[i] = 0.5 * u[i] + source[i];
  }
  return sum(u, N);
}

// CASE written
// MOVES: A, 4 * A / 2
// MOVES --transfers object: A, 4 * A
NOINLINE double written(void) {
  double *u = malloc(A);
  FILE *out = fopen("/dev/null", "wb");
  fill(u, N);
  for (int t = 1; t <= STEPS; ++t) {
    for (int i = 0; i < N; ++i) // OFFLOAD
      u[i] = 0.5 * u[i] + t;
    if (t % 25 == 0)
      fwrite(u, sizeof(double), N / 2, out);
  }
  return fclose(out);
}

// CASE probe
// MOVES: A, STEPS * 8
// MOVES --transfers object: A, STEPS * A
// MOVES --transfers unified: A + (STEPS - 1) * 65536, STEPS * 65536
NOINLINE double probe(void) {
  double *u = malloc(A), total = 0;
  fill(u, N);
  for (int t = 0; t < STEPS; ++t) {
    for (int i = 0; i < N; ++i) // OFFLOAD
      u[i] = 0.5 * u[i] + t;
    total += u[N / 2 + 100];
  }
  return total;
}

// CASE swapped
// MOVES: A, A
// MOVES --schedule sync: STEPS * A, STEPS * A
NOINLINE double swapped(void) {
  double *u = malloc(A), *next = malloc(A);
  fill(u, N), fill(next, N);
  for (int t = 0; t < STEPS; ++t) {
    for (int i = 1; i < N - 1; ++i) // OFFLOAD
      next[i] = (u[i - 1] + u[i] + u[i + 1]) / 3;
    double *old = u;
    u = next, next = old;
  }
  return sum(u, N);
}

// CASE swappedAndRead
// MOVES: A, STEPS * A
// MOVES --schedule sync: STEPS * A, STEPS * A
NOINLINE static void relax(double *restrict to, const double *restrict from) {
  for (int i = 0; i < N; ++i) // OFFLOAD
    to[i] = 0.5 * from[i] + 1;
}
NOINLINE double swappedAndRead(void) {
  double *u = malloc(A), *next = malloc(A), total = 0;
  fill(u, N);
  for (int t = 0; t < STEPS; ++t) {
    relax(next, u);
    double *old = u;
    u = next, next = old;
    total += sum(u, N);
  }
  return total;
}

// The optimizer makes these loops a memset and a memcpy.
// CASE idioms
// MOVES: A, A
NOINLINE static void step(double *restrict u, double *restrict force) {
  for (int i = 0; i < N; ++i) // OFFLOAD
    force[i] = 0;
  for (int i = 0; i < N; ++i) // OFFLOAD
    force[i] += 0.5 * u[N - 1 - i];
  for (int i = 0; i < N; ++i) // OFFLOAD
    u[i] = force[i];
}
NOINLINE double idioms(void) {
  double *u = malloc(A), *force = malloc(A);
  fill(u, N);
  for (int t = 0; t < STEPS; ++t)
    step(u, force);
  return sum(u, N);
}

// CASE copiedByHost
// MOVES: STEPS * A, STEPS * A
NOINLINE double copiedByHost(void) {
  double *u = malloc(A), *next = malloc(A);
  fill(u, N);
  for (int t = 0; t < STEPS; ++t) {
    for (int i = 0; i < N; ++i) // OFFLOAD
      next[i] = 0.5 * u[N - 1 - i];
    memcpy(u, next, A);
  }
  return sum(u, N);
}

// CASE copiedByDevice
// MOVES: A, A
NOINLINE double copiedByDevice(void) {
  double *u = malloc(A), *next = malloc(A);
  fill(u, N);
  for (int t = 0; t < STEPS; ++t) {
    memset(next, 0, A); // OFFLOAD
    for (int i = 1; i < N; ++i) // OFFLOAD
      next[i] += 0.5 * u[N - 1 - i];
    memcpy(u, next, A); // OFFLOAD
  }
  return sum(u, N);
}

// Each step's `scratch` is new, and its `zeros` come from the host.
// CASE temporaries
// MOVES: (1 + STEPS) * A, A
// OBJECT scratch: heap, alloc
NOINLINE double temporaries(void) {
  double *u = malloc(A);
  fill(u, N);
  for (int t = 0; t < STEPS; ++t) {
    double *scratch = malloc(A), *zeros = calloc(N, sizeof(double));
    zeros[t] = 1;
    for (int i = 0; i < N; ++i) // OFFLOAD
      scratch[i] = u[i] + zeros[i];
    for (int i = 0; i < N; ++i) // OFFLOAD
      u[i] = 0.5 * scratch[N - 1 - i];
    free(scratch), free(zeros);
  }
  return sum(u, N);
}

int main(int Argc, char **Argv) {
  PICK(resident);
  PICK(overwritten);
  PICK(everyStep);
  PICK(nowAndThen);
  PICK(lastOfTen);
  PICK(lastOfTenInline);
  PICK(hostWrites);
  PICK(written);
  PICK(probe);
  PICK(swapped);
  PICK(swappedAndRead);
  PICK(idioms);
  PICK(copiedByHost);
  PICK(copiedByDevice);
  PICK(temporaries);
  return 1;
}
