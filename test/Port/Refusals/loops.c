// One loop for each reason to leave a loop of C alone.
// RUN: %plan %s %t -fopenmp-simd | FileCheck %s

#include <stdio.h>
#include <stdlib.h>

#define EACH never = 0; for (int i = 0; i < N; i++)
#define BOTH never = 0; _Pragma("unroll 2")
#define AT(p) p->u[i]
enum { N = 64 };
double a[N], b[N], total;
int key[N], never;
struct field { double *u; int n; };
extern void unread(void) __attribute__((weak));

static void form(int n, unsigned m) {
  EACH a[i] = 1; // port CHECK-DAG: :[[#@LINE]] in-macro:
  BOTH
  for (int i = 0; i < N; i++) a[i] = 1; // port CHECK-DAG: :[[#@LINE]] pragma-in-macro:
  int k = 0;
  while (k < N) a[k++] = 1; // port CHECK-DAG: :[[#@LINE]] not-canonical:
  for (int i = 0; (i < N); i++) a[i] = 1; // port CHECK-DAG: :[[#@LINE]] odd-header:
  for (int i = 0; i < key[0]; i++) key[i + 1] = 0; // port! CHECK-DAG: :[[#@LINE]] unknown-bounds:
  for (int i = n - N; i < m; i++) a[i] = 1; // port CHECK-DAG: :[[#@LINE]] unsigned-bound:
  for (int i = 0; i < N; i++) { // port! CHECK-DAG: :[[#@LINE]] jumps-out:
    if (never) goto next;
    a[i] = 1;
  next:;
  }
  for (int i = 0; i < N; i++) printf("%d\n", i); // port CHECK-DAG: :[[#@LINE]] ruled-out:
}

static void openmp(void) {
  for (int i = 0; i < N; i++) { // port CHECK-DAG: :[[#@LINE]] changed-by-openmp:
#ifdef _OPENMP
    b[i] = 1;
#endif
    a[i] = 1;
  }
}

static void evidence(int k) {
#pragma omp simd
  for (int i = 0; i < 9; i++) a[i] = a[i + k]; // port CHECK-DAG: :[[#@LINE]] simd-only:
}

static double deep(int n) { return n ? deep(n - 1) + 1 : 0; }
static double jumpy(double x) {
  if (x < 0) goto done;
  x += 1;
done:
  return x;
}

static void device(void) {
  for (int i = 0; i < N; i++) if (never) rand(); // port! CHECK-DAG: :[[#@LINE]] host-call:
  for (int i = 0; i < N; i++) if (never) unread(); // port! CHECK-DAG: :[[#@LINE]] unread-callee:
  for (int i = 0; i < N; i++) if (never) a[i] = deep(i); // port! CHECK-DAG: :[[#@LINE]] recursion:
  for (int i = 0; i < N; i++) a[i] = jumpy(i); // port CHECK-DAG: :[[#@LINE]] statement:
  for (int i = 0; i < N; i++) if (never) key[i] = !malloc(8); // port! CHECK-DAG: :[[#@LINE]] allocates:
  for (int i = 0; i < N; i++) a[i] = (long double)i / 3; // port CHECK-DAG: :[[#@LINE]] host-type:
  for (int i = 0; i < N; i++) { // port! CHECK-DAG: :[[#@LINE]] swaps-pointers:
    double *p = a, *q = b, *t;
    t = p; p = q; q = t;
    p[i] = 1;
  }
  for (int i = 0; i < N; i++) { // port! CHECK-DAG: :[[#@LINE]] stack:
    double large[20000];
    large[key[i]] = i;
    a[i] = large[key[i]];
  }
}

static void reductions(struct field *f, double *maybe) {
  double least = 9;
  int where = 0, bins[N] = {0};
  for (int i = 0; i < N; i++) { if (a[i] < least) least = a[i], where = i; if (b[i] < least) least = b[i], where = -i; } // port CHECK-DAG: :[[#@LINE]] located-extremum:
  for (int i = 0; i < N; i++) if (key[i]) f->n += key[i]; // port! CHECK-DAG: :[[#@LINE]] reduction-form:
  for (int i = 0; i < N; i++) if (maybe) *maybe += a[i]; // port! CHECK-DAG: :[[#@LINE]] null-reduction:
  for (int i = 0; i < N; i++) if (i > bins[key[i]]) bins[key[i]] = i; // port CHECK-DAG: :[[#@LINE]] not-atomic:
  double sum = 0, *into = &sum;
  for (int i = 0; i < N; i++) *into += a[i]; // port CHECK-DAG: :[[#@LINE]] reduction-not-named:
  printf("%g %d %d %g\n", least, where, bins[0], sum);
}

static void privates(double *restrict scratch) {
  int last; char small = 0;
  for (int i = 0; i < N; i++) a[i] = small, small += 2; // port CHECK-DAG: :[[#@LINE]] carried-scalar:
  for (last = 0; last < N; last++) a[last] = 1; // port CHECK-DAG: :[[#@LINE]] live-out:
  for (int i = 0; i < N; i++) total = i, a[i] = total; // port! CHECK-DAG: :[[#@LINE]] shared-scalar:
  for (int i = 0; i < N; i++) scratch[0] = i, a[i] = scratch[0]; // port! CHECK-DAG: :[[#@LINE]] private-array:
  printf("%d\n", last);
}

static struct { double t[2]; } shared;
static void scratch(void) {
  for (int i = 0; i < N; i++) shared.t[0] = i, a[i] = shared.t[0]; // port! CHECK-DAG: :[[#@LINE]] private-memory:
}

static double scale = 2;
static double scaled(double x) { return scale * x; }
static void row(double *x) {
  for (int j = 0; j < 8; j++) x[j] = 1; // port CHECK-DAG: :[[#@LINE]] inside-kernel:
}
static void nested(void) {
  row(b);
  for (int i = 0; i < 8; i++) row(a + 8 * i); // port!
}

static _Thread_local double mine = 1;
static double reader(int i) { return b[i]; }
static void globals(void) {
  for (int i = 0; i < N; i++) a[i] = reader(i); // port CHECK-DAG: :[[#@LINE]] callee-data:
  for (int i = 0; i < N; i++) a[i] = mine; // port! CHECK-DAG: :[[#@LINE]] thread-local:
  for (int i = 0; i < N; i++) { // port! CHECK-DAG: :[[#@LINE]] static-local:
    static double factor = 2;
    a[i] = factor;
  }
}

static void maps(double **rows, struct field *fs, struct field *f, double *x,
                 int step) {
  for (int i = 0; i < 2; i++) rows[i][0] = 1; // port! CHECK-DAG: :[[#@LINE]] deep-copy:
  for (int i = 0; i < 2; i++) fs[i].n = 1; // port CHECK-DAG: :[[#@LINE]] deep-copy-of-elements:
  for (int i = 0; i < N; i++) (i % 2 ? a : b)[i] = 1; // port! CHECK-DAG: :[[#@LINE]] unnamed-memory:
  for (int i = 0; i < N; i++) a[i] = x[key[i]]; // port! CHECK-DAG: :[[#@LINE]] unknown-extent:
  for (int i = 0; i < 9; i++) a[i] = x[i * step]; // port! CHECK-DAG: :[[#@LINE]] negative-stride:
  for (int i = 0; i < N; i++) if (never) a[i] = f->n; // port! CHECK-DAG: :[[#@LINE]] conditional-pointer:
  for (int i = 0; i < N; i++) AT(f) = 1; // port! CHECK-DAG: :[[#@LINE]] member-in-macro:
  for (int i = 0; i < N; i++) a[i] = f->u != 0; // port! CHECK-DAG: :[[#@LINE]] pointer-value:
  for (int i = 0; i < N; i++) a[i] = x != 0; // port! CHECK-DAG: :[[#@LINE]] whole-object:
}

static void overlap(double *x, double *y, double *sum, int *counts) {
  double dot = 0;
  for (int i = 0; i < 9; i++) x[i] = y[i]; // port CHECK-DAG: :[[#@LINE]] may-overlap:
  for (int i = 0; i < 9; i++) dot += x[i] * y[i]; // port CHECK-DAG: :[[#@LINE]] partial-overlap:
  for (int i = 0; i < 1; i++) a[i] = scaled(sum[i]); // port! CHECK-DAG: :[[#@LINE]] aliased-scalar:
  for (int i = 0; i < 1; i++) counts[i] = never; // port! CHECK-DAG: :[[#@LINE]] changed-by-pointer:
  printf("%g\n", dot);
}

int main(int argc, char **argv) {
  double *rows[] = {a, b}, *heap = calloc(4 * N, sizeof(double));
  struct field fields[] = {{heap, 0}, {b, 0}};
  never = argc > 9;
  form(N + atoi("0"), N);
  openmp();
  evidence(argc);
  device();
  reductions(fields, never ? NULL : heap);
  privates(heap);
  scratch();
  nested();
  globals();
  maps(rows, fields, fields, heap + N, atoi("2"));
  overlap(heap, heap + N, &scale, &never);
}
