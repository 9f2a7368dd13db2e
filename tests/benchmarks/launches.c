// Many short launches on data that stays on the device. Each has another literal, as a time step would.
#include <stdlib.h>

int main(int argc, char **argv) {
  enum { N = 64 };
  static double x[N], y[N];
#pragma omp target data map(to : x) map(tofrom : y)
  for (int step = 0, steps = atoi(argv[1]); step < steps; step++) {
#pragma omp target
    for (int i = 0; i < N; i++) y[i] += step * x[i];
  }
  return 0;
}
