// Each argument chooses one everyday mapping bug. Without one, the program is sound.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 1 << 15, STEPS = 20 };

static double total(double *cells, int count) {
  double sum = 0;
#pragma omp target map(to : cells[0 : count]) map(tofrom : sum)
  for (int i = 0; i < count; i++)
    sum += cells[i];
  return sum;
}

static void warm(double *cells) {
#pragma omp target map(from : cells[0 : CELLS])
  for (int i = 0; i < CELLS; i++)
    cells[i] = 1;
}

static double first(double *cells) {
  double value;
#pragma omp target map(from : value)
  value = cells[0];
  return value;
}

#define IS(name) (argc > 1 && !strcmp(argv[1], name))

int main(int argc, char **argv) {
  double *field = calloc(CELLS + 1, sizeof(double)), sum = 0;
#pragma omp target enter data map(to : field[0 : CELLS]) if (!IS("slow"))
  field[0] = 21;
#pragma omp target update to(field[0 : 1]) if (!IS("wrong"))
  for (int step = 0; step < STEPS; step++)
    sum += total(field, IS("grows") ? CELLS + 1 : CELLS);
  if (!IS("slow"))
    sum += first(IS("unmapped") ? field + CELLS : IS("crashes") ? (double *)8 : field);
  warm(field);
#pragma omp target update from(field[0 : CELLS]) if (!IS("dropped"))
#pragma omp target exit data map(release : field[0 : CELLS]) if (!IS("leaks"))
  printf("%g\n", sum + field[0]);
}
