"""Random programs for the property test of patches, valid as C and as C++.
Those with forms, such as classes and lambdas, are C++ alone.

Each is a function that takes the arguments N, M, STRIDE and MODE, runs a few
loops in a time loop, and prints all its state. It is valid for any N and M, and
any STRIDE from -3 to 3; with teams, N is below 16 and M below 7. Its numbers
are small integers, so that the order of a sum does not matter. A loop to port
ends in "// port", or in "// port parallel" if its iterations are independent for
every input.
"""

import random
import re

PRELUDE = """\
#include <assert.h>
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double *ramp(int length, int seed) {
  double *a = (double *)malloc(length * sizeof *a);
  for (int i = 0; i < length; i++)
    a[i] = (i * i + seed * i + seed) % 11 - 4;
  return a;
}

static void show(int length, const double *a) {
  double sum = 0;
  for (int i = 0; i < length; i++)
    sum += a[i] * (i % 97 + 1);
  printf(" %.17g", sum);
}
"""

LINKAGES = ["", "static ", "static ", '__attribute__((visibility("hidden"))) ']

# Subscripts that differ between iterations, and others that may not.
DISTINCT = {
    1: ["i", "i", "i", "n - 1 - i", "i + 1", "2 * i", "2 * i + 1", "-i", "1 - 3 * i"],
    2: ["i * m + j", "i * m + j", "j * n + i", "i * (m + 2) + j", "j - i * m"],
}
REPEATING = {
    1: ["i - 1", "i + s", "i * s", "i * s + 1", "(n - 1 - i) * s", "i / 2", "m"],
    2: ["i * s + j", "i + j * s", "i", "j", "(i + 1) * m + j - 1", "i - j"],
}
HEADERS = [
    "for (int i = 0; i < n; i++)",
    "for (int i = 0; i < n; i++)",
    "for (int i = 1; i < n - 1; ++i)",
    "for (int i = n - 1; i >= 0; i--)",
    "for (long i = 0; i <= n; i += 2)",
    "for (int i = s; i < n; i++)",
]
# Headers, each with its body or with "" for some of SECOND_COUNTERS.
COUNTED = [
    ("for (int i = 0; i < n; i++)", ""),
    ("for (int i = 0; i < n; i++)", ""),
    ("for (int i = 1; i <= n - 1; ++i)", ""),
    ("for (int i = m % 2 + 1; i < n; i++, k++)", ""),
    ("for (int i = 0, last = n - 1; i < last; i += 1)", ""),
    ("for (int i = 0; i < n; i++) for (int c = 1; c < m; c++)", "*p++ = c;"),
    ("for (int i = 0; i < n; i++) for (int c = 0; c <= m; c++)", "out[k++] = i;"),
    ("for (int i = 0, j = 2 * n; i < n; i++, j -= 2)", "out[i] += in[j];"),
    ("for (int i = 0; i + 2 < n; i++)", "out[i] += in[i + 2];"),
    ("for (unsigned i = 0; i + 1 <= u; i++)", "out[i] += in[i + 1];"),
    ("for (double *q = out + 1; q < out + n; q++)", "*q += q - out;"),
    ("for (p = out; p != out + u; ++p)", "*p += 1;"),
]
ITERATED = [
    ("for (auto it = v.begin(); it != v.end(); ++it)", "*it += it - v.begin();"),
    ("for (auto it = v.begin() + 1; it < v.end() - 1; it++)", "*it += s;"),
    ("for (auto it = v.begin() + 1, end = v.end(); it != end; ++it)", "*it *= 2;"),
]
SECOND_COUNTERS = [
    "out[k++] += i;",
    "out[++k] = in[i];",
    "k += 2; out[k] += 1;",
    "out[k] -= i; k = k + 1;",
    "*p++ = in[i];",
    "for (int j = 0; j < m; j++) out[k++] += j;",
    "for (int j = 0, at = 2; j < m; j++, at++) total.sum += in[at];",
    "if (i % 3) out[k++] += 1;",
    "if (i == 2) continue;",
    "total.sum += in[i];",
]
PRAGMAS = [
    "#pragma unroll 2\n/* hot */",
    '_Pragma("omp simd")',
    "#pragma omp parallel for\n\n// all cores",
]

# Types, starts and updates. R is the variable and V a value.
INTEGERS = ["int", "long", "short", "unsigned", "signed char", "unsigned long"]
FLOATS = ["double", "float"]
ODD_FLOATS = ["INFINITY", "-INFINITY", "NAN", "0", "-2", "FLT_MAX", "s"]
ODD_INTEGERS = ["0", "1", "-1", "4", "s", "100"]
EXTREMA = ["if (V < R) R = V;", "if (V > R) R = V;", "R = V > R ? V : R;"]
REDUCTIONS = [
    (FLOATS + ["long double"], ["0", "-3", "s", "INFINITY"], ["R += V;", "R -= V;"]),
    (FLOATS, ODD_FLOATS, EXTREMA + ["R = fmin(R, V);", "R = fmax(V, R);"]),
    (FLOATS, ODD_FLOATS, ["R = R > V ? R : V;", "if (!(R < V)) R = V;"]),
    (FLOATS, ODD_FLOATS, ["{ double x = V > 2 ? NAN : V; R = R > x ? R : x; }"]),
    (FLOATS, ODD_FLOATS, ["if (V > 4 + 9 * mode) R = fmin(R, V);"]),
    (FLOATS, ["1", "-2", "s"], ["R *= V > 0 ? -1 : 1;"]),
    (INTEGERS, ODD_INTEGERS, ["R += (int)V;", "R ^= (int)V;", "R = R - (int)V;"]),
    (INTEGERS, ODD_INTEGERS, ["R |= (int)V & 6;", "R &= (int)V | 9;"]),
    (INTEGERS, ODD_INTEGERS, [each.replace("V", "(int)V") for each in EXTREMA]),
    (["int"], ODD_INTEGERS, [e.replace("V", "(unsigned)(int)V") for e in EXTREMA]),
    (
        INTEGERS,
        ODD_INTEGERS,
        [f"if (V > 3 + 99 * mode) R = {value};" for value in (0, 1, 1, 7)]
        + ["R = R || V > 99 * mode;", "R = R && V < 99 * mode;"],
    ),
    (FLOATS + ["int"], ODD_INTEGERS, ["R = V;"]),
]

# For teams: the headers of inner loops, and their bodies with what comes before
# and after them. X and Y are new variables, and the iteration owns OUT[0:8].
INNER_HEADERS = [
    "for (int j = 0; j < m; j++)",
    "for (int j = 0; j < m; j++)",
    "for (j = 0; j < m; j++)",
    "for (j = m - 1; j >= 0; j -= 2)",
    "for (int j = i % 3; j < m; j++)",
    "for (int j = 0; j < (m < i ? m : i); j++)",
    "for (int j = 0; j < (int)IN[0] % 2 + m - 1; j++)",
    "for (int j = s < 0 ? -1 : 0; j < (unsigned)(m < 0 ? 0 : m); j++)",
    "for (j = k++ & 1; j < m; j++)",
    "#pragma unroll 2\nfor (int j = 0; j < m; j++)",
]
INNER_BODIES = [
    ("", "OUT[j] += IN[j] + k;", ""),
    ("", "if (j % 2) continue; OUT[j] = IN[m - 1 - j];", ""),
    ("", "if (IN[j] > 3) break; OUT[j] -= 1;", ""),
    ("", "if (j) OUT[j] = (int)(OUT[j - 1] + IN[j]) % 7;", ""),
    ("", "OUT[j] = j;", "k += j;"),
    ("double X;", "X = IN[j] + 1; OUT[j] = X - 2 * X;", ""),
    ("double X = 0;", "X = IN[j] + 1; OUT[j] = X;", "k += (int)X;"),
    ("double X = 1;", "OUT[j] = X; X = IN[j];", ""),
    ("double X[2];", "X[j % 2] = IN[j]; X[1 - j % 2] = j; OUT[j] = X[0];", ""),
    ("double X[3] = {0};", "X[j % 3] += IN[j];", "k += (int)X[1];"),
    ("double X[8] = {0};", "if (j < 8) X[j] = IN[j];", "k += (int)X[1];"),
    ("int X = 0;", "OUT[X++] = IN[j];", "k += X;"),
    ("int Y;", "for (Y = 0; Y < 2; Y++) OUT[j] += IN[j + Y];", ""),
    ("double *X = &OUT[0];", "X[j] = IN[j] - s;", ""),
    ("double *X = &OUT[mode];", "X[j] = OUT[j] + 1;", ""),
    ("", "OUT[0] += IN[j];", ""),
]


# For C++: steps on the vectors X and Y and the arrays `a` and `b`. F is a new
# name, and each line with "// port" has a loop or an algorithm.
CXX_PRELUDE = """\
#include <algorithm>
#include <numeric>
#include <vector>
"""
CXX_STEPS = [
    "for (double &e : X) e += s; // port",
    "for (auto &e : X) { // port\nif (e > 5) continue;\ne += Y[0];\n}",
    "for (double e : X) Y[0] = e; // port",
    "{ double F = s;\nfor (const auto &e : X) F += e; // port\nY[1] = F; }",
    "std::fill(X.begin() + 1, X.end(), s + t); // port",
    "std::transform(X.begin(), X.end(), Y.begin(), // port\n"
    "[=](double e) { return e - s; });",
    "std::transform(X.begin(), X.end() - 1, X.begin() + 1, // port\n"
    "[](double e) { return e + 1; });",
    "std::transform(X.begin(), X.end(), X.begin(), // port\n"
    "[X](double e) { return e - X[0]; });",
    "std::transform(a, a + abs_n, b, a, [](double a, double b) { // port\n"
    "double c = a - b;\nreturn c; });",
    "std::transform(a, a + abs_n, Y.begin(), Y.begin(), std::plus<double>()); // port",
    "std::for_each(X.begin(), X.end(), [&](auto &e) { e -= t; }); // port",
    "Y[0] = std::accumulate(X.begin(), X.end(), 1.0); // port",
    "if (!mode) Y[1] = std::inner_product(X.begin(), X.end(), a, 0.0); // port",
    "Y[2] = std::count_if(X.begin(), X.end(), [](double e) { return e > 2; }); // port",
    "[&] {\nfor (int i = 0; i < n; i++) a[i] += X[i] + s; // port\n}();",
]
# What a helper calls for each index.
LAMBDAS = [
    "[=](int i) { a[i] += b[i] + s; }",
    "[&](int i) { X[i] = Y[i + 1] - t; }",
    "[&](auto i) { Y[i] += a[i]; }",
    "[&](int i) { X[i + 1] = X[i] + 1; }",
    "[=](int i) { a[i + 1] = (mode ? a : b)[i] + 1; }",
    "[&](int i) { X[(int)fabs(b[i]) % 3] += 1; }",
    "[&, p = X.data()](int i) { p[i] = Y[i] - 1; }",
    "[&](int i) { s += 0 * i; }",
]
METHOD_STEPS = [
    "u[i] = rate * v[i];",
    "u[i] += v[i + 1] - this->rate;",
    "u[i + 1] = u[i] + rate;",
    "at(i) = v[i] + n;",
    "rate += v[i];",
]
# Forms of C. A and B are the arrays, and F is a new name.
FORMS = [
    "{ double F = 3; int F_at = -1;\nHEADER // port\n"
    "if (A[i] COMPARE F) { F = A[i]; F_at = i; }\nB[0] = F + F_at; }",
    "{ struct { double x, y; } F = {1, 2};\nHEADER { // port\n"
    "F.x = A[i]; MAYBE F.y = i; B[i] = F.x - F.y; }\n}",
    "HEADER { // port\nif (A[i] > 1e99) exit(3);\nassert(B[i] == B[i]);\nB[i] += 1; }",
    "for (int i = abs(s) % 2; i < (n < m ? n : m); i++) B[i] -= A[i]; // port",
    "#pragma omp parallel\n{\nint F = s;\n#pragma omp for\nHEADER // port\n"
    "B[i] += F;\n#pragma omp for\nHEADER {\nF = i; A[i] = B[i] - F; }\n}",
]


class Program:
    def __init__(self, name: str, rng: random.Random, teams: bool, forms: bool) -> None:
        self.name = name
        self.rng = rng
        self.count = 0
        self.top: list[str] = []
        self.start: list[str] = []
        self.steps: list[str] = []
        self.end: list[str] = []
        # The global numbers that callees read, which a later loop may reduce.
        self.globals: list[str] = []
        # Whether the arrays have room before their pointers.
        self.centered = rng.random() < 0.6
        for _ in range(rng.choice([1, 1, 2, 3])):
            if teams:
                self.add_nest()
            elif rng.random() < 0.15:
                self.add_counters(forms)
            elif forms:
                self.add_form()
            else:
                self.add_loop()
            if rng.random() < 0.4:
                self.add_host_step()

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{self.name}_{stem}{self.count}"

    def subscript(self, choices: list[str]) -> str:
        while True:
            text = self.rng.choice(choices)
            if self.centered or not ("-" in text or "s" in text):
                return text

    def callee(self, body: str) -> str:
        name = self.fresh("f")
        self.top.append(f"static double {name}(int k) {{ {body} }}")
        if self.rng.random() < 0.2:
            return self.callee(f"return {name}(k) + 1;")
        return f"{name}((int)i)"

    def state(self) -> str:
        """An expression for state that the host changes between launches."""
        rng, name = self.rng, self.fresh("g")
        linkage = rng.choice(LINKAGES)
        kind = rng.choice(["number"] * 8 + ["table", "own table", "rare", "rare"])
        if kind == "rare":
            kind = rng.choice(["thread", "array", "pointer", "record", "own", "errno"])
        table = f"const double {name}[3] = {{1, -2, 3}};"
        if kind == "own table":
            return self.callee(f"static {table} return {name}[(k + 9) % 3];")
        if kind == "table":
            self.top.append(f"static {table}")
            return self.callee(f"return {name}[(k + 9) % 3];")
        if kind == "errno":
            self.start.append("errno = 0;")
            self.end.append('printf(" %d", errno);')
            return "(log(1.0 - mode + 0 * i) < 0)"
        if kind == "own":
            self.top.append(
                f"static double *{name}(void) {{ static double x = 1; return &x; }}"
            )
            self.steps.append(f"*{name}() = s + t;")
            return self.callee(f"return *{name}();")
        declaration, place = {
            "number": (f"{rng.choice(['double', 'int'])} {name} = 1;", name),
            "thread": (f"__thread double {name} = 1;", name),
            "array": (f"double {name}[2] = {{1, 2}};", f"{name}[1]"),
            "pointer": (f"double {name}_x, *{name} = &{name}_x;", f"*{name}"),
            "record": (f"struct {name}_t {{ double x; }} {name};", f"{name}.x"),
        }[kind]
        self.top.append(linkage + declaration)
        if rng.random() < 0.5:
            self.start.append(f"{place} = s;")
        else:
            self.steps.append(f"{place} = s + t;")
        if declaration.startswith(f"double {name} ="):
            self.globals.append(name)
        way = rng.choice(["direct", "callee", "callee", "both", "address"])
        if way == "direct":
            return place
        if way == "address":
            return self.callee(f"__typeof__({place}) *p = &{place}; return *p;")
        call = self.callee(f"return {place} + k % 2;")
        return f"{call} + {place}" if way == "both" else call

    def reduction(self, value: str) -> tuple[str, str, str]:
        """What comes before the loop, in it, and after it."""
        rng = self.rng
        types, starts, updates = rng.choice(REDUCTIONS)
        kind, start, update = (rng.choice(each) for each in (types, starts, updates))
        name = place = self.fresh("r")
        before = f"{kind} {name} = {start};"
        home = rng.choice(["local"] * 4 + ["global", "pointer", "shared", "shared"])
        if home == "shared" and self.globals:
            place, before, update = rng.choice(self.globals), "", "R += (int)V % 2;"
        elif home == "global":
            self.top.append(f"{rng.choice(LINKAGES)}{kind} {name};")
            before = f"{name} = {start};"
        elif home == "pointer":
            before += f" {kind} *__restrict {name}_p = &{name};"
            place = f"*{name}_p"
        return (
            before,
            update.replace("R", "\0").replace("V", value).replace("\0", place),
            f'printf(" %.17g", (double){place});',
        )

    def add_loop(self) -> None:
        rng = self.rng
        depth = rng.choice([1, 1, 2])
        in_helper = rng.random() < 0.6
        written = self.subscript(DISTINCT[depth])
        read = self.subscript(DISTINCT[depth] + REPEATING[depth])
        out, source = rng.choice([("a", "b"), ("b", "a")])
        arguments, independent = f"{out}, {source}", True
        if in_helper and rng.random() < 0.5:
            # For each pair: the subscripts with which they share no element.
            arguments, apart = rng.choice(
                [
                    ("a, a", ("2 * i", "2 * i + 1")),
                    ("a, a + 1", ("2 * i", "2 * i")),
                    ("a + 1, a", ("2 * i", "2 * i")),
                    ("a, a + n + 4", ("i", "i")),
                    ("a, mode ? a : b", ("2 * i + 1", "2 * i")),
                    ("a, mode ? a + 1 : b", ("2 * i", "2 * i")),
                    ("a, a + m", ("2 * i * m + j", "2 * i * m + j")),
                ]
            )
            independent = rng.random() < 0.6
            if independent:
                written, read = apart
                depth = 2 if "j" in read else 1
            elif rng.random() < 0.5:
                read = written
        if in_helper:
            out, source = "out", "in"
        value = f"{source}[{read}]"
        header = rng.choice(HEADERS[:-1] if "n + 4" in arguments else HEADERS)
        if not self.centered:
            header = header.replace("i = s", "i = 0")
        if "j * n" in written and ("i <= n" in header or "i = s" in header):
            header = HEADERS[0]
        before = after = between = ""
        body = []
        if rng.random() < 0.5:
            before, update, after = self.reduction(value)
            body.append(update)
        simple = not body
        if not body or rng.random() < 0.5:
            if rng.random() < 0.6:
                value += " + " + self.state()
            if depth == 2 and rng.random() < 0.4:
                between, value = "  const double y = i % 3 + s;\n", value + " - y"
            guard = rng.choice(["", "", "", "if (i % 3) ", "if (i > 1) "])
            sign = rng.choice(["=", "=", "+=", "-="])
            body.append(f"{guard}{out}[{written}] {sign} {value};")
        tag = "// port"
        if independent and simple and "log" not in value and rng.random() < 0.3:
            tag += " parallel"
        pragma = ""
        if independent and simple and rng.random() < 0.15:
            pragma = rng.choice(PRAGMAS) + "\n"
        inner = "  for (int j = 0; j < m; j++) {\n" if depth == 2 else ""
        text = (
            f"{before}\n{pragma}{header} {{ {tag}\n{between}{inner}"
            + "".join(f"    {line}\n" for line in body)
            + ("  }\n" if inner else "")
            + f"}}\n{after}"
        )
        if not in_helper:
            self.steps.append(text)
            return
        name = self.fresh("k")
        only = "__restrict " if independent and rng.random() < 0.6 else ""
        self.top.append(
            f"static void {name}(int n, int m, int s, int mode, double *{only}out,"
            f" const double *{only}in) {{\n{text}\n}}"
        )
        self.steps.append(f"{name}(n, m, s, mode, {arguments});")

    def add_nest(self) -> None:
        """A loop over rows, with inner loops that a team may or may not share."""
        rng = self.rng
        out, source = self.fresh("out"), self.fresh("in")
        self.start.append(
            f"double {out}[16][8], {source}[16][8];\nfor (int e = 0; e < 128; e++) "
            f"{out}[e / 8][e % 8] = a[e % 61], {source}[e / 8][e % 8] = b[e % 61];"
        )
        self.end.append(f"for (int e = 0; e < 16; e++) show(8, {out}[e]);")
        before, body, after = [], ["int k = s & 3;"], []
        if rng.random() < 0.5:
            body.append("int j = 0;")
        else:
            before.append("int j;")
            body.append("j = 0;")
        for _ in range(rng.choice([1, 2, 2, 3])):
            start, step, end = rng.choice(INNER_BODIES)
            if rng.random() < 0.1:
                start, step, end = self.reduction("IN[j]")
                before.append(start)
                after.append(end)
                start = end = ""
            elif rng.random() < 0.35:
                kind, first, update = map(rng.choice, rng.choice(REDUCTIONS))
                start, end = f"{kind} X = {first};", "k += (X > 2) + 2 * (X < -1);"
                step = update.replace("R", "X").replace("V", "IN[j]")
            inner = f"{start}\n{rng.choice(INNER_HEADERS)} {{\n  {step}\n}}\n{end}"
            for name in "XY":
                inner = re.sub(rf"\b{name}\b", self.fresh(name), inner)
            around = rng.choice(["", "", "if (i % 2)", "for (int r = 0; r < 2; r++)"])
            body.append(f"{around} {{\n{inner}\n}}")
        body.append("OUT[0] += k;")
        rows = "\n".join(body).replace("OUT[", f"{out}[i][")
        rows = rows.replace("IN[", f"{source}[i][")
        tag = "// port" if after else "// port parallel"
        loop = f"{rng.choice(HEADERS[:-1])} {{ {tag}\n{rows}\n}}"
        self.steps.append("\n".join(["{", *before, loop, *after, "}"]))

    def add_counters(self, forms: bool) -> None:
        """A loop with second counters, or with a pointer for its counter."""
        rng, name = self.rng, self.fresh("k")
        header, use = rng.choice(COUNTED + (ITERATED if forms else []))
        body = use or " ".join(rng.choices(SECOND_COUNTERS, k=rng.choice([1, 1, 2])))
        around = rng.choice(["", "", "if (mode < 2)", "for (int r = 0; r < 1; r++)"])
        vector = "std::vector<double> v(in, in + abs(n) + 2);" if forms else ""
        self.top.append(
            f"static void {name}(int n, int m, int s, int mode, double *__restrict out,"
            f" const double *__restrict in) {{\n{vector}\n"
            f"{rng.choice(['int', 'long', 'unsigned'])} k = 1; unsigned u = abs(n);\n"
            "double *p = out; struct { double sum; } total = {1};\n"
            f"{around}\n{header} {{ // port\n{body}\n}}\n"
            + rng.choice(["", 'printf(" %d %d", (int)k, (int)(p - out));'])
            + 'printf(" %g", total.sum);'
            + ("show(v.size(), v.data());" if forms else "")
            + "\n}"
        )
        self.steps.append(f"{name}(n, m, s, mode, {rng.choice(['a, b', 'b, a'])});")

    def add_form(self) -> None:
        """A class, a lambda, a range, an algorithm, or one of FORMS."""
        rng, name = self.rng, self.fresh("f")
        first, second = self.fresh("x"), self.fresh("y")
        if not self.start:
            self.start.append("const int abs_n = abs(n);")
        for vector in (first, second):
            self.start.append(f"std::vector<double> {vector}(a, a + abs_n + 3);")
            self.end.append(f"show({vector}.size(), {vector}.data());")
        kind = rng.choice(["step", "step", "helper", "class", "form"])
        if kind == "helper":
            passed = rng.choice(["B body", "const B &body", "B &&body"])
            self.top.append(
                f"template <typename B> void {name}(int n, {passed}) {{\n"
                f"{HEADERS[0]} body(i); // port\n}}"
            )
            bodies = rng.sample(LAMBDAS, rng.choice([1, 2]))
            text = "\n".join(f"F(n, {body});" for body in bodies)
        elif kind == "class":
            self.top.append(
                f"template <typename T> class {name} {{\n"
                "int n; T rate = 2; std::vector<T> u, v;\n"
                "T &at(int i) { return u[i]; }\npublic:\n"
                f"{name}(int n, double *a) : n(n), u(a, a + abs(n) + 2), v(u) {{}}\n"
                f"T step() {{\n{HEADERS[0]} {rng.choice(METHOD_STEPS)} // port\n"
                "u.swap(v); return v[0] + v[abs(n)] + rate--; }\n};"
            )
            self.start.append(f"{name}<double> {name}_o(n, b);")
            text = f"X[0] += {name}_o.step();"
        else:
            text = rng.choice(FORMS if kind == "form" else CXX_STEPS)
        arrays = rng.sample("ab", 2)
        for word, meaning in {
            "X": first,
            "Y": second,
            "A": arrays[0],
            "B": arrays[1],
            "F": name,
            "F_at": f"{name}_at",
            "HEADER": rng.choice(HEADERS[:-1]),
            "COMPARE": rng.choice(["<", "<=", ">", ">="]),
            "MAYBE": rng.choice(["", "", "if (i % 2)"]),
        }.items():
            text = re.sub(rf"\b{word}\b", meaning, text)
        self.steps.append(text)

    def add_host_step(self) -> None:
        self.steps.append(
            self.rng.choice(
                [
                    "a[0] = b[1] + t;",
                    "b[2] += 1;",
                    'printf(" %g", a[1]);',
                    "if (t == mode) show(4, b);",
                    "for (int k = 0; k < n; k++) a[k] -= t;",
                    "for (int k = 0; k < n; k++) b[2 * k] = a[k];",
                    "{ double *old = a; a = b; b = old; }",
                    "if (t > mode) break;",
                ]
            )
        )

    def text(self) -> str:
        middle = " + length / 2" if self.centered else ""
        # The source may show that the stride is not negative.
        stride = self.rng.choice(["atoi(argv[3])", "atoi(argv[3]) < 0 ? 0 : 2"])
        return "\n".join(
            self.top
            + [
                f"static void {self.name}(char **argv) {{",
                f"int n = atoi(argv[1]), m = atoi(argv[2]), s = {stride};",
                "int mode = atoi(argv[4]);",
                "int length = 8 * (abs(n) + 4) * (abs(m) + 4);",
                "double *first = ramp(length, 1), *second = ramp(length, 2);",
                f"double *a = first{middle}, *b = second{middle};",
                f'printf("{self.name}");',
                *self.start,
                "for (int t = 0; t < 3; t++) {",
                *self.steps,
                "}",
                *self.end,
                "show(length, first); show(length, second);",
                'puts(""); fflush(stdout);',
                "}\n",
            ]
        )


# For records: how a program keeps the arrays `u`, `v` and `at`, of `length`
# elements each. Each has its type, what makes it, an element of each array, and
# what frees it. T is the type, and `g` points to a value of it.
MAKE_AT = "(int *)malloc(length * sizeof(int))"
LAYOUTS = [
    (
        "double *u, *v; int *at;",
        f"g->u = ramp(length, 1); g->v = ramp(length, 2); g->at = {MAKE_AT};",
        ("g->u[I]", "g->v[I]"),
        "free(g->u); free(g->v); free(g->at);",
    ),
    (
        "double *pool, *u, *v; int *at;",
        "g->pool = ramp(2 * length, 3); g->u = g->pool; g->v = g->pool + length;"
        f" g->at = {MAKE_AT};",
        ("g->u[I]", "g->v[I]"),
        "free(g->pool); free(g->at);",
    ),
    (
        "double **u, *block, *v; int *at;",
        "g->u = (double **)malloc(sizeof(double *) * length);\n"
        "g->block = (double *)calloc(2 * length, sizeof(double));\n"
        "for (int k = 0; k < length; k++) g->u[k] = g->block + 2 * k;\n"
        f"g->v = ramp(length, 2); g->at = {MAKE_AT};",
        ("g->u[I][1]", "g->v[I]"),
        "free(g->block); free(g->u); free(g->v); free(g->at);",
    ),
    (
        "struct T_cell { double x, y; } *cells; int *at;",
        "g->cells = (__typeof__(g->cells))calloc(length, sizeof *g->cells);"
        f" g->at = {MAKE_AT};",
        ("g->cells[I].x", "g->cells[I].y"),
        "free(g->cells); free(g->at);",
    ),
    (
        "double *u, *v; int *at;",
        f"g->u = ramp(length, 1); g->v = ramp(length, 2); g->at = {MAKE_AT};",
        ("(*T_u(g, I))", "(*T_v(g, I))"),
        "",
    ),
]
# What the host does between kernels. U and V are elements.
HOST_STEPS = [
    "U(0) = V(1) + t;",
    "V(g->at[2]) += 1;",
    'printf(" %g", U(1));',
    'if (t == mode) printf(" %g", V(length - 1));',
    "for (int k = 0; k < n; k++) U(k) -= t;",
    "for (int k = 0; k < n; k++) if (k % 3) V(k) = U(k + 1);",
    "for (int k = 0; k < m; k++) V(g->at[k]) = k;",
    "for (int k = 0; k < length; k++) g->at[k] = (g->at[k] + 3) % length;",
    "for (int k = 0; k < m; k++) { U(k) = k; if (U(k + 1) > 2) break; }",
    "memset(g->at, 0, 3 * sizeof(int));",
    "if (U(2) > 1) V(3) = 0;",
    "if (t > mode) break;",
]


class RecordProgram:
    """Arrays behind a record, with subscripts that give no extent."""

    def __init__(self, name: str, rng: random.Random) -> None:
        self.name = name
        self.rng = rng
        self.top: list[str] = []
        self.members, self.make, self.elements, self.free = rng.choice(LAYOUTS)

    def spell(self, text: str) -> str:
        for letter, element in zip("UV", self.elements):
            text = re.sub(
                rf"\b{letter}\(([^()]*)\)",
                lambda found: element.replace("I", found[1]),
                text,
            )
        return re.sub(r"\bT(?=\b|_)", f"{self.name}_t", text)

    def call(self, body: str, share: float) -> str:
        """The statements, or with that chance a call of a function with them."""
        if "t > mode" in body or self.rng.random() >= share:
            return body
        name = f"{self.name}_f{len(self.top)}"
        self.top.append(
            f"static void {name}(struct T *g, int n, int m, int t, int mode,"
            f" int length) {{\n{body}\n}}"
        )
        return f"{name}(g, n, m, t, mode, length);"

    def kernel(self) -> str:
        out, source = self.rng.choice(["UV", "VU"])
        read = self.rng.choice(["g->at[i]", "g->at[i]", "i", "i * i % length"])
        sign = self.rng.choice(["=", "+=", "-="])
        return (
            "for (int i = 0; i < n; i++) // port parallel\n"
            f"  {out}(i) {sign} {source}({read}) + i % 3;"
        )

    def text(self) -> str:
        rng = self.rng
        steps = [self.kernel() for _ in range(rng.choice([1, 2, 3]))]
        steps += rng.sample(HOST_STEPS, rng.choice([0, 1, 2, 3]))
        rng.shuffle(steps)
        steps = [self.call(step, 0.5) for step in steps]
        if rng.random() < 0.3:
            steps = [self.call("\n".join(steps), 1)]
        fill = "for (int k = 0; k < length; k++) g->at[k] = (7 * k + 1) % length;"
        make = self.call(f"{self.make}\n{fill}", 0.5)
        report = self.call(
            "double sum = 0;\n"
            "for (int k = 0; k < length; k++) sum += (U(k) + 2 * V(k)) * (k % 7);\n"
            'printf(" %.17g", sum);',
            0.5,
        )
        run = [make, "for (t = 0; t < 3; t++) {", *steps, "}", report, self.free]
        accessors = [
            f"static double *T_{x}(struct T *g, int k) {{ return &g->{x}[k]; }}"
            for x in "uv"
            if "T_u" in self.elements[0]
        ]
        lines = [
            f"struct T {{ {self.members} }};",
            *accessors,
            *self.top,
            f"static void {self.name}_run(int n, int m, int mode) {{",
            "int length = abs(n) + abs(m) + 4, t = 0;",
            "struct T record, *g = &record;",
            *run,
            "}",
            f"static void {self.name}(char **argv) {{",
            f'printf("{self.name}");',
            rng.choice(["", "for (int again = 0; again < 2; again++)"]),
            f"{self.name}_run(atoi(argv[1]), atoi(argv[2]), atoi(argv[4]));",
            'puts(""); fflush(stdout);',
            "}\n",
        ]
        return self.spell("\n".join(lines))


def generate(seeds: range, teams: bool, forms: bool, records: bool) -> str:
    """One source file, with a program for each seed."""
    programs = [
        RecordProgram(f"p{seed}", random.Random(seed))
        if records
        else Program(f"p{seed}", random.Random(seed), teams, forms)
        for seed in seeds
    ]
    calls = "".join(f"  {program.name}(argv);\n" for program in programs)
    return (
        (CXX_PRELUDE if forms else "")
        + PRELUDE
        + "".join(program.text() for program in programs)
        + f"int main(int argc, char **argv) {{\n{calls}}}\n"
    )
