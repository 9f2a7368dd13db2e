// Launches in constructors, lambdas and catch handlers, and between calls that may throw.
extern "C" int printf(const char *, ...);
#define APART __attribute__((noinline))

struct Guard {
  APART ~Guard() { printf("left\n"); }
};
APART void may_throw(int step) {
  if (step == 1)
    throw step;
}

template <typename T> struct Field {
  T *data;
  int length;
  T scale;
  double extra[3];
  Field(T *values, int n) : data(values), length(n), scale(2) {
#pragma omp target enter data map(to : this[0 : 1], data[0 : length])
  }
  ~Field() {
#pragma omp target exit data map(from : data[0 : length])
  }
  void apply() {
#pragma omp target teams distribute parallel for map(tofrom : data[0 : length]) map(to : scale, length)
    for (int i = 0; i < length; i++)
      data[i] *= scale;
  }
  void tally() {
#pragma omp target map(tofrom : extra) map(to : scale)
    extra[0] = scale;
  }
};

template <typename Body> void each(int n, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    body(i);
}

APART int retry(int n, int *v) {
  Guard guard;
  int total = 0;
  for (int step = 0; step < n; step++) {
    try {
      may_throw(step);
#pragma omp target map(tofrom : v[0 : n], total)
      total += v[step];
    } catch (int code) {
#pragma omp target map(tofrom : total) map(to : v[0 : 2])
      total += code + v[1];
    }
#pragma omp target map(tofrom : total)
    total++;
  }
  return total;
}

int main(int argc, char **) {
  float f[4] = {1, 2, 3, 4};
  long l[4] = {1, 2, 3, 4};
  int v[4] = {1, 2, 3, 4}, *p = v;
  {
    Field<float> small(f, 3 + argc);
    Field<long> large(l, 4);
    for (int i = 0; i < argc + 1; i++) {
      small.apply();
      large.tally();
      printf("%d\n", i);
    }
  }
#pragma omp target data map(tofrom : p[0 : 4])
  {
    each(3 + argc, [=](int i) { p[i] += argc; });
    each(4, [&](int i) { p[i] -= argc; });
  }
  auto outer = [&](int by) {
#pragma omp target map(tofrom : v)
    v[0] += by;
  };
  outer(argc);
  printf("%d\n", retry(2 + argc, v));
  return 0;
}
