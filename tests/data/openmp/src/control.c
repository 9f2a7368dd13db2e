/* Launches under a switch, in both arms of an if, in loops, beside a VLA, and after a length has escaped. */
int printf(const char *, ...);
#define APART __attribute__((noinline))

APART void grow(long *n) { *n += 3; }
APART void grow_both(long *n) { n[0] += 1, n[1] += 2; }

APART int escaped(char *text) {
  long n = 5, pair[2] = {3, 4};
  grow(&n);
  grow_both(pair);
#pragma omp target map(tofrom : text[0 : n])
  text[0] = 1;
  char *tail = text + 16;
#pragma omp target map(tofrom : text[0 : pair[0]], tail[0 : pair[1]])
  text[1] = tail[0];
  return text[0];
}

APART int cases(int which, int *v) {
  int total = 0, n = 2;
  switch (which) {
  case 0:
    n = 3;
    grow_both((long[]){1, 2});
  case 1:
#pragma omp target map(tofrom : v[0 : n])
    v[0] += 1;
    break;
  case 2:
#pragma omp target map(tofrom : total)
    total = 2;
    break;
  case 3:
#pragma omp target teams num_teams(3) map(to : v[0 : 4]) map(tofrom : total)
    total = v[3];
    break;
  case 4:
    total = printf("four\n");
    break;
  case 5:
#pragma omp target map(from : v[1 : which])
    v[1] = which;
    break;
  }
  return total;
}

APART void arms(int left, double *a, float *b) {
  if (left) {
#pragma omp target map(tofrom : a[0 : 2])
    a[0] = 1;
  } else {
#pragma omp target map(from : b[0 : 3])
    b[0] = 2;
  }
}

APART double variable_length(int n, int rounds) {
  double sum = 0;
  for (int round = 0; round < rounds; round++) {
    double cells[n + round];
    cells[0] = round;
#pragma omp target map(to : cells[0 : 1]) map(tofrom : sum)
    sum += cells[0];
#pragma omp target map(tofrom : cells)
    cells[0] = n;
  }
  return sum;
}

APART void chain(int n, int *a, int *b, int *c) {
#pragma omp target data map(tofrom : a[0 : n], b[0 : n]) map(alloc : c[0 : n])
  for (int step = 0; step < n; step++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
      c[i] = a[i] + b[i];
#pragma omp target teams distribute parallel for map(tofrom : a[0 : n]) thread_limit(32)
    for (int i = 0; i < n; i++)
      a[i] = c[i] - step;
#pragma omp target update from(a[0 : 1])
  }
}

APART void tasks(int n, int *a, int *b) {
  int fixed[3] = {1, 2, 3};
#pragma omp target map(tofrom : a[0 : n]) map(to : fixed) nowait depend(out : a[0])
  a[0] = fixed[1] + n;
#pragma omp target map(to : a[0 : 4]) map(from : b[0 : n]) depend(in : a[0])
  b[0] = a[0];
#pragma omp target teams distribute parallel for nowait map(tofrom : b[0 : 8])
  for (int i = 0; i < 8; i++)
    b[i] += n;
#pragma omp taskwait
}

int main(int argc, char **argv) {
  char text[32] = {0};
  int a[8] = {0}, b[8] = {0}, c[8], total = escaped(text);
  double d[2];
  float f[3];
  for (int which = 0; which < 5 + argc; which++)
    total += cases(which, a);
  arms(argc, d, f);
  arms(!argc, d, f);
  total += variable_length(argc + 1, argc + 2);
  chain(3 + argc, a, b, c);
  tasks(3 + argc, a, b);
  printf("%d\n", total);
  return 0;
}
