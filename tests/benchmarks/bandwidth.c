// Streams through three arrays of 256 MB that stay on the device.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const long n = 256000000 / sizeof(double);
  double *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b), *c = calloc(n, sizeof *c), sum = 0;
#pragma omp target data map(to : a[0:n], b[0:n]) map(tofrom : c[0:n])
  for (int round = 0, rounds = atoi(argv[1]); round < rounds; round++) {
#pragma omp target
    for (long i = 0; i < n; i++) a[i] = b[i] + 0.5 * c[i] + 1;
#pragma omp target
    for (long i = 0; i < n; i++) c[i] = a[i] - b[i];
#pragma omp target map(tofrom : sum)
    sum += c[round];
  }
  printf("%g\n", sum);
  return 0;
}
